#include "gcc/probes/placeholders.h"

#include "format/map/layout.h"

static GPtrArray *probes;

GccValue placeholder_put(Probe probe, GccValue value)
{
    probes = probes ? probes : g_ptr_array_new();
    const GccValue operands[] = {gcc_word(probes->len), value ? value : gcc_word(0)};
    g_ptr_array_add(probes, g_memdup2(&probe, sizeof probe));
    return gcc_assemble(PLACEHOLDER_TEXT, probe.kind == PROBE_ENTER ? "=r,X,X" : "X,X", operands,
                        G_N_ELEMENTS(operands));
}

void placeholder_replace(GccStatement placeholder, Probe probe)
{
    gcc_set_operand(placeholder, 0, gcc_word(probes->len));
    g_ptr_array_add(probes, g_memdup2(&probe, sizeof probe));
}

const Probe *placeholder_probe(GccStatement placeholder)
{
    uint64_t index = 0;
    if (!gcc_is_word(gcc_operand(placeholder, 0), &index))
        gcc_fail("GCC has merged two probes");
    return probes->pdata[index];
}

GccValue placeholder_value(GccStatement placeholder)
{
    return gcc_operand(placeholder, 1);
}

unsigned probe_width(const Probe *probe)
{
    return probe->function ? 1 + layout_is_wide(probe->function) : 0;
}
