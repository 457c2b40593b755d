/* Solves each function in a process of its own, so that one which runs out of time or memory loses only what is left.
 */
#pragma once

#include "solve/task.h"

typedef struct Workers Workers;

/* Called for each task when it is over. Every path of it then has a result. */
typedef void TaskDone(const SolverTask *task, bool was_interrupted, void *context);

/* From here on, SIGINT and SIGTERM end the tasks and not the program. */
Workers *workers_new(unsigned jobs, unsigned megabytes, const Limits *limits, TaskDone *done, void *context);

/* Waits for a free worker first. The task's code may be freed on return; the rest must stay. False once interrupted. */
bool workers_start(Workers *workers, SolverTask task);

/* Waits for all of them. Returns the signal that interrupted them, or 0. */
int workers_finish(Workers *workers);
