/* Usage: simavr_runner MCU IMAGE.elf
 *
 * Runs replay.c on an AVR, one instruction at a time. GPIOR1 reads the file "input" and writes "output". GPIOR2 is
 * the count of instructions. */
#include <stdio.h>
#include <stdlib.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_io.h>

enum { GPIOR1 = 0x4A, GPIOR2 = 0x4B };

static uint32_t instructions, latched;

static uint8_t read_byte(avr_t *avr, avr_io_addr_t address, void *file) {
    (void)avr;
    (void)address;
    return (uint8_t)getc(file);
}

static void write_byte(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *file) {
    (void)avr;
    (void)address;
    putc(byte, file);
}

static uint8_t read_count(avr_t *avr, avr_io_addr_t address, void *unused) {
    uint8_t byte = (uint8_t)latched;
    (void)avr;
    (void)address;
    (void)unused;
    latched >>= 8;
    return byte;
}

static void latch_count(avr_t *avr, avr_io_addr_t address, uint8_t byte, void *unused) {
    (void)avr;
    (void)address;
    (void)byte;
    (void)unused;
    latched = instructions;
}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    FILE *input = fopen("input", "rb");
    FILE *output = fopen("output", "wb");
    avr_t *avr = count == 3 ? avr_make_mcu_by_name(arguments[1]) : NULL;
    if (!avr || !input || !output || elf_read_firmware(arguments[2], &firmware)) return EXIT_FAILURE;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    avr_register_io_read(avr, GPIOR1, read_byte, input);
    avr_register_io_write(avr, GPIOR1, write_byte, output);
    avr_register_io_read(avr, GPIOR2, read_count, NULL);
    avr_register_io_write(avr, GPIOR2, latch_count, NULL);
    avr->run_cycle_limit = 1;
    while (avr_run(avr) < cpu_Done) instructions++;
    return fclose(output) || avr->state != cpu_Done ? EXIT_FAILURE : EXIT_SUCCESS;
}
