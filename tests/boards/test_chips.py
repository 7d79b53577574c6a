"""The harness that other tests rely on must itself compute, print, count and fail correctly."""

import pytest

from chips import CPUS, run_on, tools
from support import need

pytestmark = pytest.mark.slow

ARITHMETIC = """
#include "harness.h"
volatile int64_t big = -987654321012345LL, small = 1234567;
volatile uint32_t word = 0xF1234567UL, seven = 7;
int main(void) {
    put_number(big / small), put_number(big % small), put_number(small * small);
    put_number((uint64_t)big / (uint64_t)small), put_number((uint64_t)word * word >> 8);
    put_number(word / seven), put_number(word % seven), put_number(big >> seven), put_number(__builtin_popcountl(word));
    put_number(*(volatile uint8_t *)&word);
    return 0;
}
"""


def run_text(cpu, text, folder):
    need(*tools(cpu))
    (folder / "main.c").write_text(text)
    return run_on(cpu, [folder / "main.c"])


@pytest.mark.parametrize("cpu", CPUS)
def test_arithmetic_and_byte_order(cpu, tmp_path):
    big, small, word = 987654321012345, 1234567, 0xF1234567
    expected = [-(big // small), -(big % small), small**2, (2**64 - big) // small, word**2 >> 8]
    expected += [word // 7, word % 7, -big >> 7, word.bit_count(), 0xF1 if cpu == "armeb" else 0x67]
    assert [int(number) for number in run_text(cpu, ARITHMETIC, tmp_path).split()] == expected


@pytest.mark.parametrize("cpu", CPUS)
def test_a_failing_program_raises(cpu, tmp_path):
    _, emulator = tools(cpu)
    with pytest.raises(RuntimeError, match=f"^({emulator}|main) ended with"):
        run_text(cpu, "int main(void) { return 3; }", tmp_path)


def test_the_counter_counts_instructions(tmp_path):
    program = r"""
    #include "harness.h"
    int main(void) {
        uint32_t start = instructions();
        __asm__ volatile(".rept 1000\n nop\n .endr");
        put_number(instructions() - start);
        return 0;
    }"""
    assert 1000 <= int(run_text("stm32f405", program, tmp_path)) <= 1010
