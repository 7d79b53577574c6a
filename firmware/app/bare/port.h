/* All that a bare-metal board has to provide: a serial line. */
#ifndef PORT_H
#define PORT_H

#include <stdint.h>

void port_init(void);

/* Waits until a byte has come. */
uint8_t port_read(void);

void port_write(uint8_t byte);

#endif
