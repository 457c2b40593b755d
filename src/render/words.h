/* The words and numbers that all output for people shares. */
#pragma once

#include "model/project/project.h"

#include <stdio.h>

/* 0 if the whole is. */
double percent_of(uint64_t part, uint64_t whole);
double fraction_of(uint64_t part, uint64_t whole);

/* Each of these returns a string for g_free. */

/* Valid UTF-8 with no control characters, so that users' text cannot drive a terminal. Tabs become spaces. */
char *printable(const char *text);

/* The same, cut to `width` characters. */
char *printable_within(const char *text, unsigned width);

/* With its parameters, unless they make it long. */
char *function_title(const Function *function);
char *name_title(const char *name);

/* The same, and which variant it is if there are several. */
char *profiled_title(const FunctionProfile *profiled);

/* What the page's links know a function by. */
char *profiled_link(const FunctionProfile *profiled);

/* 1,234,567 */
char *grouped(uint64_t number);

/* The same, after a ~ if it is an estimate. */
char *count_text(const CountedPath *counted);

/* "1.25 ms" for time, and otherwise a number of events. */
char *amount_text(long double amount, Metric metric);

/* "Sampled 1.2 s in 300 samples: 40% in library code.", and more parts that it has. */
char *sampling_text(const Sampling *sampling, Metric metric);

/* As `grouped`, or "about 1.2e21" if it is long. */
char *grouped_big(const mpz_t number);

/* As `grouped`; or "ran", if that is all that is known. */
char *count_or_ran(uint64_t count, bool lacks_counts);

/* "3 calls", or likewise "ran". */
char *calls_text_of(const FunctionProfile *profiled);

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
