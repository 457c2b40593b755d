/* The executables and shared libraries that branch records lie in, and which of them are the user's. */
#pragma once

#include "model/machine/code.h"

typedef struct {
    uint32_t number;
    const char *path;     /* As it was mapped. */
    const char *build_id; /* As it was recorded; empty if it was not. */
    bool is_kept;
    uint64_t records;  /* Of the branches that start in it. */
    MachineCode *code; /* Null until it is asked for, and if it cannot be had. */
    char *problem;     /* Why it cannot. */
    GHashTable *gaps;  /* By Routine, why it may have run unseen, as in "cannot be decoded". */
} CodeModule;

/* Gives the code that was mapped from `path` under that build id, or fails. */
typedef MachineCode *CodeReader(const char *path, const char *build_id, GError **error);

typedef struct {
    GPtrArray *all;         /* Of CodeModule, by number from 1. */
    GHashTable *by_version; /* The same, by path and version. */
    char *const *patterns;  /* Globs for those to keep. If null, all but the system's are, and `program` too. */
    const char *program;    /* Or null. */
    CodeReader *read;
    GPtrArray *unfollowed; /* For each file that ran unrecorded, its path and why. */
} CodeModules;

CodeModules *code_modules_new(CodeReader *read);
void code_modules_free(CodeModules *modules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeModules, code_modules_free)

/* Whether a module with this path would be kept. */
bool code_modules_keep(const CodeModules *modules, const char *path);

/* Once for each path and cause. */
void code_modules_note_unfollowed(CodeModules *modules, const char *path, const char *why);

/* Whether a module that is kept, and has run, has gaps. */
bool code_modules_have_gaps(const CodeModules *modules);

/* Its Routines that have gaps, in order. */
GPtrArray *code_module_gaps(const CodeModule *module);

/* Adds it if it is new. `stamp` tells apart the files that have had one path, where build ids do not. */
CodeModule *code_modules_find(CodeModules *modules, const char *path, const char *build_id, uint64_t stamp);

static inline CodeModule *code_module_numbered(const CodeModules *modules, uint32_t number)
{
    return modules->all->pdata[number - 1];
}

/* Reads it the first time. Null if it is not kept, or has a problem. */
const MachineCode *code_of_module(const CodeModules *modules, CodeModule *module);

/* Stops keeping a system program, such as a shell or make, that has only started the user's. */
void code_modules_drop_launcher(const CodeModules *modules);

/* The CodeModules that have records, those with the most first. The array does not own them. */
GPtrArray *modules_that_ran(const CodeModules *modules);
