#include "solve/tests/test_file.h"

#include "base/file_names.h"
#include "solve/tests/support.h"

#define OPENING "/*\n * Written by footpath solve"

static const Code *code_at(const TestFile *file, guint index)
{
    return ((const ProgramUnit *)file->units->pdata[index])->code;
}

bool test_file_is_cxx(const TestFile *file)
{
    return code_at(file, 0)->bitcode->is_cxx || file->framework != FRAMEWORK_PLAIN;
}

guint test_file_first_apart(const TestFile *file)
{
    return file->linkage == LINKAGE_INCLUDES_ALL ? file->units->len : file->linkage == LINKAGE_INCLUDES_OWN;
}

GPtrArray *test_file_flags(const TestFile *file, bool is_cxx, bool all)
{
    GPtrArray *flags = g_ptr_array_new();
    for (guint i = 0; i < file->units->len; i++) {
        const bool is_own = !i && code_at(file, i)->bitcode->is_cxx == is_cxx;
        for (char **flag = code_at(file, i)->bitcode->flags; *flag; flag++) {
            const bool is_shared = strchr("DUIi", (*flag)[1]), is_extra = strchr("DW", (*flag)[1]);
            const bool is_too_old =
                file->framework && g_regex_match_simple("^-std=.*\\+\\+(98|03|11)", *flag, G_REGEX_RAW, 0);
            if ((is_own || is_shared) && (all || !is_extra) && !is_too_old &&
                !g_ptr_array_find_with_equal_func(flags, *flag, g_str_equal, NULL))
                g_ptr_array_add(flags, *flag);
        }
    }
    if (has_users_inline_function(code_at(file, 0)))
        g_ptr_array_add(flags, "-O1");
    return flags;
}

/* On one line, and unable to end the comment that it is in. */
static char *for_comment(const char *text)
{
    GString *safe = g_string_new_len(text, (gssize)strlen(text));
    g_string_replace(safe, "*/", "* /", 0);
    g_string_replace(safe, "/*", "/ *", 0);
    g_string_replace(safe, "??", "? ?", 0);
    return g_strdelimit(g_string_free(safe, false), "\r\n", ' ');
}

/* From a folder to a file, both of which are resolved first. */
static char *way_to(const char *folder, const char *file)
{
    g_autofree char *from = file_resolve(folder), *to = file_resolve(file);
    GString *way = g_string_new("");
    for (; from[1] && !file_below(from, to) && !g_str_equal(from, to); g_string_append(way, "../"))
        strrchr(from, '/')[strrchr(from, '/') == from] = '\0';
    g_string_append(way, g_str_equal(from, to) ? "." : from[1] ? file_below(from, to) : to + 1);
    return g_string_free(way, false);
}

static void append_word(GString *command, const char *start, const char *word)
{
    const bool is_plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_=+./-")];
    g_string_append_printf(command, " %s%s", start, is_plain ? word : g_shell_quote(word));
}

static char *build_command(const TestFile *file)
{
    static const char *const libraries[FRAMEWORK_COUNT] = {"", " -lgtest_main -lgtest", " -lCatch2Main -lCatch2"};
    const bool is_cxx = test_file_is_cxx(file);
    GString *command = g_string_new(is_cxx ? "footpath-c++" WRAPPER_SUFFIX : "footpath-cc" WRAPPER_SUFFIX);
    g_autoptr(GPtrArray) flags = test_file_flags(file, is_cxx, test_file_first_apart(file) < file->units->len);
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i], *path = strchr("Ii", flag[1]) ? strchr(flag, '/') : NULL;
        if (flag[1] != 'W')
            append_word(command, path ? g_strndup(flag, (gsize)(path - flag)) : "", path ? way_to(".", path) : flag);
    }
    g_string_append(command, " THIS_FILE");
    for (guint i = test_file_first_apart(file); i < file->units->len; i++) {
        const Bitcode *bitcode = code_at(file, i)->bitcode;
        append_word(command,
                    bitcode->is_cxx == is_cxx ? ""
                    : bitcode->is_cxx         ? "-x c++ "
                                              : "-x c ",
                    way_to(".", bitcode->main_file));
        g_string_append(command, bitcode->is_cxx == is_cxx ? "" : " -x none");
    }
    const bool is_header_only = file->framework == FRAMEWORK_CATCH2 && !file->has_catch2_library;
    g_string_append(command, is_header_only ? " -DCATCH_CONFIG_MAIN" : libraries[file->framework]);
    return g_string_free(g_string_append(command, is_cxx ? "" : " -lm"), false);
}

