#include "render/json/records.h"

Json *json_record_totals(const RecordTotals *totals, const Run *run)
{
    Json *object = json_object_new_object();
    json_set(object, "source", json_text(record_source_names[totals->source]));
    json_set(object, "sampled", json_object_new_boolean(totals->is_sampled));
    json_set(object, "period", totals->period ? json_object_new_uint64(totals->period) : NULL);
    json_set_number(object, "samples", totals->samples);
    json_set_number(object, "records", totals->records);
    json_set_number(object, "all_samples", totals->all_samples);
    json_set_number(object, "lost", totals->lost);
    json_set_number(object, "lost_samples", totals->lost_samples);
    json_set_number(object, "throttles", totals->throttles);
    json_set_number(object, "malformed", totals->malformed);
    json_set_number(object, "unmapped", totals->unmapped);
    json_set_number(object, "unfollowed", totals->unfollowed);
    json_set_number(object, "still_running", totals->still_running);
    json_set(object, "exit_status", run && run->ending == ENDED_BY_EXIT ? json_object_new_uint64(run->status) : NULL);
    json_set(object, "signal", run && run->ending == ENDED_BY_SIGNAL ? json_object_new_uint64(run->status) : NULL);
    return object;
}
