/* Which build of each program is the newest, and which text of each source file. */
#pragma once

#include "model/profile/profile.h"

typedef struct {
    const Unit *unit;
    const Build *build; /* The newest that has it; null if none does. */
    bool is_linked;     /* It is in the newest build of some program. */
} DatedUnit;

typedef struct {
    uint64_t hash; /* Of its newest text. */
    bool is_deleted;
    bool has_versions; /* Some unit was compiled from another text. */
    uint64_t built_ns; /* When the last build that has it was made. */
} FileHistory;

typedef struct {
    GArray *units;        /* Of DatedUnit, the newest first. */
    GHashTable *files;    /* FileHistory by interned path. */
    GHashTable *programs; /* The newest Build by its interned path. */
} History;

/* The profile must outlive the result. */
History history_of(const Profile *profile);
void history_clear(History *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

/* The older first. */
int build_compare_ages(const Build *left, const Build *right);

static inline uint64_t build_made_ns(const Build *build)
{
    return build->changed_ns ? build->changed_ns : build->linked_ns;
}
