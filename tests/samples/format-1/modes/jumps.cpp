// The program of the folders called jumps-*. It dies, so that its last chunk stays.
#include <csignal>
#include <cstdlib>
#include <ucontext.h>

static ucontext_t home, away;
static volatile int sink;

struct Guard {
    ~Guard() { sink = sink + 1; }
};

static void refuse(int n)
{
    Guard guard;
    if (n % 3 == 2)
        throw n;
}

static void handle(int number)
{
    sink = number > 5 ? 1 : 2;
}

static void wander()
{
    for (int i = 0; i < 2; i++)
        swapcontext(&away, &home);
}

int main(int argc, char **)
{
    static char stack[65536];
    signal(SIGUSR1, handle);
    getcontext(&away);
    away.uc_stack = {stack, 0, sizeof stack};
    makecontext(&away, wander, 0);
    for (int i = 0; i < 6; i++) {
        try {
            refuse(i);
        } catch (int) {
            raise(SIGUSR1);
            swapcontext(&home, &away);
        }
    }
    int odd = 0;
    for (int i = 0; i < 50 * argc; i++)
        if (stack[i] + i & 1)
            odd++;
    sink = odd;
    abort();
}
