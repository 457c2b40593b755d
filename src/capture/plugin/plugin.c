/* What QEMU calls: as it loads the plugin, as it translates code, and around the program's system calls. */
#include "capture/emulation/launch.h"
#include "capture/plugin/signals.h"
#include "capture/plugin/tasks.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

const int qemu_plugin_version = QEMU_INTERFACE_VERSION;

static struct sigaction qemu_fault_actions[NSIG];

/* What the system call in hand will have done, if it succeeds. */
static _Thread_local struct {
    uint64_t signal, handler;
} installing;

static void on_fault(int number, siginfo_t *information, void *context)
{
    if (self.own && information->si_code > 0)
        self.own->thread.at_death = AT_DEATH_FAULTED;
    qemu_fault_actions[number].sa_sigaction(number, information, context);
}

/* QEMU sets its own handlers after it has loaded the plugin, and never changes these two. */
static void notice_faults(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct sigaction action;
        sigaction(faults[i], NULL, &action);
        qemu_fault_actions[faults[i]] = action;
        action.sa_sigaction = on_fault;
        if (action.sa_flags & SA_SIGINFO)
            sigaction(faults[i], &action, NULL);
    }
}

static void on_translation(QemuPlugin plugin G_GNUC_UNUSED, QemuBlock *translation)
{
    static QemuCallback *const callbacks[] = {
        [TASK_COUNT] = count_block, [TASK_SAMPLE] = sample_block, [TASK_WATCH] = watch_block};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, notice_faults);
    thread_page();
    const GuestMapping region = region_at(qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translation, 0)), self.own);
    const GuestBlock *block = block_new(translation, &region);
    QemuCallback *callback =
        shared->task == TASK_COUNT && block_is_listed(block) ? count_listed_block : callbacks[shared->task];
    qemu_plugin_register_vcpu_tb_exec_cb(translation, callback, QEMU_NO_REGISTERS, (void *)block);
    if (block->after_system_call)
        qemu_plugin_register_vcpu_tb_exec_cb(translation, signals_find_registers, QEMU_NO_REGISTERS, NULL);
    for (size_t i = 0; shared->task == TASK_WATCH && region.module && i < qemu_plugin_tb_n_insns(translation); i++) {
        QemuInstruction *instruction = qemu_plugin_tb_get_insn(translation, i);
        const CodeAddress address = region_address(&region, qemu_plugin_insn_vaddr(instruction));
        qemu_plugin_register_vcpu_insn_exec_cb(instruction,
                                               region_has_trigger(&region, address) ? watch_trigger : watch_instruction,
                                               QEMU_NO_REGISTERS, pointer_of(address));
    }
}

/* Such a file may be closed on exec, before the next emulator can open it. */
static bool names_descriptor(const char *path)
{
    return g_regex_match_simple("^/(dev|proc/[^/]+)/fd/", path, G_REGEX_RAW, 0);
}

/* QEMU would run the new program natively. If this returns, it does, or tells the old one why it cannot. */
static void follow_exec(const char *path, char *const *arguments, char *const *environment)
{
    g_auto(GStrv) new_arguments = NULL, new_environment = NULL;
    if (access(path, X_OK) || names_descriptor(path) || !life_goes_on(&shared->life))
        return;
    path = g_str_equal(path, "/proc/self/exe") ? qemu_plugin_path_to_binary() : path;
    if (launch_plan(shared, path, arguments, environment, &new_arguments, &new_environment, NULL))
        execve(new_arguments[0], new_arguments, new_environment);
}

static void leave_block(ThreadPage *page, int64_t number)
{
    page->at_death =
        number == SYS_kill || number == SYS_tkill || number == SYS_tgkill ? AT_DEATH_RAISED : AT_DEATH_WAITING;
    if (!self.last->after_system_call)
        return;
    if (shared->task == TASK_COUNT)
        count_system_call();
    self.last = self.last->after_system_call;
}

static void on_system_call(QemuPlugin plugin G_GNUC_UNUSED, unsigned processor G_GNUC_UNUSED, int64_t number,
                           uint64_t first, uint64_t second, uint64_t third, uint64_t fourth,
                           uint64_t fifth G_GNUC_UNUSED, uint64_t sixth G_GNUC_UNUSED, uint64_t seventh G_GNUC_UNUSED,
                           uint64_t eighth G_GNUC_UNUSED)
{
    ThreadPage *page = thread_page();
    leave_block(page, number);
    if (number == SYS_munmap || number == SYS_mremap || (number == SYS_mmap && fourth & MAP_FIXED))
        regions_forget(first, second);
    if (number == SYS_rt_sigaction) {
        installing.signal = first;
        installing.handler = second;
    }
    if (number == SYS_rt_sigreturn)
        signals_note_return();
    if (number == SYS_exit)
        thread_end();
    if (number == SYS_exit_group || number == SYS_execve || number == SYS_execveat)
        pages_set_ending(page->image, true);
    shared->unfollowed += number == SYS_execve || number == SYS_execveat;
    if (number == SYS_execve)
        follow_exec(pointer_of(first), pointer_of(second), pointer_of(third));
}

static void on_return(QemuPlugin plugin G_GNUC_UNUSED, unsigned processor G_GNUC_UNUSED, int64_t number, int64_t result)
{
    ThreadPage *page = thread_page();
    if (number == SYS_rt_sigaction && !result && installing.handler)
        crossing_set_handler(installing.signal, *(const uint64_t *)pointer_of(installing.handler));
    if (number == SYS_rt_sigreturn && result != -QEMU_RESTART) {
        signals_resume();
        thread_record(page, (BranchRecord){NOWHERE, NOWHERE});
    }
    if (number == SYS_execve || number == SYS_execveat) {
        pages_set_ending(page->image, false);
        shared->unfollowed--;
    }
}

static void begin_process(void)
{
    thread_begin_process();
    thread_page()->suspended = signals_suspended();
}

static const char *option_named(const char *prefix, int count, char **options)
{
    for (int i = 0; i < count; i++)
        if (g_str_has_prefix(options[i], prefix))
            return options[i] + strlen(prefix);
    return "";
}

/* A program that outlives footpath goes on unrecorded. */
int qemu_plugin_install(QemuPlugin plugin, const void *information G_GNUC_UNUSED, int count, char **options)
{
    if (!pages_open(option_named("memory=", count, options),
                    strtoull(option_named("secret=", count, options), NULL, 10)))
        return 0;
    shared->unfollowed--;
    regions_start();
    begin_process();
    pthread_atfork(NULL, NULL, begin_process);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, on_return);
    return 0;
}
