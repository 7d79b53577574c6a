/* Usage: simavr_bridge MCU IMAGE.elf [BOOT_LOADER.hex CLOCK_FILE]
 *
 * Runs a 16 MHz AVR with its first UART on stdin and stdout, paced at the firmware's own baud rate. It stops if the
 * stack reaches the static data, and otherwise says at the end how deep the stack went. With a boot loader, it
 * starts there as after a press of the reset button, and keeps its count of cycles in CLOCK_FILE. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_hex.h>

enum { CYCLES_PER_MS = 16000, CYCLES_PER_STEP = 1024, STEPS_PER_POLL = 256, UNTOUCHED = 0xA5 };

static avr_irq_t *uart;
static uint8_t input[4096];
static ssize_t input_size, input_used;
static int uart_has_room, input_ended, clock_file = -1;
static avr_cycle_count_t last_traffic;

static void deliver(avr_t *avr) {
    while (uart_has_room && input_used < input_size) {
        avr_raise_irq(uart + UART_IRQ_INPUT, input[input_used++]);
        last_traffic = avr->cycle;
    }
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *avr) {
    if (!value) return;
    uart_has_room = irq == uart + UART_IRQ_OUT_XON;
    deliver(avr);
}

static void on_output(avr_irq_t *irq, uint32_t value, void *avr) {
    (void)irq;
    putchar((int)value);
    last_traffic = ((avr_t *)avr)->cycle;
}

static void exchange(avr_t *avr, int wait_ms) {
    struct pollfd line = {STDIN_FILENO, POLLIN, 0};
    fflush(stdout);
    if (clock_file >= 0 && pwrite(clock_file, &avr->cycle, sizeof avr->cycle, 0) < 0) exit(EXIT_FAILURE);
    if (input_used == input_size && poll(&line, 1, wait_ms) > 0) {
        input_size = read(STDIN_FILENO, input, sizeof input);
        input_used = 0;
        input_ended = input_size <= 0;
    }
    deliver(avr);
}

/* Sleep takes no real time while bytes are moving, or while the host keeps the chip's time. */
static void on_sleep(avr_t *avr, avr_cycle_count_t cycles) {
    if (clock_file >= 0 || avr->cycle - last_traffic <= 8 * CYCLES_PER_MS) return;
    exchange(avr, (int)(cycles / CYCLES_PER_MS) + 1);
}

static void log_errors(avr_t *avr, const int level, const char *format, va_list arguments) {
    (void)avr;
    if (level == LOG_ERROR) vfprintf(stderr, format, arguments);
}

static int start_in_boot_loader(avr_t *avr, const char *path) {
    ihex_chunk_p chunks;
    int count = read_ihex_chunks(path, &chunks);
    if (count <= 0) return 0;
    for (int i = 0; i < count; i++) memcpy(avr->flash + chunks[i].baseaddr, chunks[i].data, chunks[i].size);
    avr->pc = avr->reset_pc = chunks[0].baseaddr;
    avr->codeend = avr->flashend;
    avr_regbit_set(avr, avr->reset_flags.extrf);
    return 1;
}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    avr_global_logger_set(log_errors);
    avr_t *avr = count >= 3 ? avr_make_mcu_by_name(arguments[1]) : NULL;
    if (!avr || elf_read_firmware(arguments[2], &firmware) || !firmware.flashsize) return EXIT_FAILURE;
    firmware.frequency = 1000 * CYCLES_PER_MS;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    if (count == 5) {
        clock_file = open(arguments[4], O_WRONLY);
        if (clock_file < 0 || !start_in_boot_loader(avr, arguments[3])) return EXIT_FAILURE;
    }
    avr->sleep = on_sleep;
    avr->run_cycle_limit = CYCLES_PER_STEP;

    uint32_t no_flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, avr);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_flow, avr);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_flow, avr);

    uint8_t *spare = avr->data + avr->ioend + 1 + firmware.datasize + firmware.bsssize;
    uint8_t *end = avr->data + avr->ramend + 1;
    if (spare >= end) return fputs("the static data does not fit the RAM\n", stderr), EXIT_FAILURE;
    memset(spare, UNTOUCHED, (size_t)(end - spare));

    while (!input_ended && avr->state != cpu_Done) {
        for (int step = 0; step < STEPS_PER_POLL && !input_ended; step++)
            if (avr_run(avr) >= cpu_Done) break;
        if (avr->state == cpu_Crashed) return EXIT_FAILURE;
        if (*spare != UNTOUCHED) return fputs("the stack overflowed\n", stderr), EXIT_FAILURE;
        exchange(avr, 0);
    }

    uint8_t *deepest = spare;
    while (deepest < end && *deepest == UNTOUCHED) deepest++;
    fprintf(stderr, "stack: %td of %td bytes\n", end - deepest, end - spare);
    return EXIT_SUCCESS;
}