static void append_macros(GString *text, const TestFile *file)
{
    g_autoptr(GPtrArray) flags = test_file_flags(file, test_file_is_cxx(file), true);
    /* That warning spares a macro on the command line, and not the same one here. */
    if (g_ptr_array_find_with_equal_func(flags, "-Wunused-macros", g_str_equal, NULL))
        g_string_append(text, "#pragma GCC diagnostic ignored \"-Wunused-macros\"\n");
    for (guint i = 0; i < flags->len; i++) {
        g_auto(GStrv) macro =
            g_str_has_prefix(flags->pdata[i], "-D") ? g_strsplit((char *)flags->pdata[i] + 2, "=", 2) : NULL;
        if (macro && *macro && !g_str_has_suffix(*macro, "_EXPORTS"))
            g_string_append_printf(text, "#ifndef %.*s\n#define %s %s\n#endif\n", (int)strcspn(*macro, "("), *macro,
                                   *macro, macro[1] ? macro[1] : "1");
    }
}

static void append_includes(GString *text, const TestFile *file, Framework framework)
{
    static const char *const headers[FRAMEWORK_COUNT] = {
        "", "#include <gtest/gtest.h>\n\n",
        ("#if __has_include(<catch2/catch_test_macros.hpp>)\n#include <catch2/catch_test_macros.hpp>\n#else\n#include "
         "<catch2/catch.hpp>\n#endif\n#include <string>\n\n")};
    g_autofree char *folder = g_path_get_dirname(file->name);
    g_string_append(text, headers[framework]);
    if (file->linkage != LINKAGE_HEADERS && code_function(code_at(file, 0), "main"))
        support_append_moved_main(text, code_at(file, 0));
    for (guint i = 0; i < test_file_first_apart(file); i++)
        g_string_append_printf(text, "#include \"%s\"\n", way_to(folder, code_at(file, i)->bitcode->main_file));
    const GArray *sources = ((const ProgramUnit *)file->units->pdata[0])->unit->files;
    g_string_append(text, file->linkage == LINKAGE_HEADERS ? "extern \"C\" {\n" : "");
    for (guint i = 0; file->linkage == LINKAGE_HEADERS && i < sources->len; i++)
        if (g_str_has_suffix(g_array_index(sources, SourceFile, i).path, ".h"))
            g_string_append_printf(text, "#include \"%s\"\n",
                                   way_to(folder, g_array_index(sources, SourceFile, i).path));
    g_string_append(text, file->linkage == LINKAGE_HEADERS ? "}\n" : "");
    g_string_append(text, "\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n");
}

static const char observing[] =
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
    "int footpath_looks(unsigned), footpath_releases(unsigned), footpath_can_read(const volatile void *, size_t);\n"
    "void footpath_number(unsigned, long), footpath_real(unsigned, double), footpath_text(unsigned, const char *);\n"
    "int footpath_observe(void (*const *)(void), unsigned, const char *);\n"
    "#ifdef __cplusplus\n}\n#endif\n#define TEST_CASE(name) static void name(void)\n";

static const char test_case[] =
    "\n#define TEST_CASE(name) __attribute__((no_profile_instrument_function)) static void name(void)\n";
static const char test_check[] =
    "#define TEST_CHECK(condition) \\\n    do { \\\n        if (!(condition)) { \\\n"
    "            printf(\"# %s:%d: %s\\n\", __FILE__, __LINE__, #condition); \\\n"
    "            checks_failed++; \\\n            return; \\\n        } \\\n    } while (0)\n";
static const char test_runner[] =
    "\nstatic int checks_failed;\n\n__attribute__((no_profile_instrument_function)) static void test_run_one(void "
    "(*test)(void), const char *name)\n{\n"
    "    const int before = checks_failed;\n\n    test();\n"
    "    printf(\"%s - %s\\n\", checks_failed == before ? \"ok\" : \"not ok\", name);\n    fflush(stdout);\n}\n"
    "#define RUN_TEST(name) test_run_one(name, #name)\n";

