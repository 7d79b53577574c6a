/* For each number on stdin, prints the library's hash and its logarithm (0 for 0). */
#include <stdio.h>

#include "nmi_information.h"

int main(void)
{
    nmi_state state = {.log_bits = 32};
    nmi_logs logs;
    unsigned value;
    nmi_open_logs(&state, &logs);
    while (scanf("%u", &value) == 1)
        printf("%lu %lu\n", (unsigned long)nmi_hash(value), value ? (unsigned long)nmi_log(&logs, value) : 0);
    return 0;
}
