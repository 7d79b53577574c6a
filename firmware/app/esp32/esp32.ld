/* For the ESP32 and the C3: the bounds of code and data come from the board's link flags in platformio.ini.
 * Constants lie with the data, since an ESP32's code RAM takes only 32-bit reads. */
ENTRY(start)

PHDRS {
    text PT_LOAD;
    data PT_LOAD;
}

SECTIONS {
    . = code_start;
    .text : {
        *(.literal .text .literal.* .text.*)
        . = ALIGN(4);
        text_end = .;
    } :text

    . = ram_start;
    .data : {
        *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        . = ALIGN(4);
    } :data
    .bss (NOLOAD) : {
        bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
        . += stack_size;
        stack_top = .;
    } :data

    /DISCARD/ : { *(.eh_frame) }
}

ASSERT(text_end <= code_end, "the code does not fit its RAM")
ASSERT(stack_top <= ram_end, "the job memory does not fit the RAM: lower custom_ram")
