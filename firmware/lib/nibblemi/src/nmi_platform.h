/* What differs between CPUs. */
#ifndef NMI_PLATFORM_H
#define NMI_PLATFORM_H

#include <stdint.h>

/* AVR keeps constants in RAM unless told otherwise, and then needs another instruction to read them. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define NMI_FLASH PROGMEM
#define NMI_READ_FLASH_8(address) pgm_read_byte(address)
#define NMI_READ_FLASH_16(address) pgm_read_word(address)
#define NMI_READ_FLASH_32(address) pgm_read_dword(address)
#else
#define NMI_FLASH
#define NMI_READ_FLASH_8(address) (*(address))
#define NMI_READ_FLASH_16(address) (*(address))
#define NMI_READ_FLASH_32(address) (*(address))
#endif

#endif
