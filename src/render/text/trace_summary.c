#include "render/text/trace_summary.h"

#include "render/words.h"

static void print_share(const Console *console, uint64_t part, uint64_t whole, const char *noun)
{
    g_autofree char *probed = grouped(part), *all = counted(whole, noun);
    fprintf(console->stream, "%s of %s (%.1f%%)", probed, all, percent_of(part, whole));
}

void trace_summary_print(const Console *console, const TraceSummary *summary)
{
    const uint64_t *events = summary->totals.events;
    g_autofree char *threads = counted(summary->totals.threads, "thread"), *calls = counted(events[EVENT_CALL], "call");
    g_autofree char *library_calls = counted(events[EVENT_LIBRARY_CALL], "library call");
    g_autofree char *decisions = counted(events[EVENT_DECISION], "decision"), *bytes = counted(summary->bytes, "byte");
    fprintf(console->stream, "%s%s made %s, %s and %s.%s\n", console->strong, threads, decisions, calls, library_calls,
            console->plain);
    if (summary->bytes && events[EVENT_DECISION])
        fprintf(console->stream, "That takes %s on disk: %.3f bits a decision.\n", bytes,
                8.0 * (double)summary->bytes / (double)events[EVENT_DECISION]);
    if (!summary->probes.edges)
        return;
    fputs("Probes are on ", console->stream);
    print_share(console, summary->probes.probed_branch_edges, summary->probes.branch_edges, "branch edge");
    fputs(", and on ", console->stream);
    print_share(console, summary->probes.probed_edges, summary->probes.edges, "edge");
    fputs(" in all.\n", console->stream);
}