static void append_test(GString *text, const TestFile *file, const GeneratedTest *test, TestText kind, Dialect dialect)
{
    g_auto(GStrv) comment = g_strsplit(test->comment->str, "\n", -1);
    g_string_append(text, "\n/*\n");
    for (char **line = comment; *line && line[1]; line++)
        g_string_append_printf(text, " * %s\n", for_comment(*line));
    g_autofree char *suite = g_path_get_basename(code_at(file, 0)->bitcode->main_file);
    suite[strcspn(suite, ".")] = '\0';
    g_strcanon(suite, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, 'X');
    if (dialect.framework == FRAMEWORK_GOOGLETEST)
        g_string_append_printf(text, " */\nTEST(Paths%c%s, %s)\n{\n", *suite ? g_ascii_toupper(*suite) : 'X',
                               suite + (*suite != 0), test->name);
    else if (dialect.framework == FRAMEWORK_CATCH2)
        g_string_append_printf(text, " */\nTEST_CASE(\"%s\")\n{\n", g_strdelimit(g_strdup(test->name), "_", ' '));
    else
        g_string_append_printf(text, " */\nTEST_CASE(test_%s)\n{\n", test->name);
    (kind == TEXT_OBSERVING ? body_append_observing : body_append)(text, test, dialect);
    g_string_append(text, "}\n");
}

static void append_main(GString *text, const TestFile *file, TestText kind, bool has_tests)
{
    if (file->linkage != LINKAGE_HEADERS && code_function(code_at(file, 0), "main"))
        g_string_append_printf(text, "\n#define main run_tests\nint main(%s) __asm__(\"main\");",
                               kind == TEXT_OBSERVING ? "int, char **" : "void");
    g_string_append(text, kind == TEXT_OBSERVING
                              ? "\nint main(int count, char **words)\n{\n    static void (*const tests[])(void) = {\n"
                              : "\n__attribute__((no_profile_instrument_function)) int main(void)\n{\n");
    for (guint i = 0; i < file->tests->len; i++) {
        const GeneratedTest *test = file->tests->pdata[i];
        if (kind == TEXT_OBSERVING)
            g_string_append_printf(text, "%s%s,\n", test->is_dropped ? "0" : "test_",
                                   test->is_dropped ? "" : test->name);
        else if (!test->is_dropped)
            g_string_append_printf(text, "    RUN_TEST(test_%s);\n", test->name);
    }
    if (kind == TEXT_OBSERVING)
        g_string_append_printf(text, "0};\n    return footpath_observe(tests, %u, words[count - 1]);\n}\n",
                               file->tests->len);
    else
        g_string_append_printf(text, "    return %s;\n}\n", has_tests ? "checks_failed != 0" : "0");
}

static guint lines_in(const char *text)
{
    guint count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

GString *test_file_text(const TestFile *file, TestText kind, GArray *starts)
{
    const Dialect dialect = {kind == TEXT_FINAL ? file->framework : FRAMEWORK_PLAIN, code_at(file, 0),
                             test_file_is_cxx(file)};
    g_autoptr(GString) bodies = g_string_new("");
    guint line = 0;
    for (guint i = 0; i < file->tests->len; i++) {
        const size_t before = bodies->len;
        g_array_append_val(starts, line);
        if (!((const GeneratedTest *)file->tests->pdata[i])->is_dropped)
            append_test(bodies, file, file->tests->pdata[i], kind, dialect);
        line += lines_in(bodies->str + before);
    }
    g_array_append_val(starts, line);
    g_autofree char *source = g_path_get_basename(dialect.code->bitcode->main_file);
    GString *text = g_string_new("");
    g_string_printf(
        text,
        OPENING
        ": tests for code in %s that had not run.\n"
        " * They assert what the code does today, which is no specification. Read each value before you rely on it.\n"
        " * Build it alone: %s\n */\n",
        for_comment(source), for_comment(build_command(file)));
    append_macros(text, file);
    append_includes(text, file, dialect.framework);
    if (kind == TEXT_OBSERVING)
        g_string_append(text, observing);
    else if (!dialect.framework && bodies->len)
        g_string_append_printf(
            text, "%s%s%s", test_case,
            strstr(bodies->str, "TEST_CHECK(") || strstr(bodies->str, "TEST_THROWS(") ? test_check : "", test_runner);
    support_append(text, bodies->str, file->tests, file->units, dialect, file->input_functions);
    for (guint i = 0, first = lines_in(text->str) + 1; i < starts->len; i++)
        g_array_index(starts, guint, i) += first;
    g_string_append(text, bodies->str);
    if (!dialect.framework)
        append_main(text, file, kind, bodies->len);
    return text;
}

bool is_test_file(GBytes *text)
{
    return g_bytes_get_size(text) > strlen(OPENING) && !memcmp(g_bytes_get_data(text, NULL), OPENING, strlen(OPENING));
}
