/* UART0, which the ROM leaves running on its usual pins. It is polled: the main loop takes bytes faster than they come,
 * and the FIFO holds 128. */
#include "../bare/port.h"
#include "../settings.h"
#include "registers.h"

#define ROM_BAUD 115200U

/* Below this the C3's divider overflows; above it the loop may fall behind at the ROM's CPU clock. */
#if NMI_BAUD < 38400 || NMI_BAUD > 921600
#error "This chip's clock cannot make that baud rate: choose 38400 to 921600"
#endif

static uint32_t bytes_to_send(void) { return UART_STATUS >> UART_TXFIFO_CNT_S & UART_FIFO_CNT; }

static int has_received(void) {
    uint32_t count = UART_STATUS & UART_FIFO_CNT;
#ifdef __XTENSA__
    /* An ESP32's count is not reliable, so its FIFO pointers decide. They are also equal when the FIFO is full. */
    uint32_t pointers = UART_MEM_RX_STATUS;
    uint32_t read_at = pointers >> UART_MEM_RX_RD_ADDR_S & UART_MEM_RX_ADDR;
    uint32_t write_at = pointers >> UART_MEM_RX_WR_ADDR_S & UART_MEM_RX_ADDR;
    if (read_at != write_at) return 1;
#endif
    return count > 0;
}

/* Scales the ROM's divider, so it does not matter which clock the ROM chose for the UART. */
void port_init(void) {
    if (NMI_BAUD == ROM_BAUD) return;
    while (bytes_to_send()) {}
    uint32_t divider = UART_CLKDIV;
    uint32_t sixteenths = (divider & UART_CLKDIV_WHOLE) * 16 + (divider >> UART_CLKDIV_FRAG_S & 15);
    sixteenths = (sixteenths * ROM_BAUD + NMI_BAUD / 2) / NMI_BAUD;
    UART_CLKDIV = sixteenths / 16 | sixteenths % 16 << UART_CLKDIV_FRAG_S;
}

uint8_t port_read(void) {
    while (!has_received()) {}
    return (uint8_t)UART_FIFO;
}

void port_write(uint8_t byte) {
    while (bytes_to_send() >= UART_FIFO_LEN - 1) {}
    UART_FIFO_AHB = byte;
}
