"""Writes the C library's table of logarithms."""

import textwrap
from pathlib import Path

from nibblemi.fewbit.logtable import FLASH_TABLE_BITS, POINT, mantissa_table
from nibblemi.support.saving import save

TARGET = Path(__file__).parent.parent / "firmware/lib/nibblemi/src/log_table.c"


def source() -> str:
    entries = textwrap.fill(
        ", ".join(f"0x{entry:07X}" for entry in mantissa_table()), 120, initial_indent="    ", subsequent_indent="    "
    )
    return (
        f"/* log2(1 + i / {2**FLASH_TABLE_BITS}) with {POINT} fraction bits. Written by tools/make_log_table.py. */\n"
        '#include "nmi_information.h"\n\n'
        f"const uint32_t nmi_log_table[(1 << NMI_FLASH_TABLE_BITS) + 2] NMI_FLASH = {{\n{entries}\n}};\n"
    )


if __name__ == "__main__":
    save(TARGET, source())
