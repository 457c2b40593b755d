#include "render/trace_summary.h"

#include "render/json.h"

static void print_share(const Page *page, uint64_t part, uint64_t whole, const char *noun)
{
    g_autofree char *probed = grouped(part), *all = counted(whole, noun);
    fprintf(page->stream, "%s of %s (%.1f%%)", probed, all, percent_of(part, whole));
}

void trace_summary_print(const Page *page, const TraceSummary *summary)
{
    const uint64_t *events = summary->totals.events;
    g_autofree char *threads = counted(summary->totals.threads, "thread"), *calls = counted(events[EVENT_CALL], "call");
    g_autofree char *library_calls = counted(events[EVENT_LIBRARY_CALL], "library call");
    g_autofree char *decisions = counted(events[EVENT_DECISION], "decision"), *bytes = counted(summary->bytes, "byte");
    fprintf(page->stream, "%s%s made %s, %s and %s.%s\n", page->strong, threads, decisions, calls, library_calls,
            page->plain);
    if (summary->bytes && events[EVENT_DECISION])
        fprintf(page->stream, "That takes %s on disk: %.3f bits a decision.\n", bytes,
                8.0 * (double)summary->bytes / (double)events[EVENT_DECISION]);
    if (!summary->probes.edges)
        return;
    fputs("Probes are on ", page->stream);
    print_share(page, summary->probes.probed_branch_edges, summary->probes.branch_edges, "branch edge");
    fputs(", and on ", page->stream);
    print_share(page, summary->probes.probed_edges, summary->probes.edges, "edge");
    fputs(" in all.\n", page->stream);
}

void trace_summary_write_json(FILE *stream, const TraceSummary *summary)
{
    Json *object = json_object_new_object();
    json_set_number(object, "threads", summary->totals.threads);
    json_set_number(object, "decisions", summary->totals.events[EVENT_DECISION]);
    json_set_number(object, "calls", summary->totals.events[EVENT_CALL]);
    json_set_number(object, "library_calls", summary->totals.events[EVENT_LIBRARY_CALL]);
    json_set(object, "bytes", summary->bytes ? json_object_new_uint64(summary->bytes) : NULL);
    json_set_number(object, "branch_edges", summary->probes.branch_edges);
    json_set_number(object, "probed_branch_edges", summary->probes.probed_branch_edges);
    json_set_number(object, "edges", summary->probes.edges);
    json_set_number(object, "probed_edges", summary->probes.probed_edges);
    json_write_line(stream, object);
}
