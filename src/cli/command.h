/* What every command of `footpath` is, and shares. */
#pragma once

#include "render/text/console.h"

enum { EXIT_DONE = 0, EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2 };

typedef struct {
    char **command_line; /* As main was given it. */
    char **operands;     /* Null-terminated. */
    guint operand_count;
    bool json;
    Console console; /* Standard output. */
    int status;      /* The exit status, if the command does not fail. */
    unsigned needs;  /* The command's, unless its options change that. */
} Invocation;

typedef struct {
    const char *name;
    const char *operands; /* As the usage line has them. */
    const char *summary;
    const char *details; /* Ends with examples. */
    guint fewest_operands, most_operands;
    unsigned needs;     /* The DataFlags without which its data is refused. */
    bool takes_command; /* Its options end at the first operand. */
    const GOptionEntry *options;
    const GOptionEntry *shared_options[7]; /* Lists that other commands have too. */
    bool (*run)(Invocation *invocation, GError **error);
} Command;

/* In the order of --help, and then null. */
extern const Command *const commands[];

/* All of a command's GOptionEntries, with an empty one after them. --json sets `json`. */
GArray *command_options(const Command *command, gboolean *json);

/* Or null. */
const Command *command_named(const char *name);

/* `command_line` is as main has it, with the command's name second. Returns the exit status. */
int command_invoke(const Command *command, char **command_line);

#define FIRST_STEPS "  make CC=footpath-cc CXX=footpath-c++\n  ./program\n  footpath report\n"

/* Writes "footpath: " and the message to standard error. Further lines are indented. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says "BEFORE3 NOUNsAFTER", unless the count is 0. */
void say_count(uint64_t count, const char *before, const char *noun, const char *after);

/* Every message since the last call. The caller owns the array. */
GPtrArray *take_said(void);

/* Says so, and sets the exit status unless bad input has. */
void check_failed(Invocation *invocation, const char *message);

/* With colour only on a terminal, and only if NO_COLOR is not set. */
Console console_for(FILE *stream);

/* Shows what is going on, on a terminal, once it has taken a while. `say` and progress_end take the line away. */
void progress_begin(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_end(void);
