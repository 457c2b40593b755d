#include "solve/tests/body.h"

#include "solve/tests/literals.h"

enum { MOST_ASSERTIONS = 12, MOST_UNCHANGED = 2 };

typedef enum { COMPARE_EQUAL, COMPARE_TEXT, COMPARE_TRUE, COMPARE_FALSE, COMPARE_NULL, COMPARE_NOT_NULL } Check;

static bool is_observed(const DraftLine *line)
{
    return line->kind == DRAFT_BASELINE || line->kind == DRAFT_ASSERTION || line->kind == DRAFT_CHANGE;
}

static void append_line(GString *file, const char *text, Dialect dialect)
{
    g_autoptr(GString) line = g_string_new(text);
    if (!dialect.is_cxx && g_str_has_suffix(text, " = {};"))
        g_string_insert_c(line, (gssize)line->len - 2, '0');
    if (dialect.is_cxx && g_str_has_prefix(text, "_Bool"))
        g_string_replace(line, "_Bool", "bool", 1);
    g_string_append_printf(file, "    %s\n", line->str);
}

static void append_result(GString *file, const DraftLine *line, Dialect dialect, GString *top)
{
    const char *declared = declarator(line->fields[0], line->fields[1]);
    if (top)
        append_line(top, g_strconcat(declared, ";", NULL), dialect);
    append_line(file, g_strdup_printf("%s = %s;", top ? line->fields[1] : declared, line->fields[2]), dialect);
}

/* C89 wants its declarations first. */
static GString *place_for_results(GString *file, const GeneratedTest *test, Dialect dialect)
{
    for (guint i = 0; i < test->lines->len; i++)
        if (g_array_index(test->lines, DraftLine, i).kind == DRAFT_DECLARATION)
            append_line(file, g_array_index(test->lines, DraftLine, i).fields[0], dialect);
    return !dialect.is_cxx && code_is_c89(dialect.code) ? file : NULL;
}

void body_append_observing(GString *file, const GeneratedTest *test, Dialect dialect)
{
    GString *top = place_for_results(file, test, dialect);
    g_autoptr(GString) rest = g_string_new("");
    for (guint i = 0; i < test->lines->len; i++) {
        const DraftLine *line = &g_array_index(test->lines, DraftLine, i);
        const ObservedKind kind = (ObservedKind)*line->fields[0];
        const char *report = kind == OBSERVED_DOUBLE || kind == OBSERVED_FLOAT ? "real(%u, (double)(%s))"
                             : kind == OBSERVED_TEXT || kind == OBSERVED_BYTES ? "text(%u, (const char *)(%s))"
                             : kind == OBSERVED_POINTER                        ? "number(%u, (%s) != 0)"
                                                                               : "number(%u, (long)(%s))";
        if (is_observed(line))
            g_string_append_printf(rest,
                                   "    if (footpath_looks(%u) && %s) footpath_%s;\n    footpath_looks(0 - 1u);\n", i,
                                   line->fields[1], g_strdup_printf(report, i, line->fields[2]));
        else if (line->kind == DRAFT_RESULT)
            append_result(rest, line, dialect, top);
        else if (line->kind == DRAFT_RELEASE)
            g_string_append_printf(rest, "    if (footpath_releases(%u)) %s\n", i, line->fields[0]);
        else if (line->kind == DRAFT_THROW)
            g_string_append_printf(rest, "    try { %s; __builtin_trap(); } catch (...) {}\n", line->fields[0]);
        else if (line->kind == DRAFT_STATEMENT)
            append_line(rest, line->fields[0], dialect);
    }
    g_string_append(file, rest->str);
}

static char *assertion_code(Dialect dialect, Check comparison, const char *actual, const char *expected)
{
    static const char *const forms[FRAMEWORK_COUNT][COMPARE_NOT_NULL + 1] = {
        {"TEST_CHECK(%s == %s);", "TEST_CHECK(test_same_text(%s, %s));", "TEST_CHECK(%s);", "TEST_CHECK(!%s);",
         "TEST_CHECK(%s == %s);", "TEST_CHECK(%s != %s);"},
        {"EXPECT_EQ(%s, %s);", "EXPECT_STREQ(%s, %s);", "EXPECT_TRUE(%s);", "EXPECT_FALSE(%s);", "EXPECT_EQ(%s, %s);",
         "ASSERT_NE(%s, %s);"},
        {"CHECK(%s == %s);", "CHECK(std::string(%s) == %s);", "CHECK(%s);", "CHECK_FALSE(%s);", "CHECK(%s == %s);",
         "REQUIRE(%s != %s);"}};
    /* A comma between a template's arguments would split a macro's. */
    const bool needs_parentheses = strchr(actual, '<') && strchr(actual, ',');
    return g_strdup_printf(forms[dialect.framework][comparison],
                           needs_parentheses ? g_strdup_printf("(%s)", actual) : actual, expected);
}

