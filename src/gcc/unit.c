#include "gcc/unit.h"

#include "abi/probe.h"
#include "abi/samples.h"
#include "base/intern.h"
#include "format/map/map_file.h"
#include "format/source.h"
#include "gcc/shim/build.h"
#include "mapping/options.h"

#include <inttypes.h>

void append_bytes(GString *text, GBytes *bytes)
{
    enum { IN_LINE = 64 };
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; i < size; i++) {
        const char octal[] = {'\\', (char)('0' + data[i] / 64), (char)('0' + data[i] / 8 % 8),
                              (char)('0' + data[i] % 8)};
        g_string_append_len(g_string_append(text, i % IN_LINE ? ""
                                                  : i         ? "\"\n.ascii \""
                                                              : ".ascii \""),
                            octal, sizeof octal);
    }
    g_string_append(text, "\"\n");
}

/* In assembly, since GCC cannot put variables of several groups in sections of one name. LTO may meet one twice. */
static const char *add_unit(Unit *unit, const char *kind, uint64_t counter_bytes)
{
    map_file_encode(unit);
    const char *name = intern_taken(g_strdup_printf("footpath_%s.%" PRIx64, kind, unit->id));
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(
        text, ".ifndef .L%1$s\n.pushsection " PROBE_MAP_SECTION ",\"aGR\",%%progbits,%1$s,comdat\n.balign 8\n.L%1$s:\n",
        name);
    append_bytes(text, unit->encoded);
    g_string_append_printf(
        text,
        ".popsection\n.pushsection " PROBE_UNIT_SECTION ",\"awGR\",%%progbits,%1$s,comdat\n.balign 8\n"
        ".weak %1$s\n.hidden %1$s, __start_" PROBE_UNIT_SECTION ", __stop_" PROBE_UNIT_SECTION "\n"
        ".type %1$s, %%object\n.size %1$s, %6$zu\n%1$s:\n.quad %2$zu, %3$" PRIu64 ", %4$" PRIu64 ", .L%1$s, %5$zu\n"
        ".quad __start_" PROBE_UNIT_SECTION ", __stop_" PROBE_UNIT_SECTION "\n.popsection\n.endif",
        name, offsetof(ProbeThread, no_counters), unit->id, counter_bytes, g_bytes_get_size(unit->encoded),
        sizeof(ProbeUnit));
    gcc_add_assembly(text->str);
    return name;
}

/* Probes would register the unit too, but with a constructor the data knows of code that never ran. */
const char *gcc_emit_unit(Unit *unit, uint64_t counter_bytes)
{
    const char *name = add_unit(unit, "unit", counter_bytes);
    const Metric metric = options_settings()->metric;
    if (unit->functions->len)
        gcc_add_constructor((const char *const[]){"footpath2_register", "footpath2_sample"},
                            (GccValue[]){gcc_address_of(gcc_symbol(name)),
                                         gcc_word(1U << metric | (metric == METRIC_TIME ? SAMPLE_WAITS : 0))},
                            metric == METRIC_NONE ? 1 : 2);
    return name;
}

void gcc_emit_outline(Unit *unit)
{
    unit_read_sources(unit, NULL);
    unit_rename_files(unit, options_renames());
    add_unit(unit, "outline", 0);
}
