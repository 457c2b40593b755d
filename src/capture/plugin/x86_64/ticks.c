#include "capture/plugin/ticks.h"

uint64_t processor_ticks(void)
{
    return __builtin_ia32_rdtsc();
}
