/* Runs the user's command as a shell would. */
#pragma once

#include "model/profile/profile.h"

/* --keep-arguments. */
extern const GOptionEntry argument_options[];

/* -o DATA, and whether it is given. */
extern const GOptionEntry folder_options[];
bool child_has_folder(void);

/* The absolute path of its data folder, for g_free: that option's, or else what the environment says. */
char *child_choose_folder(void);

/* A new run, which starts now. Its command has no arguments, unless they are to be kept. */
Run *child_describe(char **command, const char *label);

/* Makes all that it starts add to that folder, as a part of that run, even with its environment cleared. */
void child_set_environment(const char *folder, const Run *run);

/* Work to do while it runs. child_run takes null for none. */
typedef struct {
    int descriptor;
    void *context;
    void (*on_ready)(void *context);  /* The descriptor can be read. */
    void (*on_signal)(void *context); /* A signal that would end us has gone to the child. */
    /* Null, or as a Recorder has them. */
    void (*on_start)(void *context, pid_t child);
    bool (*reap)(void *context, int *status);
} ChildMonitor;

/* Waits for it, passing on the signals that would end us, and sets the run's process and ending. */
void child_run(char **command, bool output_to_stderr, const ChildMonitor *monitor, Run *run);

/* The same, in an environment other than ours. */
void child_run_in(char **environment, char **command, bool output_to_stderr, const ChildMonitor *monitor, Run *run);

/* Ends this process by the signal that ended the child, with no core file. */
void child_share_fate(uint32_t number);
