/* The build defines code_start, ram_start and end_of_ram. There is no initialised data. */
SECTIONS {
    .text code_start : {
        KEEP(*(.start))
        *(.text .text.* .rodata .rodata.* .srodata .srodata.*)
    }
    .bss ram_start (NOLOAD) : {
        *(.sbss .sbss.* .bss .bss.* COMMON)
        end_of_data = .;
    }
    /DISCARD/ : { *(.ARM.exidx*) }
}
