/* Runs a protocol's automaton over traced threads, or over each call of one function. */
#pragma once

#include "analysis/protocol/alphabet.h"
#include "analysis/protocol/check_result.h"
#include "model/project/project.h"

typedef struct Checker Checker;

/* All must outlive the result. With `per_call`, nothing is checked until checker_set_function. */
Checker *checker_new(const Expression *expression, const Automaton *automaton, Alphabet *alphabet,
                     const char *per_call);
void checker_free(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_free)

/* Says which function `per_call` is, before any event of it. Its other builds count too. It keeps no pointer. */
void checker_set_function(Checker *checker, const FunctionProfile *profiled);

/* Skips the threads of all other runs. */
void checker_set_run(Checker *checker, uint64_t run);

/* For one Regeneration. */
const TraceSink *checker_sink(const Checker *checker);

const CheckResult *checker_result(const Checker *checker);

/* What a thread has done since it was last asked. */
typedef struct {
    bool is_relevant;           /* Something that could have been a violation. */
    const Violation *violation; /* Its first, if it has had one. */
    uint64_t steps_since;       /* That violation. */
} CheckProgress;

CheckProgress checker_news(Checker *checker, uint32_t thread_number);
