/* Compiles and runs a file's tests: once to learn the values that they are to assert, and again to see that they pass.
 */
#pragma once

#include "solve/tests/test_file.h"
#include "solve/tests/workshop.h"

/*
 * Sets the file's linkage, and drops each test that does not compile, draws a warning, crashes or fails. Returns the
 * text of the rest, or null if the source cannot be built even without tests. `has_framework` is cleared if the
 * framework's headers are not to be found.
 */
GString *trial_of(const Workshop *workshop, TestFile *file, bool *has_framework, GError **error);
