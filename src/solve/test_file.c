#include "solve/test_file.h"

#include "base/file_names.h"
#include "solve/execution/calls.h"

#define OPENING "/*\n * Written by footpath solve"

static const char support[] =
    "#pragma GCC diagnostic ignored \"-Wunused-value\"\n#pragma GCC diagnostic ignored \"-Wunused-result\"\n"
    "#define FOOTPATH_NEW(type, count) ((type *)__builtin_calloc(count, sizeof(type)))\n\n"
    "/* A test cannot know who should free its inputs or its result, so leaks are not reported. */\n"
    "int footpath_leaks_are_off(void) __asm__(\"__lsan_is_turned_off\");\n"
    "__attribute__((no_profile_instrument_function)) int footpath_leaks_are_off(void) { return 1; }\n";

static const char answers[] =
    "\n/* What functions that give input will return, and write through their arguments, in turn. */\n"
    "static struct { long result; const char *bytes[6]; unsigned long sizes[6]; } footpath_script[4096];\n"
    "static unsigned footpath_written, footpath_read;\n\n"
    "__attribute__((no_profile_instrument_function)) static void footpath_expect(long result)\n{\n"
    "    if (footpath_read)\n        footpath_written = footpath_read = 0;\n"
    "    __builtin_memset(&footpath_script[footpath_written], 0, sizeof *footpath_script);\n"
    "    footpath_script[footpath_written++].result = result;\n}\n\n"
    "__attribute__((no_profile_instrument_function, unused))\n"
    "static void footpath_fill(int argument, const char *bytes, unsigned long size)\n{\n"
    "    footpath_script[footpath_written - 1].bytes[argument] = bytes;\n"
    "    footpath_script[footpath_written - 1].sizes[argument] = size;\n}\n\n"
    "long footpath_answer(void *, void *, void *, void *, void *, void *) __asm__(\"footpath_answer\");\n"
    "__attribute__((no_profile_instrument_function, used))\n"
    "long footpath_answer(void *a, void *b, void *c, void *d, void *e, void *f)\n{\n"
    "    void *arguments[6];\n    int i;\n"
    "    arguments[0] = a, arguments[1] = b, arguments[2] = c, arguments[3] = d, arguments[4] = e, arguments[5] = f;\n"
    "    for (i = 0; i < 6; i++)\n        if (footpath_script[footpath_read].sizes[i])\n"
    "            __builtin_memcpy(arguments[i], footpath_script[footpath_read].bytes[i], "
    "footpath_script[footpath_read].sizes[i]);\n"
    "    return footpath_script[footpath_read++].result;\n}\n";

/* On one line, and unable to end the comment that it is in. */
static char *for_comment(const char *text)
{
    GString *safe = g_string_new_len(text, (gssize)strlen(text));
    g_string_replace(safe, "*/", "* /", 0);
    g_string_replace(safe, "/*", "/ *", 0);
    g_string_replace(safe, "??", "? ?", 0);
    return g_strdelimit(g_string_free(safe, false), "\r\n", ' ');
}

/* An unoptimised build needs these from elsewhere, though an optimised one has a copy. */
static bool is_only_a_copy(LLVMValueRef global)
{
    return LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage;
}

/* Nothing gives a gnu_inline function a definition, so it has to be inlined. */
static bool has_users_inline_function(const Code *code)
{
    bool has = false;
    for (EACH_FUNCTION(function, code->module))
        has |= !code->bitcode->is_cxx && is_only_a_copy(function) && !is_from_library(name_of(function));
    return has;
}

