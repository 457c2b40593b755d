/* Linked with a program's code, which has been made unable to reach outside the process. It runs SharedPlans. */
#include "solve/explore/plan.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_STEPS = 200000, MOST_BYTES_IN_USE = 256 << 20, MOST_MICROSECONDS = 500000, EXIT_RENEW = 0 };

/* Returns whether the call threw. */
typedef bool Thunk(const uint64_t *arguments, uint64_t *result);

typedef struct {
    uint64_t number;
    Thunk *thunk;
} ThunkEntry;

typedef struct {
    const char *address;
    uint64_t size;
} GlobalEntry;

/* libstdc++'s. */
typedef struct {
    char *bytes;
    size_t length, capacity, unused;
} StdString;

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's and the sanitizer's. */
__attribute__((weak)) extern const ThunkEntry __start_footpath_thunks[], __stop_footpath_thunks[];
__attribute__((weak)) extern const GlobalEntry __start_footpath_globals[], __stop_footpath_globals[];
__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *address);
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);
__attribute__((visibility("default"))) void __asan_on_error(void);

/* A report would take longer than the run. */
void __asan_on_error(void)
{
    _exit(EXIT_FAILURE);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void footpath_hit(uint32_t goal), footpath_refuse(void);

static SharedPlan *plan;
static Thunk **thunks;
static uint32_t *last_hit, run_number, steps_left; /* By goal: the run that last met it. */
static sigjmp_buf way_out;

void footpath_refuse(void)
{
    if (!run_number)
        _exit(EXIT_FAILURE);
    siglongjmp(way_out, PLAN_REFUSED);
}

void footpath_hit(uint32_t goal)
{
    if (!run_number || goal >= plan->goal_count)
        return;
    if (!--steps_left)
        footpath_refuse();
    if (last_hit[goal] != run_number)
        plan->hits[plan->hit_count++] = goal;
    last_hit[goal] = run_number;
    plan->last_goal = goal;
}

static void on_signal(int number)
{
    if (number == SIGPROF || number == SIGABRT)
        plan->ending = PLAN_REFUSED;
    _exit(EXIT_FAILURE);
}

static size_t bytes_in_use(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

static uint64_t hash_of_globals(void)
{
    uint64_t hash = 0;
    for (const GlobalEntry *global = __start_footpath_globals; global < __stop_footpath_globals; global++)
        for (uint64_t i = 0; i < global->size; i++)
            hash = hash * 31 + (uint8_t)global->address[i];
    return hash;
}

static void *block_new(const PlannedBlock *block)
{
    const bool has_bytes = block->length != UINT32_MAX;
    char *bytes = has_bytes ? memcpy(calloc(block->size, 1), block->bytes, block->length) : NULL;
    return !block->is_string ? (void *)bytes
                             : memcpy(malloc(sizeof(StdString)), &(StdString){bytes, block->length, block->length, 0},
                                      sizeof(StdString));
}

static void block_free(const PlannedBlock *block, void *address)
{
    const StdString *string = address;
    if (block->is_string && string->bytes != (const char *)&string->capacity)
        free(string->bytes);
    free(address);
}

static PlanEnding make_calls(uint64_t *registers)
{
    for (plan->last_call = 0; plan->last_call < plan->call_count; plan->last_call++) {
        const PlannedCall *call = &plan->calls[plan->last_call];
        uint64_t arguments[MOST_PARAMETERS + 1];
        for (uint32_t i = 0; i < call->count; i++) {
            const bool is_address = call->in_registers >> i & 1;
            arguments[i] = is_address ? registers[call->arguments[i]] : call->arguments[i];
            if (is_address &&
                (!arguments[i] || (__asan_address_is_poisoned && __asan_address_is_poisoned((void *)arguments[i]))))
                return PLAN_REFUSED;
        }
        registers[call->target] = 0;
        if (thunks[call->thunk](arguments, &registers[call->target]))
            return PLAN_THREW;
    }
    return PLAN_DONE;
}

/* Returns whether the process is fit for another. */
static bool run_plan(uint64_t globals)
{
    static uint64_t registers[MOST_REGISTERS];
    const size_t before = bytes_in_use();
    run_number++;
    steps_left = MOST_STEPS;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, MOST_MICROSECONDS}}, NULL);
    for (uint32_t i = 0; i < plan->block_count; i++)
        registers[plan->blocks[i].target] = (uint64_t)block_new(&plan->blocks[i]);
    const PlanEnding ending = sigsetjmp(way_out, 0) ? PLAN_REFUSED : make_calls(registers);
    for (uint32_t i = 0; i < plan->block_count; i++)
        block_free(&plan->blocks[i], (void *)registers[plan->blocks[i].target]);
    plan->leaked_bytes = bytes_in_use() > before ? bytes_in_use() - before : 0;
    plan->changes_globals = hash_of_globals() != globals;
    plan->ending = ending;
    return !plan->changes_globals && bytes_in_use() < MOST_BYTES_IN_USE;
}

static void serve(uint64_t globals)
{
    static char stack[1 << 16];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF};
    sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    for (char byte = 0; read(REQUEST_DESCRIPTOR, &byte, 1) == 1;)
        if (!run_plan(globals) || write(REPLY_DESCRIPTOR, &byte, 1) != 1)
            _exit(EXIT_RENEW);
    kill(getppid(), SIGKILL);
    _exit(EXIT_RENEW);
}

/* A child runs plans until it dies or is spoilt. Its parent then answers for it, and starts another. */
int main(void)
{
    struct stat status;
    fstat(PLAN_DESCRIPTOR, &status);
    plan = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, PLAN_DESCRIPTOR, 0);
    last_hit = calloc(plan->goal_count + 1, sizeof *last_hit);
    thunks = (Thunk **)calloc((size_t)(__stop_footpath_thunks - __start_footpath_thunks) + 1, sizeof *thunks);
    for (const ThunkEntry *entry = __start_footpath_thunks; entry < __stop_footpath_thunks; entry++)
        thunks[entry->number] = entry->thunk;
    const uint64_t globals = hash_of_globals();
    do {
        if (!fork())
            serve(globals);
    } while (wait(NULL) > 0 && write(REPLY_DESCRIPTOR, "", 1) == 1);
    _exit(EXIT_SUCCESS);
}
