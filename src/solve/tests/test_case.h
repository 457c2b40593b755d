/* Turns the solver's model into inputs that people can read, and into a test that brings them about. */
#pragma once

#include "model/profile/verdicts.h"
#include "solve/machine/machine.h"

/* Sets the result's inputs. Unless it has a reason already, also its test, as a Draft, or the reason why there is none.
 */
void describe_witness(SolverResult *solved, const Machine *machine, LLVMValueRef function, const GPtrArray *parameters,
                      Z3_model model);
