/* Tells two versions of a program from two programs. */
#pragma once

#include "model/project/project.h"

/* Judges by the functions that ran in both. */
bool projects_are_related(const Project *first, const Project *second);
