#include "render/words.h"

#include "model/map/metrics.h"

#include "base/cxx_names.h"
#include "model/project/select.h"

#include <inttypes.h>

enum { TAB_WIDTH = 4, WIDEST_SIGNATURE = 60, WIDEST_NAME = 100, MOST_DIGITS = 15 };

double percent_of(uint64_t part, uint64_t whole)
{
    return 100 * (double)part / (double)MAX(whole, 1);
}

double fraction_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new("");
    unsigned column = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        do
            g_string_append_unichar(result, g_unichar_isspace(character)   ? ' '
                                            : g_unichar_iscntrl(character) ? '?'
                                                                           : character);
        while (++column % TAB_WIDTH && character == '\t');
    }
    return g_string_free(result, false);
}

char *printable_within(const char *text, unsigned width)
{
    g_autofree char *whole = printable(text);
    if (g_utf8_strlen(whole, -1) <= width)
        return g_steal_pointer(&whole);
    *g_utf8_offset_to_pointer(whole, width - 1) = '\0';
    return g_strconcat(whole, "…", NULL);
}

char *name_title(const char *name)
{
    return printable_within(name_abridged(name), WIDEST_NAME);
}

char *function_title(const Function *function)
{
    const char *whole = name_abridged(function->name);
    const bool is_long = strlen(whole) > WIDEST_SIGNATURE && function->name != function->short_name;
    g_autofree char *name = is_long && !strstr(whole, "()") ? g_strconcat(function->short_name, "(…)", NULL) : NULL;
    return name_title(name ? name : whole);
}

char *profiled_title(const FunctionProfile *profiled)
{
    g_autofree char *title = function_title(profiled->function), *variant = variant_name(profiled->function);
    return g_strconcat(title, profiled->is_variant ? "@" : NULL, variant, NULL);
}

char *profiled_link(const FunctionProfile *profiled)
{
    g_autofree char *variant = variant_name(profiled->function);
    return g_strconcat(file_for_display(profiled->function->at.file), ":", profiled->function->name,
                       profiled->is_variant ? "@" : NULL, variant, NULL);
}

char *grouped(uint64_t number)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%" PRIu64, number);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

char *count_text(const CountedPath *counted)
{
    g_autofree char *digits = grouped(counted->count);
    return g_strconcat(counted->is_estimate ? "~" : "", digits, NULL);
}

char *sampling_text(const Sampling *sampling, Metric metric)
{
    const struct {
        double amount;
        const char *words;
    } parts[] = {{sampling->in_libraries, "in libraries"},
                 {sampling->in_probes, "in footpath's probes"},
                 {sampling->waiting, "waiting"},
                 {sampling->on_no_path, "below no path"}};
    g_autofree char *samples = counted(sampling->samples, "sample"), *amount = amount_text(sampling->amount, metric);
    GString *text = g_string_new("");
    g_string_printf(text, "%s stand%s for %s%s%s", samples, sampling->samples == 1 ? "s" : "", amount,
                    metric == METRIC_TIME ? "" : " ", metric == METRIC_TIME ? "" : metric_names[metric]);
    const gsize plain = text->len;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].amount > sampling->amount / 200)
            g_string_append_printf(text, "%s %.0f%% %s", text->len == plain ? ":" : ",",
                                   100 * parts[i].amount / sampling->amount, parts[i].words);
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *amount_text(long double amount, Metric metric)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    for (; metric == METRIC_TIME && amount >= 999.5L && unit + 1 < G_N_ELEMENTS(units); unit++)
        amount /= 1000;
    g_autofree char *digits = amount < 99.95L ? g_strdup_printf("%.1Lf", amount)
                                              : grouped((uint64_t)MIN(amount + 0.5L, (long double)UINT64_MAX));
    return g_strconcat(digits, metric == METRIC_TIME ? " " : NULL, units[unit], NULL);
}

char *grouped_big(const mpz_t number)
{
    g_autofree char *digits = decimal_of(number);
    if (strlen(digits) <= MOST_DIGITS)
        return grouped(mpz_get_ui(number));
    return g_strdup_printf("about %c.%ce%zu", digits[0], digits[1], strlen(digits) - 1);
}

char *counted(uint64_t number, const char *noun)
{
    g_autofree char *digits = grouped(number);
    return g_strconcat(digits, " ", noun, number == 1 ? "" : "s", NULL);
}

char *local_time(uint64_t ns)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)(ns / 1000000000));
    return g_date_time_format(time, "%Y-%m-%d %H:%M:%S");
}

char *signal_name(uint32_t number)
{
    const char *name = sigabbrev_np((int)number);
    return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("signal %u", number);
}

char *ending_text(bool is_by_signal, uint32_t status)
{
    g_autofree char *name = signal_name(status);
    return is_by_signal ? g_strconcat("died of ", name, NULL) : g_strdup_printf("exited with status %u", status);
}

char *short_id(uint64_t id)
{
    return g_strdup_printf("%08" PRIx64, id >> 32);
}

char *place_text(Position at)
{
    g_autofree char *file = printable(file_for_display(at.file));
    return g_strdup_printf("%s:%u", file, at.line);
}

char *line_text(const Function *function, Position at)
{
    return at.file == function->at.file ? g_strdup_printf("line %u", at.line) : place_text(at);
}

char *other_file_text(const Function *function, Position at)
{
    if (at.file == function->at.file)
        return g_strdup("");
    g_autofree char *file = printable(file_for_display(at.file));
    return g_strconcat("  in ", file, NULL);
}

char *step_text(const Function *function, const Step *step)
{
    static const char *const leads[STEP_KIND_COUNT] = {
        [STEP_LOOP_START] = "the loop at ", [STEP_CUT_START] = "the cut at ",
        [STEP_CATCH] = "the catch at ",     [STEP_LOOP_END] = "the next turn of the loop at ",
        [STEP_CUT_END] = "the cut at ",
    };
    if (step->kind == STEP_ENTRY || step->kind == STEP_RETURN)
        return g_strdup(step->kind == STEP_ENTRY ? "entry" : "return");
    g_autofree char *line = line_text(function, step->at);
    return g_strconcat(leads[step->kind] ? leads[step->kind] : "", line, NULL);
}

char *path_summary(const Path *path)
{
    const Step *first = &path->function->steps[path->first], *last = &path->function->steps[path->last];
    g_autofree char *from = step_text(path->function, first), *to = step_text(path->function, last);
    if (last->kind == STEP_LOOP_END && last->next == path->first)
        return g_strdup_printf("one turn of %s", from);
    if (path->first == path->last)
        return g_strdup_printf("at %s, unfinished", from);
    return g_strdup_printf("from %s to %s%s", from, to, path_is_unfinished(path) ? ", unfinished" : "");
}

char *outcome_text(const Outcome *outcome)
{
    g_autofree char *text =
        *outcome->label ? g_strdup_printf("%s (%s)", outcome->value, outcome->label) : g_strdup(outcome->value);
    return printable(text);
}

char *count_or_ran(uint64_t count, bool lacks_counts)
{
    return count && lacks_counts ? g_strdup("ran") : grouped(count);
}

char *calls_text_of(const FunctionProfile *profiled)
{
    return profiled->calls && profiled->lacks_counts ? g_strdup("ran") : counted(profiled->calls, "call");
}
