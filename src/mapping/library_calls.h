/* The functions of the C library that the runtime must hear of. */
#pragma once

#include "base/keywords.h"

/* footpath2_confine goes before these. */
static inline bool call_confines(const char *callee)
{
    return IS_ONE_OF(callee, "setuid", "seteuid", "setreuid", "setresuid", "setfsuid", "chroot", "unshare", "setns",
                     "capset", "cap_set_proc");
}

static inline bool call_execs(const char *callee)
{
    return IS_ONE_OF(callee, "execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "fexecve",
                     "execveat");
}

/* footpath2_set_ending brackets these. */
static inline bool call_ends(const char *callee)
{
    return call_execs(callee) || IS_ONE_OF(callee, "_exit", "_Exit", "quick_exit", "daemon");
}

/* footpath2_set_spawning brackets these. */
static inline bool call_spawns(const char *callee)
{
    return call_execs(callee) || IS_ONE_OF(callee, "posix_spawn", "posix_spawnp", "system", "popen");
}
