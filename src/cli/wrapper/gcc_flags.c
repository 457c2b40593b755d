#include "cli/wrapper/gcc_flags.h"

#include <fnmatch.h>
#include <glib.h>

/* Globs, separated by spaces, for what follows -W, -f, -g or -m and any "no-" or "error=". */
static const char warnings[] =
    "abi=* abi-tag aggressive-loop-optimizations aligned-new* alloc-size* alloc-zero alloca-larger-than* analyzer-* "
    "arith-conversion array-bounds=* array-compare array-parameter=* attribute-alias* bidi-chars* bool-compare "
    "builtin-declaration-mismatch c11-c2?-compat c90-c99-compat c99-c11-compat calloc-transposed-args cast-align=* "
    "catch-value* class-memaccess clobbered comma-subscript conditionally-supported coverage-* dangling-pointer* "
    "dangling-reference designated-init discarded-array-qualifiers discarded-qualifiers duplicated-branches "
    "duplicated-cond enum-int-mismatch flex-array-member-not-at-end format-contains-nul format-diag format-overflow=* "
    "format-truncation=* hardened if-not-aligned implicit-fallthrough=* inherited-variadic-ctor init-list-lifetime "
    "interference-size invalid-memory-model jump-misses-init larger-than literal-suffix logical-op lto-type-mismatch "
    "maybe-uninitialized memset-elt-size mismatched-dealloc missing-attributes missing-parameter-type missing-profile "
    "missing-requires missing-template-keyword multiple-inheritance multistatement-macros namespaces noexcept "
    "non-template-friend nonnull-compare normalized* old-style-declaration override-init-side-effects "
    "packed-bitfield-compat packed-not-aligned placement-new* pmf-conversions prio-ctor-dtor redundant-tags restrict "
    "scalar-storage-order shadow=* shadow-compatible-local shadow-local shift-overflow=* sized-deallocation "
    "stack-usage* strict-flex-arrays strict-null-sentinel stringop-* subobject-linkage suggest-attribute=* "
    "suggest-final-* switch-outside-range switch-unreachable sync-nand templates terminate traditional* trampolines "
    "trivial-auto-var-init tsan unsafe-loop-optimizations unsuffixed-float-constants unused-const-variable=* "
    "use-after-free* useless-cast vector-operation-performance virtual-inheritance virtual-move-assign "
    "vla-larger-than* vla-parameter volatile zero-length-bounds";

static const char features[] =
    "abi-version* aggressive-loop-optimizations align-jumps* align-labels* align-loops allow-store-data-races "
    "analyzer* auto-inc-dec branch-count-reg caller-saves callgraph-info* canonical-system-headers code-hoisting "
    "combine-stack-adjustments compare-elim concepts concepts-diagnostics-depth=* conserve-stack cprop-registers "
    "crossjumping cse-* dce default-inline defer-pop devirtualize* diagnostics-generate-patch diagnostics-path-* "
    "diagnostics-plain-output diagnostics-show-caret diagnostics-show-cwe diagnostics-show-labels diagnostics-urls=* "
    "dse dump-analyzer* dump-ipa-* dump-rtl-* dump-tree-* early-inlining expensive-optimizations "
    "ext-numeric-literals forward-propagate function-cse gcse* gnu-unique graphite* guess-branch-probability "
    "harden* hoist-adjacent-loads if-conversion* indirect-inlining inline-functions-called-once inline-limit* "
    "inline-small-functions ipa-* ira-* isolate-erroneous-paths-* ivopts keep-inline-functions keep-static-functions "
    "lifetime-dse* live-range-shrinkage loop-* lra-remat lto-compression-level=* lto-odr-type-merging lto-partition=* "
    "lto-report* merge-constants merge-debug-strings modulo-sched* move-loop-* opt-info* optimize-strlen "
    "partial-inlining pch-deps peel-loops peephole* predictive-commoning prefetch-loop-arrays pretty-templates "
    "printf-return-value profile-abs-path profile-correction profile-partial-training profile-values ree "
    "rename-registers reorder-* rerun-* sched-* sched2-* schedule-* section-anchors sel-sched-* "
    "selective-scheduling* shrink-wrap* split-ivs-in-unroller split-loops split-paths split-wide-types* ssa-* "
    "stack-reuse=* stdarg-opt store-merging strength-reduce thread-jumps toplevel-reorder tracer "
    "track-macro-expansion* tree-[!sv]* tree-s[!l]* tree-slsr tree-vrp unroll-all-loops unsafe-loop-optimizations "
    "unswitch-loops use-linker-plugin var-tracking* variable-expansion-in-unroller vect-cost-model* "
    "version-loops-for-strides vpt web whole-program";

static const char debug_details[] = "as-loc* describe-dies inline-points statement-frontiers variable-location-views*";

static const char machine_details[] = "accumulate-outgoing-args avx256-split-unaligned-* branch-cost=* fpmath=both "
                                      "indirect-branch-register preferred-stack-boundary=* stringop-strategy=*";

static bool is_listed(const char *list, const char *name)
{
    g_auto(GStrv) patterns = g_strsplit(list, " ", -1);
    char **pattern = patterns;
    while (*pattern && fnmatch(*pattern, name, 0))
        pattern++;
    return *pattern;
}

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

bool is_gcc_only(const char *flag)
{
    if (flag[0] != '-' || !flag[1])
        return false;
    const char *name = after(flag + 2, "no-");
    switch (flag[1]) {
    case 'W':
        return is_listed(warnings, after(name, "error="));
    case 'f':
        return is_listed(features, name);
    case 'g':
        return is_listed(debug_details, name);
    case 'm':
        return is_listed(machine_details, name);
    default:
        return g_str_equal(flag, "-pass-exit-codes");
    }
}
