/* A source of branch records for a command that is about to be run. */
#pragma once

#include "model/machine/records.h"

typedef struct {
    char **command;
    const char *plugin; /* The path of the emulator's. */
    uint64_t period;    /* Branches between samples; 0 for the source's own choice. */
    uint32_t depth;     /* Of an emulated sample. */
    CodeModules *modules;
    RecordSink sink;
} RecordRequest;

typedef struct Recorder Recorder;

struct Recorder {
    char **command, **environment; /* What to run in place of the request's. It owns both. */
    RecordTotals totals;
    /* Gives the sink what has come. Call it every few milliseconds, unless there is a `reap`. */
    void (*drain)(Recorder *recorder);
    /* Gives it the rest. `killed` is the command's process if a signal has ended that, and otherwise 0. */
    void (*finish)(Recorder *recorder, uint32_t killed);
    void (*clear)(Recorder *recorder);

    /* Null, or for one that traces the command. It hears of the command's process before that calls exec. */
    void (*start)(Recorder *recorder, pid_t command);
    /* After each SIGCHLD, in place of waitpid. Returns true, with its status, once the command has ended. */
    bool (*reap)(Recorder *recorder, int *status);
};

void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)
