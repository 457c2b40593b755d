"""Programs that switch stacks, by themselves or through the C library."""

import os
import signal

import pytest

SWITCH = """.text
.globl switch_stack
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
.section .note.GNU-stack
"""

FIBRES = """#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>
enum { STACK = 16 << 10 };
#ifdef BY_HAND
void switch_stack(void **from, void *to);
typedef struct { void *own, *home; } Fibre;
#define START(fibre, stack) ((void **)(stack + STACK))[-2] = body, (fibre)->own = stack + STACK - 64
#define RESUME(fibre) switch_stack(&(fibre)->home, (fibre)->own)
#define YIELD(fibre) switch_stack(&(fibre)->own, (fibre)->home)
#else
typedef struct { ucontext_t own, home; } Fibre;
#define START(fibre, stack) \\
  getcontext(&(fibre)->own), (fibre)->own.uc_stack = (stack_t){stack, 0, STACK}, makecontext(&(fibre)->own, body, 0)
#define RESUME(fibre) swapcontext(&(fibre)->home, &(fibre)->own)
#define YIELD(fibre) swapcontext(&(fibre)->own, &(fibre)->home)
#endif
static Fibre *volatile starting;
static volatile int sink;
__attribute__((noinline)) static void yield(Fibre *self) { YIELD(self); }
__attribute__((noinline)) static void resume(Fibre *fibre) { RESUME(fibre); }
static void body(void);
static void start(Fibre *fibre, char *stack) { START(fibre, stack); starting = fibre; resume(fibre); }
"""


@pytest.fixture(params=["by hand", "ucontext"])
def flags(request, here, level):
    return [level, "-pthread", *(["-DBY_HAND", here.write("switch.s", SWITCH)] if request.param == "by hand" else [])]


@pytest.mark.parametrize("stacks", ["char *stacks = malloc(300 * STACK)", "_Alignas(16) char stacks[300 * STACK]"])
def test_many_fibres_that_recur_and_jump_are_exact(here, flags, stacks):
    here.profile(FIBRES + f"""
        __attribute__((noinline)) static void leave(jmp_buf back) {{
          _longjmp(back, 1); //=2700
        }}
        __attribute__((noinline)) static void walk(Fibre *self, int depth, jmp_buf back) {{
          yield(self); //=8400
          if (!depth) //=8100
            leave(back);
          walk(self, depth - 1, back); //=5400
          sink++; //=0
        }}
        static void body(void) {{
          Fibre *self = starting; //=300
          jmp_buf back;
          _setjmp(back);
          walk(self, 2, back); //=3000
        }}
        int main(void) {{
          static Fibre fibres[300];
          {stacks};
          for (int i = 0; i < 300; i++)
            start(&fibres[i], stacks + i * STACK);
          for (int turn = 0; turn < 27 * 300; turn++)
            resume(&fibres[turn * 7 % 300]); //=8100
        }}""", *flags)
    here.assert_marked_counts()


def test_fibres_that_move_between_threads_lose_no_count(here, flags):
    here.profile(FIBRES + """
        static Fibre fibres[4];
        static _Atomic int busy[4], turns[4];
        static void body(void) {
          for (Fibre *self = starting;;) {
            yield(self); //=40004
            for (int i = 0; i < 50; i++)
              sink = i; //=2000000
          }
        }
        static void *work(void *unused) {
          for (int i = 0; turns[0] + turns[1] + turns[2] + turns[3] < 40000; i = (i + 1) % 4) {
            if (busy[i]++ == 0 && turns[i] < 10000)
              turns[i]++, resume(&fibres[i]);
            busy[i]--;
          }
          return unused;
        }
        int main(void) {
          pthread_t threads[3];
          for (int i = 0; i < 4; i++) start(&fibres[i], malloc(STACK));
          for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, 0);
          for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
        }""", *flags)
    here.assert_marked_counts()


