/* The compiler is made for the ESP8266's lx106, whose instructions are a subset of the ESP32's. Its libgcc leaves these
 * helpers to that chip's ROM, and its assembler does not know the ESP32's instructions that do the work. */
#ifdef __XTENSA__
#include <stdint.h>

enum { MULUH = 0xA2, QUOU = 0xC2, QUOS = 0xD2, REMU = 0xE2, REMS = 0xF2 };

/* A function of the one instruction `opcode a2, a2, a3`. */
#define INSTRUCTION(type, name, opcode)                                     \
    type name(type left, type right) {                                      \
        register type a2 __asm__("a2") = left;                              \
        register type a3 __asm__("a3") = right;                             \
        __asm__(".byte 0x30, 0x22, %2" : "+r"(a2) : "r"(a3), "n"(opcode)); \
        return a2;                                                          \
    }

INSTRUCTION(uint32_t, __udivsi3, QUOU)
INSTRUCTION(int32_t, __divsi3, QUOS)
INSTRUCTION(uint32_t, __umodsi3, REMU)
INSTRUCTION(int32_t, __modsi3, REMS)
static INSTRUCTION(uint32_t, high_product, MULUH)

uint64_t __umulsidi3(uint32_t left, uint32_t right) { return (uint64_t)high_product(left, right) << 32 | left * right; }

uint64_t __muldi3(uint64_t left, uint64_t right) {
    uint32_t crossed = (uint32_t)left * (uint32_t)(right >> 32) + (uint32_t)(left >> 32) * (uint32_t)right;
    return __umulsidi3((uint32_t)left, (uint32_t)right) + ((uint64_t)crossed << 32);
}

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder);
int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder);

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
    uint64_t remainder;
    return __udivmoddi4(dividend, divisor, &remainder);
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
    uint64_t remainder;
    __udivmoddi4(dividend, divisor, &remainder);
    return remainder;
}

int64_t __divdi3(int64_t dividend, int64_t divisor) {
    int64_t remainder;
    return __divmoddi4(dividend, divisor, &remainder);
}
#endif
