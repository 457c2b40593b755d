/* The words, numbers and colours that all text for people shares. */
#pragma once

#include "model/project.h"

#include <stdio.h>

/* Escape sequences, or empty strings where there is to be no colour. */
typedef struct {
    FILE *stream;
    const char *strong, *faint, *good, *bad, *accent, *plain;
} Page;

Page page_on(FILE *stream, bool colour);

/* For what outcome_text gives. */
const char *outcome_colour(const Page *page, const char *outcome);

/* 0 if the whole is. */
double percent_of(uint64_t part, uint64_t whole);

/* Each of these returns a string for g_free. */

/* Valid UTF-8 with no control characters, so that users' text cannot drive a terminal. Tabs become spaces. */
char *printable(const char *text);

/* The same, cut to `width` characters. */
char *printable_within(const char *text, unsigned width);

/* With its parameters, unless they make it long. */
char *function_title(const Function *function);
char *name_title(const char *name);

/* The same, and which variant it is if there are several. */
char *subject_title(const Subject *subject);

/* What the page's links know a function by. */
char *subject_link(const Subject *subject);

/* 1,234,567 */
char *grouped(uint64_t number);

/* The same, after a ~ if it is an estimate. */
char *count_text(const CountedPath *counted);

/* "1.25 ms" for time, and otherwise a number of events. */
char *amount_text(long double amount, Metric metric);

/* As `grouped`, or "about 1.2e21" if it is long. */
char *grouped_big(const mpz_t number);

/* "1 path", "2,000 paths" */
char *counted(uint64_t number, const char *noun);

char *local_time(uint64_t ns);

/* "SIGSEGV" */
char *signal_name(uint32_t number);

/* "died of SIGSEGV", or "exited with status 3" */
char *ending_text(bool is_by_signal, uint32_t status);

/* The first digits of an id, as --run takes it. */
char *short_id(uint64_t id);

/* "src/lexer.c:88" */
char *place_text(Position at);

/* "line 91", or a place_text if #line or #include has put that part of the function in another file. */
char *line_text(const Function *function, Position at);

/* "  in actions.y" for such a part, and otherwise nothing. It follows a row that starts with the line's number. */
char *other_file_text(const Function *function, Position at);

/* "the loop at line 91" */
char *step_text(const Function *function, const Step *step);

/* "one turn of the loop at line 91" */
char *path_summary(const Path *path);

/* "true", or "3 (OP_LOAD)" */
char *outcome_text(const Outcome *outcome);

/* A line for each decision, after `indent` spaces. Past `most` lines, those in the middle are left out. */
void print_decisions(const Page *page, const Path *path, int indent, guint most);

/* Says how many of `count` things were not shown, if any, and which option shows them. */
void print_rest(const Page *page, guint count, guint shown, const char *option);

/* The command that marks a path on its source. */
void print_how_to_show(const Page *page, const Project *project, const Subject *subject, const Path *path);
