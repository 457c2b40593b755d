/* Sentences about what lacks a test, and about what has changed. Each string is for g_free. */
#pragma once

#include "analysis/coverage/baseline.h"

/* "line 12", or "lines 12-15" */
char *range_text(LineRange range);

/* Puts a user's text in a sentence. */
typedef char *Quoter(const char *text);
Quoter in_backquotes;

/* "`b` is not shown to matter: test `a` true, `b` false" */
char *unshown_text(const ConditionCount *condition, Quoter *quote);

typedef struct {
    Position at;
    char *text;
    const Decision *decision; /* What it is about, in remarks_on. */
    bool is_of_mcdc;
} Remark;

/*
 * An array of Remark about a file's untaken outcomes and unshown conditions, in order. It says nothing of lines that
 * never ran, nor of conditions that were never reached and that another remark explains.
 */
GArray *remarks_on(const FileCounts *file, Quoter *quote);

/* The same about what is lost, or gained. Neighbouring lines are one, and speak for their outcomes. */
GArray *remarks_on_changes(const Baseline *baseline, bool is_lost, Quoter *quote);

/* "1 function, 4 lines and 2 outcomes", or "nothing". */
char *changes_text(const GArray *changes);
