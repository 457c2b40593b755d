#include "model/project/moved_lines.h"

#include "base/cxx_names.h"
#include "base/file_names.h"
#include "graph/alignment.h"
#include "model/project/definitions.h"
#include "model/project/newest.h"
#include "model/project/twins.h"

enum { SHORTEST_RENAMED = 3 }; /* Shorter bodies are alike by chance. */

/* Lines are matched by the first of these that both sides have. What that leaves between them is matched by the next.
 */
typedef enum {
    BY_TEXT,
    BY_LAYOUT, /* The next, with columns and costs. */
    BY_NAMES,  /* The next, with callees and variables. */
    BY_STEPS, /* Statements, and the text of decisions. Outlines have no more, and instantiations differ in the rest. */
    LIKENESS_COUNT,
} Likeness;

typedef struct {
    Position at;
    uint64_t hashes[LIKENESS_COUNT];
} Line;

typedef struct {
    MovedLines *moved;
    GHashTable *taken;   /* The earlier definitions that have been paired. */
    GHashTable *members; /* Each earlier definition, by each of its FunctionProfiles. */
    Revision earlier, later;
    LineFinder *find_lines;
} Matcher;

static const Function *first_function(const GPtrArray *members)
{
    return ((const FunctionProfile *)members->pdata[0])->function;
}

/* Strings are interned, so their addresses serve. */
static void add_feature(GArray *features, Position at, Likeness last, unsigned kind, uint64_t value)
{
    const uint64_t parts[] = {kind, value};
    Line feature = {{at.file, at.line, 0}, {0}};
    for (Likeness likeness = BY_LAYOUT; likeness <= last; likeness++)
        feature.hashes[likeness] = source_hash(parts, sizeof parts);
    g_array_append_vals(features, &feature, at.line != 0);
}

static void add_step(GArray *features, const Function *function, NodeId node)
{
    enum { CASE = STEP_KIND_COUNT, LAYOUT, ACCESS };
    const Step *step = &function->steps[node];
    const Decision *decision = step_has_decision(step->kind) ? &function->decisions[step->decision] : NULL;
    if (decision)
        add_feature(features, step->at, BY_STEPS, STEP_DECISION, (uintptr_t)decision->text);
    else if (step->kind == STEP_CALL)
        add_feature(features, step->at, BY_NAMES, step->kind, (uintptr_t)step->callee);
    else if (step_is_code(step->kind) || step->kind == STEP_CATCH)
        add_feature(features, step->at, BY_STEPS, step->kind, 0);
    for (EdgeId edge = function->graph->first_edge[node]; edge < function->graph->first_edge[node + 1]; edge++) {
        const Step *target = &function->steps[function->graph->edges[edge].to];
        if (decision && target->label)
            add_feature(features, target->at, BY_STEPS, CASE,
                        (uintptr_t)function_choice(function, edge).outcome->value);
        if (step->kind == STEP_STATEMENT)
            add_feature(features, step->at, BY_LAYOUT, LAYOUT,
                        (uint64_t)function->costs[edge] << 32 | step->at.column << 1 | (target->kind == STEP_RETURN));
        for (const Access *access = function->accesses + function->first_access[edge];
             access < function->accesses + function->first_access[edge + 1]; access++)
            add_feature(features, access->at, BY_NAMES, ACCESS + access->kind,
                        (uintptr_t)function->variables[access->variable]);
    }
}

static int compare_lines(const void *left, const void *right)
{
    const Line *first = left, *second = right;
    const int order = line_order(first->at, second->at);
    return order ? order : COMPARE(first->hashes[BY_LAYOUT], second->hashes[BY_LAYOUT]);
}

/* Only those with a statement or a decision. */
static GArray *lines_of(const GPtrArray *members)
{
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(Line));
    for (guint i = 0; i < members->len; i++) {
        const FunctionProfile *profiled = members->pdata[i];
        for (NodeId node = 0; node < profiled->function->graph->node_count; node++)
            add_step(features, profiled->function, node);
        for (guint j = 0; profiled->uncompiled && j < profiled->uncompiled->len; j++)
            add_step(features, g_array_index(profiled->uncompiled, UncompiledStep, j).outline,
                     g_array_index(profiled->uncompiled, UncompiledStep, j).node);
    }
    g_array_sort(features, compare_lines);
    GArray *lines = g_array_new(false, false, sizeof(Line));
    const Line *all = (const Line *)features->data;
    for (guint i = 0; i < features->len;) {
        Line line = all[i];
        for (i++; i < features->len && is_same_line(all[i].at, line.at); i++)
            for (Likeness likeness = 0; compare_lines(&all[i - 1], &all[i]) && likeness < LIKENESS_COUNT; likeness++)
                line.hashes[likeness] += all[i].hashes[likeness];
        g_array_append_vals(lines, &line, line.hashes[BY_STEPS] != 0);
    }
    return lines;
}

