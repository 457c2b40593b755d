#include "capture/traps/interruptions.h"

#include "capture/traps/action.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static bool may_move_more(const SystemCall *call)
{
    const long number = call->number;
    return number == SYS_write || number == SYS_writev || number == SYS_sendto || number == SYS_sendmsg ||
           (number == SYS_recvfrom && (call->arguments[3] & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL);
}

/* Those bytes of the first buffer that the call has not finished; empty if it has finished all. */
static struct iovec next_buffer(const TracedTask *task, const SystemCall *call)
{
    struct msghdr message = {.msg_iov = (struct iovec *)call->arguments[1], .msg_iovlen = call->arguments[2]};
    struct iovec buffer = {(void *)call->arguments[1], call->arguments[2]};
    size_t done = (size_t)call->result;
    if (call->number == SYS_sendmsg && !space_read(task->space, call->arguments[1], &message, sizeof message))
        return (struct iovec){0};
    for (size_t i = 0; (call->number == SYS_writev || call->number == SYS_sendmsg) && i < message.msg_iovlen; i++) {
        if (!space_read(task->space, (uintptr_t)(message.msg_iov + i), &buffer, sizeof buffer))
            return (struct iovec){0};
        if (done < buffer.iov_len || i + 1 == message.msg_iovlen)
            break;
        done -= buffer.iov_len;
    }
    return done < buffer.iov_len ? (struct iovec){(char *)buffer.iov_base + done, buffer.iov_len - done}
                                 : (struct iovec){0};
}

/* The call that does what is left, or its next part. Its number is negative if nothing is. */
static SystemCall rest_of(const TracedTask *task, const SystemCall *call)
{
    if (call->result == -EINTR && call->number != SYS_close && call->number != SYS_connect)
        return *call;
    const struct iovec buffer = call->result > 0 && may_move_more(call) ? next_buffer(task, call) : (struct iovec){0};
    const bool is_message = call->number == SYS_sendmsg;
    const long number = is_message ? SYS_sendto : call->number == SYS_writev ? SYS_write : call->number;
    return (SystemCall){
        buffer.iov_len ? number : -1,
        0,
        {call->arguments[0], (uintptr_t)buffer.iov_base, buffer.iov_len, call->arguments[is_message ? 2 : 3]}};
}

/* Otherwise each of them would start a timeout afresh. Two calls bring a mask of their own. */
static void block_ignored(TracedTask *task, SystemCall *rest, uint64_t ignored)
{
    uint64_t mask = 0;
    if ((rest->number == SYS_epoll_pwait || rest->number == SYS_epoll_pwait2) && rest->arguments[4] &&
        space_read(task->space, rest->arguments[4], &mask, sizeof mask)) {
        rest->arguments[4] = tracee_put_on_stack(&task->tracee, &(uint64_t){mask | ignored}, sizeof mask);
    } else if (!ptrace(PTRACE_GETSIGMASK, task->tracee.id, sizeof mask, &task->call.mask)) {
        task->call.has_mask = true;
        ptrace(PTRACE_SETSIGMASK, task->tracee.id, sizeof mask, &(uint64_t){task->call.mask | ignored});
    }
}

bool interruption_resume(TracedTask *task, int signal)
{
    const SystemCall call = tracee_last_call(&task->tracee);
    /* A write raises these two itself. */
    SystemCall rest =
        call.number < 0 || signal == SIGPIPE || signal == SIGXFSZ ? (SystemCall){.number = -1} : rest_of(task, &call);
    const uint64_t ignored = rest.number < 0 ? 0 : action_ignored_signals(task);
    if (!(ignored & SIGNAL_BIT(signal)))
        return false;
    task->call = (ResumedCall){CALL_REWOUND, .first = call};
    block_ignored(task, &rest, ignored);
    tracee_call_again(&task->tracee, &rest);
    return true;
}

static void end(TracedTask *task, bool is_made)
{
    tracee_end_call(&task->tracee, &task->call.first, is_made);
    if (task->call.has_mask)
        ptrace(PTRACE_SETSIGMASK, task->tracee.id, sizeof task->call.mask, &task->call.mask);
    task->call.stage = CALL_NOT_RESUMED;
}

void interruption_take_call_stop(TracedTask *task)
{
    if (task->call.stage == CALL_REWOUND) {
        task->call.stage = CALL_ENTERED;
        return;
    }
    const SystemCall made = tracee_last_call(&task->tracee);
    SystemCall *first = &task->call.first;
    const bool goes_on = first->result > 0 && made.result == (long)made.arguments[2];
    first->result = first->result > 0 ? first->result + MAX(made.result, 0) : made.result;
    const SystemCall rest = goes_on ? rest_of(task, first) : (SystemCall){.number = -1};
    if (rest.number < 0) {
        end(task, true);
        return;
    }
    task->call.stage = CALL_REWOUND;
    tracee_call_again(&task->tracee, &rest);
}

void interruption_cancel(TracedTask *task)
{
    if (task->call.stage == CALL_REWOUND)
        end(task, false);
}
