/* Memory as objects, each with a log of guarded writes. A read goes back through the log to what the object began as.
 */
#pragma once

#include "solve/machine/machine.h"

/* Reads without asking whether it may. */
Value memory_peek(Machine *machine, Value pointer, unsigned size);

Value memory_load(Machine *machine, Value pointer, unsigned size);
void memory_store(Machine *machine, Value pointer, Value value);
void memory_fill(Machine *machine, Value pointer, Value byte, Term count);
void memory_copy(Machine *machine, Value to, Value from, Term count);

/* Makes unknown all that a pointer's objects hold, or all memory that code elsewhere could reach. */
void memory_forget(Machine *machine, Value pointer);
void memory_forget_shared(Machine *machine);
