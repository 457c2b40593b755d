/*
 * A test before it has been run: its code, and the values that it is to assert, which are not known yet. It is text,
 * since verdicts store it. Each line is a DraftKind, and then that kind's fields with tabs between.
 *
 * Like the solver, the code that writes tests frees little: its process is about to end.
 */
#pragma once

#include "solve/machine/code.h"

typedef enum {
    DRAFT_DECLARATION = 'D',
    DRAFT_STATEMENT = 'S',
    DRAFT_RESULT = 'R', /* A type, a name, and the call that gives it its value. */
    DRAFT_THROW = 'T',  /* A call that throws. */
    /* These three have an ObservedKind, a condition under which the value can be read, the value, and enumerators. */
    DRAFT_BASELINE = 'B',
    DRAFT_ASSERTION = 'A',
    DRAFT_CHANGE = 'C',  /* It is asserted if it differs from the baseline. */
    DRAFT_RELEASE = 'F', /* A statement that may free what the test would leak. At most one is kept. */
    DRAFT_FAKE = 'K',    /* The name and the pointer type of a function that the test supplies. */
    DRAFT_UNFAIR = 'Z',  /* It may break a precondition, so a crash says nothing of the code. */
} DraftKind;

typedef enum {
    OBSERVED_SIGNED = 'i',
    OBSERVED_UNSIGNED = 'u',
    OBSERVED_BOOL = 'b',
    OBSERVED_TRUTH = 'y', /* It is asserted only if it holds. */
    OBSERVED_DOUBLE = 'd',
    OBSERVED_FLOAT = 'f',
    OBSERVED_POINTER = 'p',
    OBSERVED_TEXT = 's',
    OBSERVED_BYTES = 'B', /* Text that is no char *. */
} ObservedKind;

typedef struct {
    const Code *code;
    GString *declarations, *rest;
    GHashTable *names;
} Draft;

Draft draft_new(const Code *code);
void draft_add(Draft *draft, DraftKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
char *draft_text(const Draft *draft);

/* An identifier like `wish` that neither the test nor its source has. */
const char *draft_name(Draft *draft, const char *wish);

/* `types` are those of the unit that the type is from. */
typedef struct {
    const Declarations *types;
    const Type *type;
    const char *expression;
} Observable;

/* Adds a line for each number, pointer and string in a value and not far behind it, but at most `most`. */
void draft_observe(Draft *draft, DraftKind kind, Observable value, guint most);
