/* Which notes a function's statements and conditions get. The rules are those of src/clang/notes.cpp. */
#pragma once

#include "gcc/shim/locations.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Numbers a Mark; 0 where there is to be none. Ask in the order of the source. */
typedef uint32_t NoteId;

typedef struct {
    NoteId first, second;
} NotePair;

typedef struct {
    GccLocation first, last;
    const char *text; /* For where the source's own cannot be had; or null. */
    /* GCC puts both operands' calls of conversion operators at the end of an && or ||. */
    enum { RANGE_EXACT, RANGE_ENDS_THERE, RANGE_OF_NEXT_OPERAND } meaning;
} GccRange;

bool notes_want(GccLocation function);
bool notes_are_users(GccLocation token);
bool notes_have_text(GccLocation token);

/* Whether `place` is on a line of the function with this name. It errs towards yes. */
bool notes_function_has_line(GccLocation name, GccLocation place);

/* Whether the token is one of these words, which have spaces between them, or its text cannot be had. */
bool notes_start_with(GccLocation token, const char *words);

/* Whether __LINE__ or its like has made the token. */
bool notes_is_built_in(GccLocation token);

/* Starts a function, whose `symbol` is null if it is its own. */
NoteId note_function(GccLocation name, GccLocation end, uint64_t hash, const char *symbol, bool only_initialises);
NoteId note_return(void);
NoteId note_catch(GccLocation at);

/* Statements at one place count once within a block. */
size_t notes_open_block(void);
void notes_close_block(size_t block);

/* GCC also tells of the start of what is in the head of a `for` or an `if`. */
bool notes_is_in_head(GccLocation start);
NotePair note_statement(GccLocation location, bool has_code);
/* These two are for the list of a constructor, between its name and its body. */
bool notes_initialises_member(const char *name);
NoteId note_member_initialiser(const char *name);
/* Of a global or a member, where it is declared. */
NoteId note_initialiser(GccLocation location);

/* These two are for the loop whose keyword is at `location`. */
NotePair note_loop_body(GccLocation location, bool is_tested, bool repeats);
NoteId note_increment(GccLocation location);

NoteId note_label(GccLocation location, const char *name);
/* `value` is null for the default. */
NoteId note_case(GccLocation location, const char *value);

/* `token` is the keyword or the operator that it belongs to. */
NoteId note_condition(GccRange condition, GccLocation token);
NoteId note_switch(GccLocation location);

/* That of the `if` or the loop whose keyword is at `location`, which gives it. */
NoteId note_condition_of(GccLocation location, GccRange otherwise);

/* For the next `name ?` in the statement that starts at `start`. */
bool notes_has_choice_on(GccLocation start, const char *name);
NoteId note_choice_on(GccLocation start, const char *name);

/* These are as in source/folded.h. */
typedef struct {
    GccLocation token; /* Any that is in it; or 0. */
    const char *name;  /* Likewise. */
    bool is_constant;
} FoldedArm;

bool notes_arms_are_swapped(GccRange condition, const FoldedArm arms[2]);

typedef struct {
    NoteId note;
    bool if_less, if_equal;
} FoldedNote;

FoldedNote note_folded_choice(GccLocation question, GccLocation last, const char *const names[2], bool is_absolute);

typedef enum { WRITTEN_OTHER, WRITTEN_AND, WRITTEN_OR, WRITTEN_QUESTION, WRITTEN_UNKNOWN } WrittenOperator;

/* What follows an operand in the source. WRITTEN_OTHER if the compiler has made it up, or a system macro has it. */
WrittenOperator notes_operator_after(GccRange operand);

/* The same for the same token. */
const void *notes_key_of_operator_after(GccRange operand);

/*
 * As note_condition, for an operand that lies before its operator or after it. If `was_inverted`, GCC has dropped any
 * `!` that it began with.
 */
NoteId note_operand(GccRange operand, int towards_operator, bool was_inverted);

/* As in Operand. */
void note_place_operand(NoteId note, uint32_t expression, uint32_t number, uint32_t if_true, uint32_t if_false);

/* The same as hook_outline_node and hook_outline_end. */
uint32_t note_outline_node(NoteId note);
void note_outline_end(const char *name, const char *short_name, bool is_template);

#ifdef __cplusplus
}
#endif
