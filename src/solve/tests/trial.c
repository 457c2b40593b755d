#include "solve/tests/trial.h"

#include "base/file_names.h"

#include <signal.h>

#define SANITIZERS "-fsanitize=address,undefined,pointer-compare,pointer-subtract", "-fno-sanitize-recover=all"
#define ADD_ALL(array, ...) add_all(array, (const char *const[]){__VA_ARGS__, NULL})

enum { MOST_INCLUDED = 16, MOST_ROUNDS = 6 };

typedef struct {
    const Workshop *workshop;
    TestFile *file;
    char *stem;         /* Of its scratch files. */
    GPtrArray *objects; /* Of the units that are compiled beside it. */
    char *said;         /* By the compiler, last. */
} Trial;

/* Several files are tried at once, and may share a unit. LLVM keeps tables even of what is only read. */
G_LOCK_DEFINE_STATIC(units);

static GString *text_of(const TestFile *file, TestText kind, GArray *starts)
{
    G_LOCK(units);
    GString *text = test_file_text(file, kind, starts);
    G_UNLOCK(units);
    return text;
}

static void add_all(GPtrArray *array, const char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(array, (void *)*words);
}

static GeneratedTest *test_at(const Trial *trial, guint index)
{
    return trial->file->tests->pdata[index];
}

static bool compile_objects(Trial *trial)
{
    g_ptr_array_set_size(trial->objects, 0);
    for (guint i = test_file_first_apart(trial->file); i < trial->file->units->len; i++) {
        const Bitcode *bitcode = ((const ProgramUnit *)trial->file->units->pdata[i])->code->bitcode;
        g_autoptr(GPtrArray) arguments = g_ptr_array_new();
        char *object = workshop_file(trial->workshop, g_strdup_printf("%s-%u.o", trial->stem, i));
        add_all(arguments, (const char *const *)bitcode->flags);
        ADD_ALL(arguments, SANITIZERS, "-w", "-c", "-x", bitcode->is_cxx ? "c++" : "c", bitcode->main_file, "-o",
                object);
        if (!workshop_compile(trial->workshop, bitcode->is_cxx, arguments, &trial->said))
            return false;
        g_ptr_array_add(trial->objects, object);
    }
    return true;
}

