/* USART2 on PA2 (TX) and PA3 (RX), which a Nucleo wires to its ST-Link. It receives by interrupt. */
#include "../bare/port.h"
#include "../settings.h"
#include "registers.h"

/* With 16-fold oversampling, BRR's mantissa and fraction read together as clock / baud. */
#define DIVISOR ((HSI_HZ + NMI_BAUD / 2) / NMI_BAUD)
#if DIVISOR < 16 || DIVISOR > 0xFFFF || DIVISOR * NMI_BAUD > HSI_HZ / 100 * 101 || DIVISOR * NMI_BAUD < HSI_HZ / 100 * 99
#error "This chip's clock cannot make that baud rate to within 1%: try 115200, 250000 or 500000"
#endif

#define IRQ_BIT (1U << (USART2_IRQ - 32))

/* The main loop takes bytes faster than they come, and the host is silent while a request is worked on. */
#define QUEUE_SIZE 64
static volatile uint8_t queue[QUEUE_SIZE], added, taken, paused;

static void connect_pins(void) {
#if STM32_SERIES == 1
    RCC_APB2ENR |= RCC_APB2ENR_IOPAEN;
    (void)RCC_APB2ENR;
    /* PA2: alternate function, push-pull, 2 MHz. PA3: input, pulled up. */
    GPIOA_BSRR = 1U << 3;
    GPIOA_CRL = (GPIOA_CRL & ~0xFF00U) | 0x8A00U;
#else
    RCC_AHB1ENR |= RCC_AHB1ENR_GPIOAEN;
    (void)RCC_AHB1ENR;
    /* Both pins: alternate function 7. PA3: pulled up. The debugger's pins on this port keep their settings. */
    GPIOA_AFRL = (GPIOA_AFRL & ~0xFF00U) | 0x7700U;
    GPIOA_PUPDR = (GPIOA_PUPDR & ~0xF0U) | 0x40U;
    GPIOA_MODER = (GPIOA_MODER & ~0xF0U) | 0xA0U;
#endif
}

void port_init(void) {
    /* Sleep otherwise stops the clock that an ST-Link needs, and the next upload fails. */
    DBGMCU_CR |= DBGMCU_CR_DBG_SLEEP;
    RCC_APB1ENR |= RCC_APB1ENR_USART2EN;
    (void)RCC_APB1ENR; /* a peripheral ignores writes just after its clock starts; reading back waits that out */
    connect_pins();
    USART2_BRR = DIVISOR;
    USART2_CR1 = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE | USART_CR1_RXNEIE;
    NVIC_ISER1 = IRQ_BIT;
}

/* An overrun raises this interrupt too, even without RXNE, until SR and then DR are read. The frame's CRC exposes the
 * lost byte. */
void usart2_handler(void) {
    while (USART2_SR & (USART_SR_RXNE | USART_SR_ORE)) {
        if ((uint8_t)(added - taken) == QUEUE_SIZE) {
            /* An emulator sends as fast as DR is read, so leave the byte there until there is room. */
            NVIC_ICER1 = IRQ_BIT;
            paused = 1;
            return;
        }
        queue[added % QUEUE_SIZE] = (uint8_t)USART2_DR;
        added++;
    }
}

uint8_t port_read(void) {
    while (added == taken) {
        /* With interrupts masked, a byte that comes between the test and the sleep still ends the sleep. */
        __asm__ volatile("cpsid i" ::: "memory");
        if (paused) {
            paused = 0;
            NVIC_ISPR1 = IRQ_BIT;
            NVIC_ISER1 = IRQ_BIT;
        } else if (added == taken) {
            /* With DBG_SLEEP set, some chips wake with a wrong instruction fetched. The barrier drops it. */
            __asm__ volatile("wfi\n isb");
        }
        __asm__ volatile("cpsie i\n isb" ::: "memory");
    }
    uint8_t byte = queue[taken % QUEUE_SIZE];
    taken++;
    return byte;
}

void port_write(uint8_t byte) {
    while (!(USART2_SR & USART_SR_TXE)) {}
    USART2_DR = byte;
}