def test_fibres_that_never_finish_leave_the_folder_level(here, flags):
    here.profile(FIBRES + """
        static void body(void) {
          yield(starting); //=100000
          sink++; //=0
        }
        int main(void) {
          static Fibre fibre;
          char *stacks = malloc(8 * STACK);
          for (int i = 0; i < 100000; i++) start(&fibre, stacks + i % 8 * STACK);
        }""", *flags)
    here.assert_marked_counts()
    assert sum(os.stat(slot).st_blocks for slot in (here.data / "slots").iterdir()) // 2 < 256


def test_a_fibre_goes_on_in_both_processes_after_a_fork(here, flags):
    here.profile(FIBRES + """
        static void body(void) {
          Fibre *self = starting; //=1
          yield(self); //=1
          sink++; //=2
          yield(self); //=2
        }
        int wait(int *);
        int main(void) {
          static Fibre fibre;
          start(&fibre, malloc(STACK));
          fork();
          resume(&fibre); //=2
          wait(0);
        }""", *flags)
    here.assert_marked_counts()


def test_a_fault_in_a_fibre_shows_that_stack_first_and_the_others_apart(here, flags):
    here.profile(FIBRES + """
        static void body(void) {
          Fibre *self = starting;
          yield(self);
          sink = *(volatile int *)(long)sink;
        }
        int main(void) {
          static Fibre fibres[3];
          for (int i = 0; i < 3; i++) start(&fibres[i], malloc(STACK));
          resume(&fibres[1]);
        }""", *flags, status=-signal.SIGSEGV)
    stacks = [[frame["function"] for frame in thread["frames"]] for thread in here.json("where")["threads"]]
    assert stacks == [["body"], ["resume", "main"], ["yield", "body"], ["yield", "body"]]


def test_calls_that_code_without_probes_jumps_out_of_for_ever_leave_the_folder_level(here, level):
    here.write("guard.c", """#include <setjmp.h>
        static jmp_buf back;
        void fail(void) { _longjmp(back, 1); }
        void guard(void (*work)(void)) { if (!_setjmp(back)) work(); }""")
    here.run("gcc", "-c", "guard.c")
    here.profile("""void fail(void), guard(void (*)(void)), exit(int);
        static volatile int sink;
        static void work(void) {
          fail(); //=200000
          sink++; //=0
        }
        int main(void) {
          for (int i = 0; i < 200000; i++)
            guard(work); //=200000
          exit(0); //=1
        }""", level, "guard.o")
    here.assert_marked_counts()
    assert sum(os.stat(slot).st_blocks for slot in (here.data / "slots").iterdir()) // 2 < 256


def test_threads_that_each_leave_a_fibre_leave_the_folder_level(here, flags):
    here.profile(FIBRES + """
        static void body(void) {
          yield(starting); //=4000
        }
        static void *work(void *stack) { Fibre fibre; start(&fibre, stack); return 0; }
        int main(void) {
          pthread_t thread;
          char *stack = malloc(STACK);
          for (int i = 0; i < 4000; i++) pthread_create(&thread, 0, work, stack), pthread_join(thread, 0);
        }""", *flags)
    here.assert_marked_counts()
    assert sum(os.stat(slot).st_blocks for slot in (here.data / "slots").iterdir()) // 2 < 512


def test_coroutines_that_copy_one_stack_in_and_out_run_and_are_warned_of(here):
    here.build(FIBRES + """#include <string.h>
        enum { MANY = 4000 };
        static char shared[STACK], saved[MANY][STACK];
        static void body(void) { for (Fibre *self = starting;;) yield(self); }
        int main(void) {
          static Fibre fibres[MANY];
          for (int i = 0; i < 2 * MANY; i++) {
            memcpy(shared, saved[i % MANY], STACK);
            i < MANY ? start(&fibres[i], shared) : resume(&fibres[i % MANY]);
            memcpy(saved[i % MANY], shared, STACK);
          }
        }""")
    here.run("./prog")
    assert "switched stacks" in here.footpath("report").stderr