/* Returns whether it has dropped a test that the compiler has said something of. */
static bool drop_faulted(const Trial *trial, const char *path, const GArray *starts)
{
    g_autofree char *name = g_regex_escape_string(path, -1),
                    *pattern = g_strdup_printf("^%s:(\\d+):\\d+: (?:fatal error|error|warning|note: in inst)", name);
    g_autoptr(GRegex) place = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool has_dropped = false;
    for (g_regex_match(place, trial->said, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const guint line = (guint)g_ascii_strtoull(g_match_info_fetch(match, 1), NULL, 10);
        for (guint i = 0; i + 1 < starts->len; i++)
            if (g_array_index(starts, guint, i) <= line && line < g_array_index(starts, guint, i + 1))
                has_dropped = test_at(trial, i)->is_dropped = true;
    }
    return has_dropped;
}

/* The project's own warnings are on, and the usual ones. */
static bool compile(Trial *trial, TestText kind)
{
    const bool is_cxx = test_file_is_cxx(trial->file);
    g_autofree char *name = g_strconcat(trial->stem, is_cxx ? ".cpp" : ".c", NULL),
                    *path = workshop_file(trial->workshop, name),
                    *program = workshop_file(trial->workshop, trial->stem),
                    *folder = g_path_get_dirname(trial->file->name),
                    *harness = g_build_filename(trial->workshop->library_folder, "libfootpath-harness.a", NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    ADD_ALL(arguments, "-Wall", "-Wextra");
    g_ptr_array_extend_and_steal(arguments, test_file_flags(trial->file, is_cxx, true));
    for (guint i = arguments->len; i--;)
        if (g_str_has_prefix(arguments->pdata[i], "-Werror") || g_str_has_prefix(arguments->pdata[i], "-Wfatal"))
            g_ptr_array_remove_index(arguments, i);
    ADD_ALL(arguments, "-ferror-limit=0", "-fno-caret-diagnostics", "-iquote", folder, path);
    if (kind == TEXT_FINAL)
        ADD_ALL(arguments, "-fsyntax-only");
    else
        ADD_ALL(arguments, SANITIZERS, "-o", program);
    if (kind == TEXT_OBSERVING)
        ADD_ALL(arguments, "-w", "-ftrivial-auto-var-init=pattern", harness);
    g_ptr_array_extend(arguments, trial->objects, NULL, NULL);
    ADD_ALL(arguments, "-lm");
    for (guint round = 0; round < MOST_ROUNDS; round++) {
        g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
        g_autoptr(GString) text = text_of(trial->file, kind, starts);
        g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
        const bool has_worked = workshop_compile(trial->workshop, is_cxx, arguments, &trial->said);
        if (!drop_faulted(trial, path, starts))
            return has_worked;
    }
    return false;
}

static bool is_one_language(const TestFile *file)
{
    bool is_same = true;
    for (guint i = 0; i < file->units->len; i++)
        is_same &= ((const ProgramUnit *)file->units->pdata[i])->code->bitcode->is_cxx == test_file_is_cxx(file);
    return is_same;
}

/* A clash between two sources may well show in a test, so it is looked for without any. */
static void choose_linkage(Trial *trial)
{
    TestFile *file = trial->file;
    const bool is_foreign =
        ((const ProgramUnit *)file->units->pdata[0])->code->bitcode->is_cxx != test_file_is_cxx(file);
    file->linkage = is_foreign ? LINKAGE_HEADERS : LINKAGE_INCLUDES_ALL;
    if (is_foreign || file->units->len == 1)
        return;
    TestFile empty = *file;
    empty.tests = g_ptr_array_new();
    empty.framework = FRAMEWORK_PLAIN;
    Trial check = {trial->workshop, &empty, trial->stem, trial->objects, NULL};
    if (file->units->len > MOST_INCLUDED || !is_one_language(file) || !compile(&check, TEXT_FINAL) ||
        strstr(check.said, "redefined"))
        file->linkage = LINKAGE_INCLUDES_OWN;
}

static char *without_addresses(const char *text)
{
    g_autoptr(GRegex) address = g_regex_new("0x[0-9a-f]{10,}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(address, text, -1, 0, "an address", 0, NULL);
}

/* What a sanitizer has printed since the harness last named the test. */
static const char *crash_in(const char *errors, guint test, int signal)
{
    g_autofree char *mark = g_strdup_printf("\nfootpath: test %u\n", test);
    const char *start = strstr(errors, mark), *end = start ? strstr(start + 1, "\nfootpath: test ") : NULL;
    g_autofree char *own = start ? g_strndup(start, end ? (gsize)(end - start) : strlen(start)) : g_strdup("");
    g_autoptr(GRegex) pattern =
        g_regex_new("(?s).*(?:^|\\n)(?:([^\\n]*): runtime error: ([^\\n]*)|SUMMARY: AddressSanitizer: (\\S+))",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, own, 0, &match) && g_match_info_get_match_count(match) > 3)
        return g_match_info_fetch(match, 3);
    if (g_match_info_matches(match))
        return g_strdup_printf("%s, at %s", without_addresses(g_match_info_fetch(match, 2)),
                               file_for_display(file_resolve(g_match_info_fetch(match, 1))));
    return signal && signal != SIGABRT && signal != SIGPROF && signal != SIGALRM ? g_strsignal(signal) : NULL;
}

/* `is_first` sets the values, and the other run keeps only those that it has seen too. */
static void observe(const Trial *trial, bool is_first)
{
    g_autofree char *errors = NULL,
                    *output = workshop_run(trial->workshop, trial->stem, is_first ? "alone" : "together",
                                           is_first ? "max_malloc_fill_size=1048576:detect_invalid_pointer_pairs=1"
                                                    : "max_malloc_fill_size=1048576:malloc_fill_byte=0",
                                           &errors);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char *rest = NULL, *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const guint index = (guint)g_ascii_strtoull(line, &line, 10);
        GeneratedTest *test = index < trial->file->tests->len ? test_at(trial, index) : NULL;
        const guint number = (guint)g_ascii_strtoull(line + strcspn(line, G_CSET_DIGITS), NULL, 10);
        DraftLine *own = test && number < test->lines->len ? &g_array_index(test->lines, DraftLine, number) : NULL;
        if (test && g_str_has_prefix(line, " crash")) {
            test->crash = is_first ? crash_in(errors, index, (int)number) : test->crash;
            test->is_dropped = true;
        } else if (test && g_str_has_prefix(line, " leak")) {
            test->leaks = true;
        } else if (test && g_str_has_prefix(line, " release")) {
            test->release = number;
        } else if (own && strchr(line, '=') && (is_first || !g_strcmp0(own->value, strchr(line, '=') + 1))) {
            own->value = g_strdup(strchr(line, '=') + 1);
            g_hash_table_add(seen, own);
        }
    }
    for (guint i = 0; i < trial->file->tests->len; i++)
        for (DraftLine *own = (DraftLine *)test_at(trial, i)->lines->data, *end = own + test_at(trial, i)->lines->len;
             own < end; own++)
            own->value = g_hash_table_contains(seen, own) ? own->value : NULL;
}

/* Returns whether all have passed. The first that has said nothing has ended the program. */
static bool drop_failed(const Trial *trial)
{
    g_autofree char *errors = NULL, *output = workshop_run(trial->workshop, trial->stem, NULL, "", &errors);
    bool have_passed = true;
    const char *rest = output;
    for (guint i = 0; i < trial->file->tests->len && rest; i++) {
        GeneratedTest *test = test_at(trial, i);
        g_autofree char *line = g_strdup_printf("ok - test_%s\n", test->name);
        if (test->is_dropped)
            continue;
        rest = strstr(rest, line);
        test->is_dropped = !rest || (rest >= output + 4 && g_str_has_prefix(rest - 4, "not "));
        have_passed &= !test->is_dropped;
    }
    return have_passed;
}

static char *first_error(const char *said)
{
    const char *found = strstr(said, "undefined reference");
    found = found ? found : strstr(said, "error");
    while (found && found > said && found[-1] != '\n')
        found--;
    return g_strndup(found ? found : said, strcspn(found ? found : said, "\n"));
}

static bool has_header(Trial *trial, const char *name)
{
    g_autoptr(GPtrArray) arguments = test_file_flags(trial->file, true, true);
    ADD_ALL(arguments, "-w", "-E", "-include", name, "-x", "c++", "/dev/null");
    return workshop_compile(trial->workshop, true, arguments, &trial->said);
}

static bool drop_until_all_pass(Trial *trial, bool *is_built)
{
    for (guint round = 0; *is_built && round < 2 * MOST_ROUNDS; round++) {
        *is_built = compile(trial, TEXT_PLAIN);
        if (*is_built && drop_failed(trial))
            return true;
    }
    return false;
}

GString *trial_of(const Workshop *workshop, TestFile *file, bool *has_framework, GError **error)
{
    const Bitcode *bitcode = ((const ProgramUnit *)file->units->pdata[0])->code->bitcode;
    Trial trial = {workshop, file, g_strdup_printf("tests-%" G_GINT64_MODIFIER "x", bitcode->unit), g_ptr_array_new(),
                   NULL};
    file->has_catch2_library = file->framework == FRAMEWORK_CATCH2 && has_header(&trial, "catch2/catch_version.hpp");
    choose_linkage(&trial);
    bool is_built = compile_objects(&trial) && compile(&trial, TEXT_OBSERVING);
    for (int is_first = true; is_built && is_first >= false; is_first--)
        observe(&trial, is_first);
    for (guint i = 0; i < file->tests->len; i++)
        test_at(&trial, i)->is_dropped |= test_at(&trial, i)->is_expected_to_crash;
    if (is_built && file->framework && !compile(&trial, TEXT_FINAL))
        *has_framework = false;
    bool have_passed = drop_until_all_pass(&trial, &is_built);
    /* The sanitizers put space between objects, which a test may have come to rely on. */
    const Workshop plain = {workshop->folder, workshop->clang, workshop->library_folder, false};
    trial.workshop = &plain;
    if (have_passed && workshop->has_sanitizers)
        have_passed = (is_built = compile_objects(&trial)) && drop_until_all_pass(&trial, &is_built);
    if (have_passed)
        return text_of(file, TEXT_FINAL, g_array_new(false, false, sizeof(guint)));
    fail(error, "the tests of %s cannot be %s", file_for_display(bitcode->main_file),
         is_built ? "made to pass: they do not give the same results twice"
                  : g_strconcat("built, and so cannot be tried\n", first_error(trial.said), NULL));
    return NULL;
}
