/* Runs a command whose traced threads keep in step with a Checker, and stops the first that violates its protocol. */
#pragma once

#include "analysis/protocol/checker.h"
#include "cli/input/traces.h"

typedef struct {
    Traces *traces; /* Of the folder that the command will fill, and begun with the checker's sink. */
    Checker *checker;
    void *context;

    /* The profile has gained units, and the checker has had none of their events. */
    void (*on_new_code)(void *context);

    /* The process has stopped, and stays so until someone sends it SIGCONT or kills it. */
    void (*on_stop)(void *context, uint32_t pid, CheckProgress news);
} Watch;

/*
 * As child_run. Afterwards the traces know of all the command's files, and are ready for traces_finish.
 * Fails, without running it, if there can be no socket.
 */
bool watch_command(const Watch *watch, char **command, bool output_to_stderr, Run *run, GError **error);
