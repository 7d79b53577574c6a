/* The image takes the place of the second-stage boot loader: the ROM copies it from flash into RAM, and calls `start`.
 * The CPU stays on the clock that the ROM chose, and no interrupt is used. */
#include "registers.h"

extern uint32_t bss_start[], bss_end[];
int main(void);

#ifdef __XTENSA__
/* The ROM uses register windows, and this code does not. PS = 0x2F turns them off, and masks interrupts. */
__asm__(
    ".text\n"
    ".literal_position\n"
    ".align 4\n"
    ".global start\n"
    "start: movi a2, 0x2F\n"
    "       wsr.ps a2\n"
    "       rsync\n"
    "       movi a1, stack_top\n"
    "       call0 reset_handler\n");
#else
__asm__(
    ".text\n"
    ".global start\n"
    "start: csrci mstatus, 8\n" /* masks interrupts */
    "       la sp, stack_top\n"
    "       j reset_handler\n");
#endif

/* A boot from flash arms these, and they would reset the chip within seconds. */
static void stop_watchdogs(void) {
    RTC_CNTL_WDTWPROTECT = WDT_WKEY;
    RTC_CNTL_WDTCONFIG0 = 0;
    RTC_CNTL_WDTWPROTECT = 0;

    TIMG0_WDTWPROTECT = WDT_WKEY;
    TIMG0_WDTCONFIG0 = TIMG_WDT_CONF_UPDATE_EN;
    TIMG0_WDTWPROTECT = 0;

#ifdef RTC_CNTL_SWD_CONF
    RTC_CNTL_SWD_WPROTECT = RTC_CNTL_SWD_WKEY;
    RTC_CNTL_SWD_CONF |= RTC_CNTL_SWD_AUTO_FEED_EN;
    RTC_CNTL_SWD_WPROTECT = 0;
#endif
}

void reset_handler(void) {
    stop_watchdogs();
    for (uint32_t *to = bss_start; to < bss_end;) *to++ = 0;
    main();
    for (;;) {}
}
