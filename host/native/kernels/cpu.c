#include "cpu.h"

#if defined(X86_64) && !defined(__GNUC__)
#include <windows.h>
#endif

const instruction_set *chosen_set;

int usable_sets(const instruction_set **sets)
{
    int count = 0;
#if defined(X86_64) && defined(__GNUC__)
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = &avx512_set;
    if (__builtin_cpu_supports("avx2")) sets[count++] = &avx2_set;
#elif defined(X86_64)
    if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)) sets[count++] = &avx2_set;
#endif
    sets[count++] = &portable_set;
    return count;
}
