/* The seccomp filters that the program has installed. The runtime makes no system call that one of them would refuse.
 */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether the calling thread may make this call. It needs no lock. */
bool filters_allow(long number, const long arguments[6]);

/* The rest need the runtime's lock. A thread that has been noted is not bound by filters that others add for
 * themselves. */
void filters_note_thread(void);

typedef struct Filter Filter;

/* A null program stands for the strict mode. */
size_t filter_bytes(const struct sock_fprog *program);

/* Copies it to so many zeroed bytes, which are never freed. It binds no call yet. Returns null if `memory` is. */
Filter *filters_prepare(void *memory, const struct sock_fprog *program, bool binds_all_threads);

/* Whether that one alone would allow the call. A null filter allows none. */
bool filter_allows(const Filter *filter, long number, const long arguments[6]);

/*
 * These two come around the kernel's installing it, and without the lock, since releasing that may then be forbidden.
 * In place of a null filter, all calls are refused.
 */
void filters_enforce(Filter *filter);
void filters_withdraw(Filter *filter);
