/* Makes a witness's inputs easier to read, without asking the solver again. */
#pragma once

#include "solve/machine/machine.h"

/* Returns a model, in place of this one, in which `condition` still holds and more of the inputs are zero. */
Z3_model model_simplified(const Machine *machine, Z3_model model, Term condition);
