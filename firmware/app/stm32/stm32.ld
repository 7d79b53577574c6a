/* For every STM32 here: flash_size and ram_size come from the board's link flags in platformio.ini.
 * The stack lies at the bottom of RAM, so that overflowing it faults instead of changing counts. */
ENTRY(reset_handler)

stack_size = DEFINED(stack_size) ? stack_size : 816;

SECTIONS {
    .text 0x08000000 : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
    }
    data_in_flash = .;

    .stack 0x20000000 (NOLOAD) : AT(0x20000000) {
        . += stack_size;
        stack_top = .;
    }
    .data : AT(data_in_flash) ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    }
    .bss (NOLOAD) : AT(ADDR(.bss)) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    }

    /DISCARD/ : { *(.ARM.exidx*) }
}

ASSERT(data_in_flash + SIZEOF(.data) <= 0x08000000 + flash_size, "the image does not fit the flash")
ASSERT(bss_end <= 0x20000000 + ram_size, "the job memory does not fit the RAM: lower custom_ram")
