#include "solve/tests/support.h"

#include "solve/execution/calls.h"
#include "solve/tests/literals.h"

#define HELPER "__attribute__((no_profile_instrument_function)) static "

/* Each is needed if the code that comes after it has the text. */
static const struct {
    const char *use, *code;
} helpers[] = {
    {"will_", "/* What the functions that give input will return, and write through their arguments, in turn. */\n"
              "static struct {\n    long result;\n    void *block;\n    const char *bytes[6];\n    size_t sizes[6];\n} "
              "answers[4096];\nstatic unsigned answers_read;\n"},
    {"will_", "static unsigned answers_written;\n\n" HELPER "void will_return(long result)\n{\n"
              "    if (answers_read)\n        answers_written = answers_read = 0;\n"
              "    memset(&answers[answers_written], 0, 2 * sizeof *answers);\n"
              "    answers[answers_written++].result = result;\n}\n"},
    {"will_allocate(", HELPER "void will_allocate(size_t size)\n{\n    will_return(0);\n    answers[answers_written - "
                              "1].block = calloc(size, 1);\n}\n"},
    {"will_write(", HELPER "void will_write(int argument, const char *bytes, size_t size)\n{\n"
                           "    answers[answers_written - 1].bytes[argument] = bytes;\n    answers[answers_written - "
                           "1].sizes[argument] = size;\n}\n"},
    {" give_answer",
     "long give_answer(void *, void *, void *, void *, void *, void *) __asm__(\"give_answer\");\n"
     "__attribute__((no_profile_instrument_function, used))\nlong give_answer(void *a, void *b, void *c, void *d, void "
     "*e, void *f)\n{\n"
     "    void *arguments[6];\n    int i;\n\n"
     "    arguments[0] = a;\n    arguments[1] = b;\n    arguments[2] = c;\n    arguments[3] = d;\n    arguments[4] = "
     "e;\n    arguments[5] = f;\n"
     "    for (i = 0; i < 6; i++)\n        if (answers[answers_read].sizes[i])\n"
     "            memcpy(arguments[i], answers[answers_read].bytes[i], answers[answers_read].sizes[i]);\n"
     "    return answers[answers_read++].result;\n}\n"},
    {"test_same_text(", HELPER "int test_same_text(const char *actual, const char *expected)\n{\n    return actual && "
                               "!strcmp(actual, expected);\n}\n"},
    {"TEST_THROWS(", "#define TEST_THROWS(call) \\\n    do { bool threw = false; try { call; } catch (...) { threw = "
                     "true; } TEST_CHECK(threw); } while (0)\n"},
};

/* `type` is such as "void *(*)(unsigned long, char *)". */
static void append_fake(GString *text, const char *name, const char *type, const Code *code)
{
    const char *middle = strstr(type, "(*)(");
    g_autofree char *result = middle ? g_strchomp(g_strndup(type, (gsize)(middle - type))) : NULL;
    if (!middle)
        return;
    g_autoptr(GString) parameters = g_string_new(""), unused = g_string_new("");
    int depth = 0, count = 0;
    for (const char *start = middle + strlen("(*)("), *at = start; *at && depth >= 0; at++) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth > 0 || (depth == 0 && *at != ','))
            continue;
        g_autofree char *one = g_strstrip(g_strndup(start, (gsize)(at - start))),
                        *own = g_strdup_printf("argument%d", ++count);
        const bool is_named = !IS_ONE_OF(one, "", "void", "...");
        g_string_append_printf(parameters, "%s%s", count > 1 ? ", " : "", is_named ? declarator(one, own) : one);
        if (is_named)
            g_string_append_printf(unused, code->bitcode->is_cxx ? "    static_cast<void>(%s);\n" : "    (void)%s;\n",
                                   own);
        start = at + 1;
    }
    const bool is_void = g_str_equal(result, "void");
    const char *value =
        g_str_has_suffix(result, "*") ? "answers[answers_read++].block" : "answers[answers_read++].result";
    g_string_append_printf(text, "\n" HELPER "%s(%s)\n{\n%s    %s%s;\n}\n", declarator(result, name), parameters->str,
                           unused->str, is_void ? "" : "return ",
                           is_void ? "answers_read++" : cast_code(code, result, value));
}

static void append_fakes(GString *text, const GPtrArray *tests, const Code *code)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tests->len; i++) {
        const GeneratedTest *test = tests->pdata[i];
        for (guint j = 0; !test->is_dropped && j < test->lines->len; j++) {
            const DraftLine *line = &g_array_index(test->lines, DraftLine, j);
            if (line->kind == DRAFT_FAKE && g_hash_table_add(names, line->fields[0]))
                append_fake(text, line->fields[0], line->fields[1], code);
        }
    }
}

/* An unoptimised build needs these from elsewhere, though an optimised one has a copy. */
static bool is_users_copy(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage && !is_from_library(name_of(global));
}

