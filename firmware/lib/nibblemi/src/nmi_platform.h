/* What differs between CPUs. */
#ifndef NMI_PLATFORM_H
#define NMI_PLATFORM_H

#include <stdint.h>

/* Short cuts that work on whole 32-bit words. They change no result; an 8-bit CPU has no flash to spare for them. */
#define NMI_SHORT_CUTS (SIZE_MAX > UINT16_MAX)

/* Short cuts for a laptop, whose code may be of any size. */
#define NMI_HOST_SHORT_CUTS (SIZE_MAX > UINT32_MAX)

/* For a loop that needs every register, or a stack frame that its caller's other calls should not carry. */
#ifdef __GNUC__
#define NMI_NEVER_INLINE static __attribute__((noinline))
#else
#define NMI_NEVER_INLINE static
#endif

/* For a step of an inner loop, which -Os would make a call. */
#if defined __GNUC__ && NMI_SHORT_CUTS
#define NMI_HOT_INLINE static inline __attribute__((always_inline))
#else
#define NMI_HOT_INLINE static inline
#endif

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