/* Null for a number that looks like an address, or is no number. */
static const char *number_expected(const DraftLine *line)
{
    const ObservedKind kind = (ObservedKind)*line->fields[0];
    if (kind == OBSERVED_DOUBLE || kind == OBSERVED_FLOAT) {
        const char *text = real_text(strtod(line->value, NULL), kind == OBSERVED_FLOAT);
        return text && kind == OBSERVED_FLOAT ? g_strconcat(text, "f", NULL) : text;
    }
    g_autofree char *key = g_strdup_printf(" %s=", line->value);
    const char *named = strstr(line->fields[3], key);
    const int64_t value = g_ascii_strtoll(line->value, NULL, 10);
    if (*line->fields[3])
        return named ? g_strndup(named + strlen(key), strcspn(named + strlen(key), " ")) : NULL;
    if ((value >> 44 > 0 && value >> 47 == 0) || value == INT64_MIN)
        return NULL;
    return kind == OBSERVED_SIGNED ? line->value : g_strdup_printf("%" G_GUINT64_FORMAT "u", (uint64_t)value);
}

/* Null if nothing is to be asserted. A text's value is 0 for null, 1 for what is no text, or else in quotes. */
static char *assertion_of(const DraftLine *line, const char *actual, Dialect dialect)
{
    const ObservedKind kind = (ObservedKind)*line->fields[0];
    const bool is_zero = g_str_equal(line->value, "0");
    const char *null = dialect.framework == FRAMEWORK_PLAIN ? null_code(dialect.code) : "nullptr";
    if (kind == OBSERVED_BOOL || kind == OBSERVED_TRUTH)
        return kind == OBSERVED_TRUTH && is_zero
                   ? NULL
                   : assertion_code(dialect, is_zero ? COMPARE_FALSE : COMPARE_TRUE, actual, "");
    if (*line->value == '"') {
        g_autofree char *bytes = g_uri_unescape_string(line->value + 1, NULL);
        return assertion_code(dialect, COMPARE_TEXT,
                              kind == OBSERVED_BYTES ? reinterpret_code(dialect.code, "const char *", actual) : actual,
                              g_strdup_printf("\"%s\"", escaped((const uint8_t *)bytes, strlen(bytes))));
    }
    if (kind == OBSERVED_POINTER || kind == OBSERVED_TEXT || kind == OBSERVED_BYTES)
        return is_zero || kind == OBSERVED_POINTER
                   ? assertion_code(dialect, is_zero ? COMPARE_NULL : COMPARE_NOT_NULL, actual, null)
                   : NULL;
    const char *expected = number_expected(line);
    return expected ? assertion_code(dialect, COMPARE_EQUAL, actual, expected) : NULL;
}

/* A zero behind a new pointer is what nearly any code would leave there. */
static bool is_telling(const DraftLine *line, GHashTable *baselines)
{
    const char *before = g_hash_table_lookup(baselines, line->fields[2]);
    const bool is_blank = IS_ONE_OF(line->value, "0", "0x0p+0") && !g_str_equal(line->fields[1], "1");
    return line->kind == DRAFT_CHANGE && before ? !g_str_equal(before, line->value) : !is_blank;
}

