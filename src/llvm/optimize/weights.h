/* The profile in the form that LLVM's own passes read, as clang's -fprofile-use would leave it. */
#pragma once

#include "model/project/guide.h"
#include "llvm/optimize/body.h"
#include "llvm/shim/transforms.h"

/* It is of the whole program, so that it is the same in every unit, as linking their bitcode demands. */
Thresholds weights_summarise(LLVMModuleRef module, const Guide *guide);

void weights_set_entry(const Body *body, const GuideRecord *record);
void weights_set_branches(const Body *body);
