/* What a compiler's command line asks for. */
#pragma once

#include "mapping/settings.h"
#include "target/target.h"

typedef struct {
    GPtrArray *for_clang;  /* The arguments that are passed on. Neither this nor the next three owns its strings. */
    GPtrArray *for_plugin; /* Such as "include=GLOB". */
    GPtrArray *dropped;    /* GCC's flags. */
    GPtrArray *inputs;     /* And what is passed straight to the linker, which may be. */
    Settings settings;
    const char *save_temps; /* The last -save-temps as it was spelled, or null. It is not in `for_clang`. */
    const char *output;     /* Null if none is named, or it is standard output. */
    const Target *target;   /* Null unless one is named. */
    bool names_system;      /* It says where the target's headers and libraries are. */
    bool wants_help, wants_version, wants_runtime;
    bool has_inputs; /* Other than headers to precompile. */
    bool precompiles;
    bool is_unfinished; /* Its last option lacks a value, so nothing may be put after it. */
    bool reads_stream;  /* An input, such as a pipe, can be read only once. */
    bool only_preprocesses;
    bool moves_paths; /* The folder of the build is to be left out of what it makes. */
    bool makes_code;  /* It gets past the preprocessor and the parser. */
    bool links;
    bool links_statically;
    const char *drops_libc; /* A flag such as -nostdlib, or null. */
    bool names_libc;
    bool has_debug_info;
    bool has_full_lto;
    bool needs_early_code; /* A sanitizer or a fat object cannot wait for the linker to optimise. */
    bool links_partly;
    bool may_link_bitcode;
    bool is_feature_test; /* It comes from configure, CMake or Meson, and is not the user's code. */
    const char *compiler; /* Null unless the environment has chosen it. */
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

#define OWN_PREFIX "--footpath-"

/* It asks for nothing yet. */
Request request_new(void);

bool request_read_own_flag(Request *request, const char *flag, GError **error);
bool request_check_settings(const Request *request, GError **error);

/* Whether the file comes from configure, CMake or Meson, and is not the user's code. */
bool names_feature_test(const char *path);

/* Prints the shared runtime's path, for --footpath-print-runtime. */
bool request_print_runtime(const Request *request, GError **error);

/* Answers --footpath-version and --footpath-help. Returns whether it has. */
bool request_answer(const Request *request, const char *wrapper);