bool has_users_inline_function(const Code *code)
{
    bool has = false;
    for (EACH_FUNCTION(function, code->module))
        has |= !code->bitcode->is_cxx && is_users_copy(function);
    return has;
}

typedef struct {
    GString *text;
    const Code *code;
    TestedProgram built;
    char *const *input_functions;
    bool has_answers;
    GHashTable *done;
} StandIns;

static void add_stand_in(LLVMValueRef global, void *context)
{
    const StandIns *stand_ins = context;
    const Code *code = stand_ins->code;
    const char *name = name_of(global);
    const bool is_function = LLVMIsAFunction(global), is_input = is_function && stand_ins->has_answers &&
                                                                 is_input_function(global, stand_ins->input_functions);
    if (name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] || (!is_input && is_from_library(name)) ||
        g_hash_table_contains(stand_ins->built.definers, name) || !g_hash_table_add(stand_ins->done, (void *)name))
        return;
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    /* In C, this declaration turns an inline definition into a real one. */
    if (is_function && is_users_copy(global) && !code->bitcode->is_cxx)
        g_string_append_printf(stand_ins->text, "extern __typeof__(%s) %s;\n", name, name);
    else if (is_input)
        g_string_append_printf(stand_ins->text, "__asm__(\".pushsection .text; %s: %s give_answer; .popsection\");\n",
                               name, code->target->jump);
    else if (is_function)
        g_string_append_printf(stand_ins->text, "__asm__(\".pushsection .text; .weak %s; %s: %s; .popsection\");\n",
                               name, name, code->target->return_at_once);
    else if (LLVMGetLinkage(global) != LLVMExternalWeakLinkage)
        g_string_append_printf(stand_ins->text,
                               "__asm__(\".pushsection %s; .balign 64; .weak %s; %s: .zero %llu; .popsection\");\n",
                               LLVMIsThreadLocal(global) ? ".tbss" : ".bss", name, name,
                               LLVMTypeIsSized(type) ? LLVMABISizeOfType(code->layout, type) : 0);
}

/* Calls to code that is not built with the tests do nothing, and return zero. */
static void append_stand_ins(GString *text, const GPtrArray *units, char *const *input_functions, bool has_answers)
{
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    StandIns stand_ins = {g_string_new(""), NULL, tested_program_new(), input_functions, has_answers, done};
    for (guint i = 0; i < units->len; i++)
        tested_program_add(&stand_ins.built, NULL, ((const ProgramUnit *)units->pdata[i])->code);
    for (guint i = 0; i < units->len; i++) {
        stand_ins.code = ((const ProgramUnit *)units->pdata[i])->code;
        code_each_import(stand_ins.code, add_stand_in, &stand_ins);
    }
    if (stand_ins.text->len)
        g_string_append_printf(text,
                               "\n/* Stand-ins for input, and for code that is not built with these tests. */\n%s",
                               stand_ins.text->str);
}

void support_append(GString *file, const char *bodies, const GPtrArray *tests, const GPtrArray *units, Dialect dialect,
                    char *const *input_functions)
{
    g_autoptr(GString) text = g_string_new("");
    append_fakes(text, tests, dialect.code);
    const bool has_fakes = text->len, has_answers = strstr(bodies, "will_");
    append_stand_ins(text, units, input_functions, has_answers);
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
        if (strstr(bodies, helpers[i].use) || strstr(text->str, helpers[i].use) || (!i && has_fakes))
            g_string_append_printf(file, "\n%s", helpers[i].code);
    g_string_append(file, text->str);
    bool leaks = false;
    for (guint i = 0; i < tests->len; i++)
        leaks |=
            ((const GeneratedTest *)tests->pdata[i])->leaks && !((const GeneratedTest *)tests->pdata[i])->is_dropped;
    if (leaks)
        g_string_append(file, "\n/* Some tests leave memory that no known function frees, so LeakSanitizer is off. */\n"
                              "int leaks_are_allowed(void) __asm__(\"__lsan_is_turned_off\");\n"
                              "__attribute__((no_profile_instrument_function, weak, visibility(\"default\"))) int "
                              "leaks_are_allowed(void)\n{\n    return 1;\n}\n");
}

/* It keeps its name, since only a function called main may end without a return. */
void support_append_moved_main(GString *file, const Code *code)
{
    const Declarations *declarations = code->bitcode->declarations;
    const Field *declared = g_hash_table_lookup(declarations->symbols, "main");
    const GArray *parameters = declared ? declared_type(declarations, declared->type)->fields : NULL;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(code_function(code, "main")));
    g_string_append_printf(file, "%s main(", LLVMGetTypeKind(result) == LLVMVoidTypeKind ? "void" : "int");
    for (guint i = 0; parameters && i < parameters->len; i++)
        g_string_append_printf(file, "%s%s", i ? ", " : "",
                               declared_type(declarations, g_array_index(parameters, Field, i).type)->spelling);
    g_string_append_printf(file, "%s) __asm__(\"" MOVED_MAIN "\");\n", parameters && !parameters->len ? "void" : "");
}
