/* The traced processes and threads of a data folder. */
#pragma once

#include "format/trace/trace_stream.h"
#include "model/profile/profile.h"
#include "model/trace/events.h"
#include "model/trace/manifest.h"

typedef struct {
    char *path;
    ManifestHeader header;
    char *command;
    Fate fate;
    ProcessManifest manifest;
    guint entry_count;
} TracedProcess;

typedef struct {
    TracedThread info;
    TraceHeader header;
    TracedProcess *process;
    TraceStream *stream;
} ThreadFiles;

typedef struct {
    char *folder;
    Profile *profile;      /* Not owned. It has the maps, and gets the problems. */
    GHashTable *seen;      /* Ids of files. */
    GHashTable *processes; /* By the id of their manifest. */
    GHashTable *by_stream;
    GPtrArray *threads; /* Of ThreadFiles, by number. */
    uint64_t bytes;     /* Of its files, when they were first seen. */
} TraceFolder;

TraceFolder *trace_folder_open(const char *folder, Profile *profile);
void trace_folder_free(TraceFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFolder, trace_folder_free)

/* Whether it logs reads and writes, and not paths. */
bool process_logs_memory(const TracedProcess *process);

/* Takes in the files that have appeared since. */
void trace_folder_refresh(TraceFolder *folder);

/* Reads what the process has added to its manifest, and finds out whether it is still running. */
void trace_folder_refresh_process(TraceFolder *folder, TracedProcess *process);