/* Returns whether the source is there. */
static bool hash_texts(GArray *lines, const Matcher *matcher, const Profile *profile, const GPtrArray *members)
{
    const Unit *unit = ((const FunctionProfile *)members->pdata[0])->unit;
    const GPtrArray *text = NULL;
    for (guint i = 0; i < lines->len; i++) {
        Line *line = &g_array_index(lines, Line, i);
        const char *problem = NULL;
        if (!i || line->at.file != line[-1].at.file)
            text = matcher->find_lines(profile, (SourceFile){line->at.file, unit_source_hash(unit, line->at.file)},
                                       &problem);
        if (!text || line->at.line > text->len)
            return false;
        g_autofree char *stripped = g_strstrip(g_strdup(text->pdata[line->at.line - 1]));
        line->hashes[BY_TEXT] = source_hash(stripped, strlen(stripped));
    }
    return true;
}

static uint64_t *hashes_of(const Line *lines, guint count, Likeness likeness)
{
    uint64_t *hashes = g_new0(uint64_t, count + 1);
    for (guint i = 0; i < count; i++)
        hashes[i] = lines[i].hashes[likeness];
    return hashes;
}

static void add_origin(const MovedLines *moved, Position later, Position earlier)
{
    later.column = earlier.column = 0;
    if (!g_hash_table_contains(moved->lines, &later))
        g_hash_table_insert(moved->lines, g_memdup2(&later, sizeof later), g_memdup2(&earlier, sizeof earlier));
}

static bool has_detail(const GPtrArray *members)
{
    return members->len == 1 && function_mode(first_function(members))->origin == MAPPED_WITH_PROBES;
}

typedef struct {
    const Line *lines;
    guint count;
} LineSlice;

/* Where as many lines have gone as have come, they were edited in place. */
static void align_lines(const MovedLines *moved, LineSlice old, LineSlice new, Likeness likeness, bool in_detail)
{
    if (likeness == LIKENESS_COUNT || !old.count || !new.count) {
        for (guint i = 0; old.count == new.count &&i < new.count; i++)
            add_origin(moved, new.lines[i].at, old.lines[i].at);
        return;
    }
    g_autofree uint64_t *old_hashes = hashes_of(old.lines, old.count, likeness),
                        *new_hashes = hashes_of(new.lines, new.count, likeness);
    g_autofree guint *matches = align_sequences(old_hashes, old.count, new_hashes, new.count);
    matches[new.count] = old.count;
    const Likeness next = likeness == BY_TEXT && !in_detail ? BY_STEPS : likeness + 1;
    for (guint i = 0, old_start = 0, new_start = 0; i <= new.count; i++) {
        if (matches[i] == UNMATCHED)
            continue;
        align_lines(moved, (LineSlice){old.lines + old_start, matches[i] - old_start},
                    (LineSlice){new.lines + new_start, i - new_start}, next, in_detail);
        if (i < new.count)
            add_origin(moved, new.lines[i].at, old.lines[matches[i]].at);
        old_start = matches[i] + 1;
        new_start = i + 1;
    }
}

static void pair_definitions(const Matcher *matcher, const GPtrArray *earlier, const GPtrArray *later, bool is_mapped)
{
    g_hash_table_insert(matcher->moved->definitions, later->pdata[0], (void *)earlier);
    g_hash_table_add(matcher->taken, (void *)earlier);
    if (is_mapped)
        return;
    g_autoptr(GArray) old = lines_of(earlier), new = lines_of(later);
    const bool in_detail = has_detail(earlier) && has_detail(later),
               has_text = hash_texts(old, matcher, matcher->earlier.profile, earlier) &&
                          hash_texts(new, matcher, matcher->later.profile, later);
    align_lines(matcher->moved, (LineSlice){(const Line *)old->data, old->len},
                (LineSlice){(const Line *)new->data, new->len},
                has_text    ? BY_TEXT
                : in_detail ? BY_LAYOUT
                            : BY_STEPS,
                in_detail);
}

/* Code that is the same has the same steps, wherever they now stand. */
static void map_to_twin(const MovedLines *moved, const Function *function, const Function *twin)
{
    for (NodeId node = 0; node < function->graph->node_count; node++)
        if (step_is_code(function->steps[node].kind) || function->steps[node].kind == STEP_CATCH)
            add_origin(moved, function->steps[node].at, twin->steps[node].at);
}

/* A function has come from a file of another name only if it has left that one. */
static bool may_come_from(const Matcher *matcher, const Function *function, const FunctionProfile *earlier,
                          bool has_moved)
{
    return earlier &&
           (has_moved ? !g_hash_table_contains(matcher->taken, g_hash_table_lookup(matcher->members, earlier))
                      : files_share_name(function->at.file, earlier->function->at.file));
}