static void append_heading(GString *file, const Code *code)
{
    const Bitcode *bitcode = code->bitcode;
    g_autoptr(GString) command =
        g_string_new(bitcode->is_cxx ? "footpath-c++" WRAPPER_SUFFIX : "footpath-cc" WRAPPER_SUFFIX);
    for (char **flag = bitcode->flags; *flag; flag++) {
        const bool is_plain = !(*flag)[strspn(*flag, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_=+./-")];
        g_autofree char *word = is_plain ? g_strdup(*flag) : g_shell_quote(*flag);
        if (!g_str_has_prefix(*flag, "-D"))
            g_string_append_printf(command, " %s", word);
    }
    g_string_append(command, has_users_inline_function(code) ? " -O1" : "");
    g_autofree char *shown = for_comment(command->str);
    g_string_append_printf(file,
                           OPENING ": one call for each path that had not run. They check no results.\n"
                                   " * Build it alone: %s THIS_FILE\n */\n",
                           shown);
    for (char **flag = bitcode->flags; *flag; flag++) {
        g_auto(GStrv) macro = g_str_has_prefix(*flag, "-D") ? g_strsplit(*flag + 2, "=", 2) : NULL;
        if (macro && *macro)
            g_string_append_printf(file, "#ifndef %.*s\n#define %s %s\n#endif\n", (int)strcspn(*macro, "("), *macro,
                                   *macro, macro[1] ? macro[1] : "1");
    }
}

static bool is_plain_symbol(const char *name)
{
    return !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

static void append_variable(GString *lines, const Code *code, LLVMValueRef global)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    if (is_plain_symbol(name_of(global)) && LLVMGetLinkage(global) != LLVMExternalWeakLinkage)
        g_string_append_printf(lines,
                               "    \".pushsection %s\\n.balign 64\\n.weak %s\\n%s: .zero %llu\\n.popsection\\n\"\n",
                               LLVMIsThreadLocal(global) ? ".tbss" : ".bss", name_of(global), name_of(global),
                               LLVMTypeIsSized(type) ? LLVMABISizeOfType(code->layout, type) : 0);
}

/* In C, this declaration turns an inline definition into a real one. */
static void append_inline_functions(GString *file, const Code *code)
{
    for (EACH_FUNCTION(function, code->module))
        if (is_only_a_copy(function) && !is_from_library(name_of(function)) && is_plain_symbol(name_of(function)))
            g_string_append_printf(file, "extern __typeof__(%s) %s;\n", name_of(function), name_of(function));
}

/* Calls to other files do nothing, unless those are linked in: no test depends on what they do. */
static void append_stand_ins(GString *file, const Code *code, char *const *input_functions, bool has_answers)
{
    g_autoptr(GString) lines = g_string_new("");
    for (EACH_FUNCTION(function, code->module)) {
        const char *name = name_of(function);
        const bool is_input = has_answers && is_input_function(function, input_functions);
        const bool is_absent = LLVMIsDeclaration(function) || (code->bitcode->is_cxx && is_only_a_copy(function));
        if (!is_absent || !LLVMGetFirstUse(function) || (!is_input && is_from_library(name)) || !is_plain_symbol(name))
            continue;
        if (is_input)
            g_string_append_printf(lines, "    \"%s: %s footpath_answer\\n\"\n", name, code->target->jump);
        else
            g_string_append_printf(lines, "    \".weak %s\\n%s: %s\\n\"\n", name, name, code->target->return_at_once);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(code->module); global; global = LLVMGetNextGlobal(global))
        if ((LLVMIsDeclaration(global) || is_only_a_copy(global)) && !is_from_library(name_of(global)))
            append_variable(lines, code, global);
    if (lines->len)
        g_string_append_printf(file,
                               "\n/* Stand-ins for input, and for the rest of the program. */\n__asm__(\".pushsection "
                               ".text\\n\"\n%s    \".popsection\");\n",
                               lines->str);
}

/* It keeps its name, since only a function called main may end without a return. */
static void append_moved_main(GString *file, const Code *code)
{
    const Declarations *declarations = code->bitcode->declarations;
    const Field *declared = g_hash_table_lookup(declarations->symbols, "main");
    const GArray *parameters = declared ? declared_type(declarations, declared->type)->fields : NULL;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(code_function(code, "main")));
    g_string_append_printf(file, "%s main(", LLVMGetTypeKind(result) == LLVMVoidTypeKind ? "void" : "int");
    for (guint i = 0; parameters && i < parameters->len; i++)
        g_string_append_printf(file, "%s%s", i ? ", " : "",
                               declared_type(declarations, g_array_index(parameters, Field, i).type)->spelling);
    g_string_append(file, ") __asm__(\"" MOVED_MAIN "\");\n");
}

static void append_test(GString *file, const GeneratedTest *test, guint number)
{
    g_auto(Path) path;
    path_init(&path, test->function, test->solved->path, NO_NODE);
    g_autofree char *name = for_comment(test->function->name), *id = path_id(&path);
    g_string_append_printf(file, "\n/*\n * %s #%s\n", name, id);
    g_autoptr(GArray) choices = path_choices(&path);
    for (guint i = 0; i < choices->len; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        g_autofree char *text = for_comment(choice.decision->text), *outcome = for_comment(choice.outcome->value);
        const Position at = choice.decision->at;
        g_autofree char *elsewhere = for_comment(at.file == test->function->at.file ? "" : file_for_display(at.file));
        g_string_append_printf(file, " * %5u  %s  is %s%s%s\n", at.line, text, outcome, *elsewhere ? "  in " : "",
                               elsewhere);
    }
    g_string_append_printf(file, " */\nFOOTPATH_TEST void footpath_test_%u(void)\n{\n%s}\n", number,
                           test->solved->test);
}

GBytes *test_file_of(const Code *code, const GArray *tests, char *const *input_functions, GError **error)
{
    g_autofree char *source = file_resolve(code->bitcode->main_file);
    if (strpbrk(source, "\"\n\r")) {
        fail(error, "%s: an #include cannot name a file with a quote or a line break in its path", source);
        return NULL;
    }
    bool has_answers = false;
    for (guint i = 0; i < tests->len; i++)
        has_answers |= strstr(g_array_index(tests, GeneratedTest, i).solved->test, "footpath_") != NULL;
    GString *file = g_string_new("");
    append_heading(file, code);
    const bool has_main = code_function(code, "main");
    if (has_main)
        append_moved_main(file, code);
    g_string_append_printf(
        file, "#include \"%s\"\n\n#define FOOTPATH_TEST __attribute__((no_profile_instrument_function)) static\n%s%s",
        source, support, has_answers ? answers : "");
    if (!code->bitcode->is_cxx)
        append_inline_functions(file, code);
    append_stand_ins(file, code, input_functions, has_answers);
    for (guint i = 0; i < tests->len; i++)
        append_test(file, &g_array_index(tests, GeneratedTest, i), i + 1);
    if (has_main)
        g_string_append(file, "\n#define main footpath_tests\nint main(void) __asm__(\"main\");");
    g_string_append(file, "\n__attribute__((no_profile_instrument_function)) int main(void)\n{\n");
    for (guint i = 0; i < tests->len; i++)
        g_string_append_printf(file, "    footpath_test_%u();\n", i + 1);
    return g_string_free_to_bytes(g_string_append(file, "    return 0;\n}\n"));
}

bool is_test_file(GBytes *text)
{
    return g_bytes_get_size(text) > strlen(OPENING) && !memcmp(g_bytes_get_data(text, NULL), OPENING, strlen(OPENING));
}
