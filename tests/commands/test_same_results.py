"""Code in which a probe may not stand just anywhere computes what it does without probes, in every mode."""

import pytest
from conftest import CLANG

SOURCE = r"""
#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static

APART int two_outputs(unsigned a, unsigned b) {
again:
    b += 3;
    __asm__ goto("incl %1; shrl %0; jnz %l[again]; testl $1, %1; jz %l[even]"
                 : "+r"(a), "+r"(b) : : "cc" : again, even);
    return (int)b;
even:
    return -(int)b;
}
APART int output_in_entry(int a) {
    __asm__ goto("addl $5, %0; jmp %l[out]" : "+r"(a) : : "cc" : out);
    return 0;
out:
    return a;
}
APART int flag_output(int a, int b) {
    _Bool less;
    __asm__("cmpl %2, %1" : "=@ccl"(less) : "r"(a), "r"(b));
    return less ? 1 : 2;
}
APART long named_register(long a) {
    register long held __asm__("r10") = a;
    if (a > 3)
        held += 2;
    __asm__("addq %%r10, %0" : "+r"(a) : "r"(held));
    return a;
}
static inline int step(int n) { return n > 2 ? n + 1 : n; }
APART int labels_across_statements(int n) {
    __asm__ volatile("1: nop\n.pushsection .data\nplace%=: .quad 2f\n.popsection" ::: "memory");
    n = step(n);
    long distance;
    __asm__ volatile("2: leaq 2b(%%rip), %0; leaq 1b(%%rip), %%rcx; subq %%rcx, %0" : "=r"(distance) : : "rcx");
    return n + (distance > 0);
}
APART int label_offsets(int n) {
    static const int offsets[] = {&&zero - &&zero, &&one - &&zero, &&two - &&zero};
    int sum = 0;
next:
    goto *(&&zero + offsets[n]);
two:
    sum += 10;
one:
    sum++, n--;
    goto next;
zero:
    return sum;
}
APART int variable_arrays(int n) {
    int sum = 0;
    for (int i = 1; i < n; i++) {
        char row[i * 100];
        row[i] = (char)i;
        if (i & 1)
            continue;
        sum += row[i];
    }
    return sum;
}
APART double many_reals(int n, ...) {
    va_list rest;
    va_start(rest, n);
    double sum = 0;
    while (n--)
        sum += va_arg(rest, double);
    va_end(rest);
    return sum;
}
__attribute__((ms_abi)) APART double windows(int a, double b, int c, double d) { return a > c ? b : d; }
__attribute__((preserve_all)) APART void keeps_all(int *n) { *n += *n > 0 ? 1 : 2; }
APART long double on_x87(long double a, int n) { return n ? a * 3 : a; }
APART int caller(void) { return __builtin_return_address(0) != 0 && __builtin_frame_address(0) != 0; }
APART int tail(int n, int sum) {
    if (!n)
        return sum;
    __attribute__((musttail)) return tail(n - 1, sum + 1);
}

int main(void) {
    errno = 42;
    feclearexcept(FE_ALL_EXCEPT);
    int kept = 1;
    keeps_all(&kept);
    printf("%d %d\n", errno, fetestexcept(FE_ALL_EXCEPT));
    printf("%d %d %d %d %ld\n", two_outputs(40, 0), two_outputs(9, 1), output_in_entry(1), flag_output(1, 2),
           named_register(5));
    printf("%d %d %d %d\n", labels_across_statements(3), label_offsets(2), variable_arrays(9), kept);
    printf("%g %g %Lg %d %d\n", many_reals(3, 1., 2., 4.), windows(1, 2, 3, 4), on_x87(2, 1), caller(), tail(9999, 0));
}
"""


@pytest.mark.parametrize("mode", ["paths", "edges", "trace", "memory"])
def test_the_program_prints_what_it_does_without_probes(here, mode, level):
    here.build(SOURCE, level, "-lm", f"--footpath-mode={mode}")
    here.run(CLANG, "-O2", "-w", "main.c", "-lm", "-o", "plain")
    assert here.run("./prog").stdout == here.run("./plain").stdout