/* By line. A test that would have none asserts that something has not changed. */
static bool *choose_assertions(const GeneratedTest *test, Dialect dialect)
{
    bool *is_chosen = g_new0(bool, test->lines->len);
    g_autoptr(GHashTable) baselines = g_hash_table_new(g_str_hash, g_str_equal);
    guint count = 0, changes = 0;
    for (int is_desperate = false; is_desperate <= true && !count; is_desperate++) {
        for (guint i = 0; i < test->lines->len; i++) {
            const DraftLine *line = &g_array_index(test->lines, DraftLine, i);
            if (line->kind == DRAFT_BASELINE && line->value)
                g_hash_table_insert(baselines, line->fields[2], (void *)line->value);
            else if (line->value && assertion_of(line, "", dialect))
                is_chosen[i] = is_desperate ? count < MOST_UNCHANGED
                                            : is_telling(line, baselines) &&
                                                  (line->kind != DRAFT_CHANGE || changes++ < MOST_ASSERTIONS);
            count += is_chosen[i];
        }
    }
    return is_chosen;
}

static bool is_written(const GeneratedTest *test, const bool *is_chosen, guint index)
{
    const DraftLine *line = &g_array_index(test->lines, DraftLine, index);
    return is_observed(line) ? is_chosen[index] : line->kind != DRAFT_RELEASE || index == test->release;
}

/* How many of the lines after this one name a variable. */
static guint uses_after(const GeneratedTest *test, const bool *is_chosen, guint index, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.>])%s\\b", name);
    g_autoptr(GRegex) word = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    guint uses = 0;
    while (++index < test->lines->len) {
        const DraftLine *line = &g_array_index(test->lines, DraftLine, index);
        uses += is_written(test, is_chosen, index) &&
                g_regex_match(word, line->fields[is_observed(line) || line->kind == DRAFT_RESULT ? 2 : 0], 0, NULL);
    }
    return uses;
}

/* A result that is only asserted, and at once, needs no name. Returns how many more lines it has written. */
static guint append_call(GString *file, const GeneratedTest *test, bool *is_chosen, guint index, Dialect dialect,
                         GString *top)
{
    const DraftLine *line = &g_array_index(test->lines, DraftLine, index), *next = line + 1;
    const guint uses = uses_after(test, is_chosen, index, line->fields[1]);
    const bool is_inline = uses == 1 && index + 1 < test->lines->len && is_chosen[index + 1] &&
                           g_str_equal(next->fields[2], line->fields[1]);
    if (is_inline)
        append_line(file, assertion_of(next, line->fields[2], dialect), dialect);
    else if (uses)
        append_result(file, line, dialect, top);
    else
        append_line(file, g_strdup_printf(dialect.is_cxx ? "static_cast<void>(%s);" : "(void)%s;", line->fields[2]),
                    dialect);
    return is_inline;
}

void body_append(GString *file, const GeneratedTest *test, Dialect dialect)
{
    static const char *const throws[FRAMEWORK_COUNT] = {"TEST_THROWS(%s);", "EXPECT_ANY_THROW(%s);",
                                                        "CHECK_THROWS(%s);"};
    const size_t start = file->len;
    GString *top = place_for_results(file, test, dialect);
    g_autoptr(GString) rest = g_string_new("");
    g_autofree bool *is_chosen = choose_assertions(test, dialect);
    for (guint i = 0; i < test->lines->len; i++) {
        const DraftLine *line = &g_array_index(test->lines, DraftLine, i);
        if (is_chosen[i])
            append_line(rest, assertion_of(line, line->fields[2], dialect), dialect);
        else if (line->kind == DRAFT_RESULT)
            i += append_call(rest, test, is_chosen, i, dialect, top);
        else if (line->kind == DRAFT_THROW)
            append_line(rest, g_strdup_printf(throws[dialect.framework], line->fields[0]), dialect);
        else if (line->kind == DRAFT_STATEMENT || (line->kind == DRAFT_RELEASE && i == test->release))
            append_line(rest, line->fields[0], dialect);
    }
    g_string_append_printf(file, "%s%s", file->len > start && rest->len ? "\n" : "", rest->str);
}

char *body_as_input(const GeneratedTest *test)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < test->lines->len; i++) {
        const DraftLine *line = &g_array_index(test->lines, DraftLine, i);
        if (line->kind == DRAFT_RESULT)
            g_string_append_printf(text, "%s = %s;\n", declarator(line->fields[0], line->fields[1]), line->fields[2]);
        else if (line->kind == DRAFT_DECLARATION || line->kind == DRAFT_STATEMENT || line->kind == DRAFT_THROW)
            g_string_append_printf(text, "%s%s\n", line->fields[0], line->kind == DRAFT_THROW ? ";" : "");
    }
    return g_string_free(text, false);
}
