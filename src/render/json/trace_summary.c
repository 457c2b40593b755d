#include "render/json/trace_summary.h"

#include "render/json/json.h"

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