static void pair_by_symbol(const Matcher *matcher, const Twins *twins, bool has_moved)
{
    const MovedLines *moved = matcher->moved;
    for (guint i = 0; i < moved->later->len; i++) {
        const GPtrArray *members = moved->later->pdata[i];
        const FunctionProfile *found = NULL;
        bool is_mapped = true;
        for (guint j = 0; j < members->len && !g_hash_table_contains(moved->definitions, members->pdata[0]); j++) {
            const FunctionProfile *member = members->pdata[j];
            const Function *function = member->function;
            /* An outline's fingerprint is not of its code. */
            const FunctionProfile *twin =
                function_mode(function)->origin == MAPPED_FROM_SYNTAX ? NULL : twins_find(twins, function);
            const bool has_twin = may_come_from(matcher, function, twin, has_moved);
            const FunctionProfile *namesake = has_twin || found ? NULL : twins_find_namesake(twins, function);
            if (has_twin)
                map_to_twin(moved, function, twin->function);
            is_mapped &= has_twin && !member->uncompiled;
            found = has_twin ? twin : may_come_from(matcher, function, namesake, has_moved) ? namesake : found;
        }
        if (found)
            pair_definitions(matcher, g_hash_table_lookup(matcher->members, found), members, is_mapped);
    }
}

/* For one whose parameters have changed, or a template with other instantiations. */
static char *key_by_name(const GPtrArray *members)
{
    const Function *function = first_function(members);
    g_autofree char *file = g_path_get_basename(function->at.file),
                    *name = name_without_template_arguments(name_abridged(function->short_name));
    return g_strconcat(file, ":", name, NULL);
}

/* For one that has been renamed. */
static char *key_by_body(const GPtrArray *members)
{
    g_autoptr(GArray) lines = lines_of(members);
    g_autofree uint64_t *shapes = hashes_of((const Line *)lines->data, lines->len, BY_NAMES);
    return lines->len < SHORTEST_RENAMED
               ? NULL
               : g_strdup_printf("%" G_GUINT64_FORMAT, source_hash(shapes, lines->len * sizeof *shapes));
}

/* Those that share a key are paired in order. */
static void pair_the_rest(const Matcher *matcher, char *(*key_of)(const GPtrArray *))
{
    const MovedLines *moved = matcher->moved;
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < moved->earlier->len; i++) {
        g_autofree char *key =
            g_hash_table_contains(matcher->taken, moved->earlier->pdata[i]) ? NULL : key_of(moved->earlier->pdata[i]);
        if (key && !g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        if (key)
            g_queue_push_tail(g_hash_table_lookup(waiting, key), moved->earlier->pdata[i]);
    }
    for (guint i = 0; i < moved->later->len; i++) {
        const GPtrArray *members = moved->later->pdata[i];
        g_autofree char *key = g_hash_table_contains(moved->definitions, members->pdata[0]) ? NULL : key_of(members);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        if (queue && queue->length)
            pair_definitions(matcher, g_queue_pop_head(queue), members, false);
    }
}

MovedLines moved_lines_between(Revision earlier, Revision later, LineFinder *find_lines)
{
    MovedLines moved = {g_hash_table_new_full(position_hash, positions_are_equal, g_free, g_free),
                        g_hash_table_new(NULL, NULL), definitions_of(earlier.functions),
                        definitions_of(later.functions)};
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < moved.earlier->len; i++)
        for (guint j = 0; j < ((const GPtrArray *)moved.earlier->pdata[i])->len; j++)
            g_hash_table_insert(members, ((const GPtrArray *)moved.earlier->pdata[i])->pdata[j],
                                moved.earlier->pdata[i]);
    const Matcher matcher = {&moved, taken, members, earlier, later, find_lines};
    g_autoptr(Twins) twins = twins_new(earlier.functions);
    pair_by_symbol(&matcher, twins, false);
    pair_the_rest(&matcher, key_by_name);
    pair_by_symbol(&matcher, twins, true);
    pair_the_rest(&matcher, key_by_body);
    return moved;
}

void moved_lines_clear(MovedLines *moved)
{
    g_clear_pointer(&moved->lines, g_hash_table_unref);
    g_clear_pointer(&moved->definitions, g_hash_table_unref);
    g_clear_pointer(&moved->earlier, g_ptr_array_unref);
    g_clear_pointer(&moved->later, g_ptr_array_unref);
}

const Position *moved_lines_origin(const MovedLines *moved, const char *file, uint32_t line)
{
    return g_hash_table_lookup(moved->lines, &(Position){file, line, 0});
}
