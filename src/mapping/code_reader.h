/* How this folder reads the instructions of a compiler's blocks. */
#pragma once

#include "mapping/marks.h"

typedef struct {
    const char *callee; /* Null unless a path may be left in it. Empty for a call through a pointer. */
    const Access *accesses;
    guint access_count;
    bool has_cost, may_write;
    bool is_cut; /* A path must end before it, and another start. */
} InstructionFacts;

typedef struct CodeReader CodeReader;

struct CodeReader {
    const Marks *marks;
    const void *context;
    CompilerValue entry; /* The anchor of the function's first step. */
    /* These three give null if there is none. */
    CompilerValue (*first)(CompilerBlock block);
    CompilerValue (*last)(CompilerBlock block);
    CompilerValue (*next)(CompilerValue instruction);
    CompilerBlock (*block_of)(CompilerValue instruction);
    GArray *(*ways_out)(CompilerBlock block); /* As in BlockGraph. */
    InstructionFacts (*facts_of)(const CodeReader *code, CompilerValue instruction);
    Position (*place_of_call)(const CodeReader *code, CompilerValue call, Position near);
    /* For an outcome whose label has no mark. */
    const char *(*name_of)(CompilerBlock block);
    /* May be null. Where a block's paths end, though it has no return; or null. */
    CompilerValue (*early_return)(CompilerBlock block);
};
