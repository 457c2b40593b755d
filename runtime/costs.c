/* Charges to each path what was spent on it. The meter is read on the way in and out, so this code costs paths nothing.
 */
#include "meters.h"
#include "overflow.h"
#include "pool.h"

static Meter *own_meter(uint64_t metric)
{
    ThreadRecorder *recorder = pool_own_recorder();
    return recorder && meter_prepare(recorder, (Metric)metric) ? &recorder->meters[metric] : NULL;
}

static int64_t spent_on_path(const Meter *meter)
{
    const uint64_t last = meter->last;
    const int64_t carried = meter->carried;
    return carried + meter_cost(meter, last, meter_read(meter));
}

static void restart(Meter *meter, int64_t carried)
{
    meter->carried = carried;
    meter->last = meter_read(meter);
}

int64_t footpath2_cost_enter(uint64_t metric)
{
    Meter *meter = own_meter(metric);
    if (!meter)
        return 0;
    const int64_t callers = spent_on_path(meter);
    restart(meter, 0);
    return callers;
}

void footpath2_cost_charge(const ProbeUnit *unit, uint64_t metric, uint64_t table_offset, uint64_t path,
                           int64_t carried)
{
    Meter *meter = own_meter(metric);
    if (!meter)
        return;
    const int64_t spent = spent_on_path(meter);
    uint64_t *total =
        overflow_find(pool_own_recorder(), unit->id | OVERFLOW_PATH, table_offset + 1 + metric, path, false);
    if (total)
        arch_add(total, spent);
    restart(meter, carried);
}
