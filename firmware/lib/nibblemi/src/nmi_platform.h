/* What differs between CPUs. */
#ifndef NMI_PLATFORM_H
#define NMI_PLATFORM_H

#include <stdint.h>

/* Short cuts that work on whole 32-bit words. They change no result; an 8-bit CPU has no flash to spare for them. */
#define NMI_SHORT_CUTS (SIZE_MAX > UINT16_MAX)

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
