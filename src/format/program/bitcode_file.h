/* What an object keeps for `solve`: its code before optimisation, and how that answers to its map and its source. */
#pragma once

#include "model/map/declarations.h"
#include "model/map/map.h"

/* strip removes what starts with .debug, and only .debug_ makes tools compress it or take it for DWARF. */
#define BITCODE_SECTION ".debug.footpath"
#define FORMAT_1_BITCODE_SECTION ".footpath.bitcode"

/* The symbol that generated tests give to a program's own main. Its counts are still those of main. */
#define MOVED_MAIN "footpath_main"

/* The values are stored. */
typedef enum {
    JUMP_CHOICE,    /* The jump is the EdgeId `value`, out of a step that has several. */
    JUMP_BACK_EDGE, /* It ends a path, and starts one at the NodeId `value`. */
    JUMP_DEAD_END,  /* The block `from` ends a path. */
} JumpKind;

/* Blocks are numbered in the order in which their function has them. */
typedef struct {
    uint64_t function; /* Its fingerprint. */
    uint32_t kind, from, to, value;
} JumpLabel;

typedef struct {
    uint64_t unit;
    GBytes *module;
    GArray *jump_labels;
    Declarations *declarations;
    char *main_file;
    bool is_cxx;
    char **flags; /* Those that a test of it needs too: macros, folders, the dialect and warnings. */
} Bitcode;

void bitcode_free(Bitcode *bitcode);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bitcode, bitcode_free)

GBytes *bitcode_file_encode(const Bitcode *bitcode);
Bitcode *bitcode_file_decode(GBytes *file, GError **error);
