/* For each "log_bits count total" on stdin, prints the library's -log2(count / total). */
#include <stdio.h>

#include "nmi_information.h"

int main(void)
{
    nmi_state state = {0};
    nmi_logs logs;
    unsigned log_bits, count, total;
    while (scanf("%u %u %u", &log_bits, &count, &total) == 3) {
        state.log_bits = (uint8_t)log_bits;
        nmi_open_logs(&state, &logs);
        printf("%lu\n", (unsigned long)nmi_surprise(&logs, count, nmi_log(&logs, total)));
    }
    return 0;
}
