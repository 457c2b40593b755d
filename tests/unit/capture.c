/* What can be tested of the live sources on a machine without branch hardware. */
#include "capture/perf/live.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOUCHED_PAGES = 5000, RING_PAGES = 2, ATTRIBUTES_OFFSET_AT = 24, WORD = sizeof(uint64_t) };

static void test_attributes(void)
{
    static const char *const names[] = {"propeller_sample.perfdata", "propeller_sample_1.perfdata1",
                                        "perf.data.branch-4.14"};
    const PerfEvent ours = live_event(SOURCE_LBR, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(RECORDINGS, names[i], NULL), *file = NULL;
        if (!g_file_get_contents(path, &file, NULL, NULL)) {
            g_test_skip("there are no recordings");
            return;
        }
        uint64_t offset = 0;
        PerfEvent real = {0};
        memcpy(&offset, file + ATTRIBUTES_OFFSET_AT, sizeof offset);
        memcpy(&real, file + offset, PERF_ATTR_SIZE_VER2);
        g_assert_cmphex(ours.sample_type & ~real.sample_type, ==, 0);
        g_assert_cmphex(ours.branch_sample_type & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL, ==,
                        real.branch_sample_type & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL);
        const unsigned flags[][2] = {{ours.disabled, real.disabled},
                                     {ours.enable_on_exec, real.enable_on_exec},
                                     {ours.inherit, real.inherit},
                                     {ours.mmap, real.mmap},
                                     {ours.mmap2, real.mmap2},
                                     {ours.comm, real.comm},
                                     {ours.comm_exec, real.comm_exec},
                                     {ours.task, real.task},
                                     {ours.sample_id_all, real.sample_id_all}};
        for (size_t flag = 0; flag < G_N_ELEMENTS(flags); flag++)
            g_assert_cmpuint(flags[flag][0], ==, flags[flag][1]);
    }
}

static void test_only_bts_is_taken_for_it(void)
{
    const PerfEvent bts = live_event(SOURCE_BTS, 0), lbr = live_event(SOURCE_LBR, 0);
    g_assert_true(perf_event_is_bts(&bts) && bts.exclude_kernel && !bts.branch_sample_type);
    g_assert_false(perf_event_is_bts(&lbr));
}

static int touch_pages(void)
{
    const size_t console = (size_t)getpagesize();
    char *pages = mmap(NULL, TOUCHED_PAGES * console, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, TOUCHED_PAGES * console, MADV_NOHUGEPAGE);
    const pid_t child = fork();
    for (size_t i = 0; i < TOUCHED_PAGES; i++) {
        pages[i * console] = 1;
        if (i % 50 == 0)
            g_usleep(200);
    }
    if (child)
        waitpid(child, NULL, 0);
    _exit(0);
}

static void count_faults(void *context, const BranchStack *stack)
{
    for (uint32_t i = stack->known; i < stack->count; i++)
        *(uint64_t *)context += address_module(stack->records[i].from) != 0;
}

/* A page fault's sample has the layout of a branch's, so the stream is told that that is what they are. */
static void test_rings(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(CodeModules) modules = code_modules_new(NULL);
    modules->patterns = (char *[]){program, NULL};
    uint64_t own_faults = 0;
    const RecordRequest request = {(char *[]){program, "touch", NULL}, .modules = modules,
                                   .sink = {.context = &own_faults, .stack = count_faults}};
    const PerfEvent bts = live_event(SOURCE_BTS, 0);
    PerfEvent faults = bts;
    faults.type = PERF_TYPE_SOFTWARE;
    faults.config = PERF_COUNT_SW_PAGE_FAULTS;
    g_autoptr(Recorder) recorder = live_open_event(&faults, &bts, RING_PAGES, &request);
    if (!recorder) {
        g_assert_true(errno == EACCES || errno == EPERM || errno == ENOSYS);
        g_test_skip("perf_event_open is not allowed");
        return;
    }
    GPid child = 0;
    g_assert_true(g_spawn_async(NULL, recorder->command, recorder->environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &child, NULL));
    while (!waitpid(child, NULL, WNOHANG))
        recorder->drain(recorder);
    recorder->finish(recorder, 0);

    const RecordTotals *totals = &recorder->totals;
    g_assert_cmpuint(totals->malformed, ==, 0);
    g_assert_cmpuint(totals->all_samples, >, RING_PAGES * (size_t)getpagesize() / (5UL * WORD));
    g_assert_cmpuint(own_faults, <=, totals->samples);
    if (!totals->lost && totals->all_samples > 2UL * TOUCHED_PAGES)
        g_assert_cmpuint(own_faults, >=, 2UL * TOUCHED_PAGES);
    g_assert_true(totals->is_sampled == (totals->lost != 0));
    const CodeModule *first = modules->all->pdata[0];
    g_assert_cmpstr(first->path, ==, program);
    g_assert_cmpstr(first->build_id, !=, "");
}

static void test_a_hybrid_processors_event_names_its_pmu(void)
{
    static const char *const files[][3] = {{"cpu_core", "type", "4\n"},
                                           {"cpu_core", "cpus", "0-3,12\n"},
                                           {"cpu_atom", "type", "10\n"},
                                           {"cpu_atom", "cpus", "4-11\n"}};
    g_autofree char *devices = g_dir_make_tmp(NULL, NULL);
    const PerfEvent event = live_event(SOURCE_BTS, 0);
    g_assert_cmpuint(live_event_on(event, 0, devices).config, ==, event.config);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *folder = g_build_filename(devices, files[i][0], NULL),
                        *path = g_build_filename(folder, files[i][1], NULL);
        g_mkdir_with_parents(folder, 0700);
        g_assert_true(g_file_set_contents(path, files[i][2], -1, NULL));
    }
    for (int processor = 0; processor <= 12; processor++) {
        const PerfEvent own = live_event_on(event, processor, devices);
        g_assert_cmphex(own.config, ==, (uint64_t)(processor < 4 || processor == 12 ? 4 : 10) << 32 | event.config);
        g_assert_true(perf_event_is_bts(&own));
    }
    g_spawn_sync(NULL, (char *[]){"rm", "-r", devices, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                 NULL);
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "touch"))
        return touch_pages();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/capture/hybrid", test_a_hybrid_processors_event_names_its_pmu);
    g_test_add_func("/live/attributes", test_attributes);
    g_test_add_func("/live/bts", test_only_bts_is_taken_for_it);
    g_test_add_func("/live/rings", test_rings);
    return g_test_run();
}
