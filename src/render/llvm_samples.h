/* LLVM's sample profile, in its text form, for clang -fprofile-sample-use. */
#pragma once

#include "model/project.h"

GBytes *llvm_samples_of(const GPtrArray *subjects);
