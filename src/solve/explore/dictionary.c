#include "solve/explore/dictionary.h"

#include "base/intern.h"

enum { LONGEST_STRING = 4096 };

Dictionary dictionary_new(void)
{
    static const int64_t numbers[] = {0, 1, 2, 3, -1, 10, 100, 255, 256, 1000, INT32_MAX, INT32_MIN};
    static const double reals[] = {0, 1, -1, 0.5, 2.5, 100, 1e10, -1e10, 1e-10};
    static const char bytes[] = "abcxyzABC0129 \n";
    static const char *const strings[] = {
        "", "a", "b", "1", "0", "-1", "abc", "2.5", "0x1F", "true", "\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x99\x82"};
    const Dictionary dictionary = {g_array_new(false, false, sizeof *numbers), g_array_new(false, false, sizeof *reals),
                                   g_byte_array_new(), g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    g_array_append_vals(dictionary.numbers, numbers, G_N_ELEMENTS(numbers));
    g_array_append_vals(dictionary.reals, reals, G_N_ELEMENTS(reals));
    g_byte_array_append(dictionary.bytes, (const uint8_t *)bytes, (guint)strlen(bytes));
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_ptr_array_add(dictionary.strings, (void *)strings[i]);
    return dictionary;
}

static void add_constant(Dictionary *dictionary, GArray *own, LLVMValueRef value)
{
    LLVMBool is_lossy = false;
    if (LLVMIsAConstantFP(value))
        g_array_append_vals(dictionary->reals, &(double){LLVMConstRealGetDouble(value, &is_lossy)}, 1);
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return;
    const int64_t number = LLVMConstIntGetSExtValue(value);
    g_array_append_val(own, number);
    /* A byte counts once for each function, however often a macro repeats it there. */
    if (number > INT8_MIN && number <= UINT8_MAX && number) {
        guint earlier = 0;
        while (g_array_index(own, int64_t, earlier) != number)
            earlier++;
        g_byte_array_append(dictionary->bytes, &(uint8_t){(uint8_t)number}, earlier + 1 == own->len);
    }
}

static GArray *numbers_of(Dictionary *dictionary, LLVMValueRef function)
{
    GArray *own = g_array_new(false, false, sizeof(uint64_t));
    for (EACH_BLOCK(block, function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            const LLVMOpcode opcode = opcode_of(instruction);
            const bool is_telling = opcode == LLVMICmp || opcode == LLVMFCmp || opcode == LLVMSub ||
                                    opcode == LLVMSRem || opcode == LLVMURem || opcode == LLVMAnd;
            for (unsigned i = 0; is_telling && i < 2; i++)
                add_constant(dictionary, own, LLVMGetOperand(instruction, i));
            for (unsigned i = 1; opcode == LLVMSwitch && i < LLVMGetNumSuccessors(instruction); i++)
                add_constant(dictionary, own, shim_case_value(instruction, i));
        }
    }
    g_array_append_vals(dictionary->numbers, own->data, own->len);
    return own;
}

static void add_strings(Dictionary *dictionary, const Code *code, bool has_logic)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(code->module); global; global = LLVMGetNextGlobal(global)) {
        LLVMValueRef value = LLVMIsDeclaration(global) ? NULL : LLVMIsAConstantDataArray(LLVMGetInitializer(global));
        size_t length = 0;
        const char *text = value && LLVMIsConstantString(value) ? LLVMGetAsString(value, &length) : NULL;
        /* Messages and names of functions are not what code looks for in its input. */
        const bool is_prose = text && (g_str_has_prefix(name_of(global), "__") || (has_logic && length > 32));
        if (text && !is_prose && length < LONGEST_STRING && *text)
            g_ptr_array_add(dictionary->strings, g_strndup(text, length));
    }
}

void dictionary_add(Dictionary *dictionary, const Code *code, bool has_logic)
{
    add_strings(dictionary, code, has_logic);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, code->module))
        if (has_logic && !LLVMIsDeclaration(function))
            g_hash_table_insert(own, function, numbers_of(dictionary, function));
    for (EACH_FUNCTION(function, code->module)) {
        GArray *numbers =
            g_hash_table_contains(own, function) ? g_array_copy(g_hash_table_lookup(own, function)) : NULL;
        g_autoptr(GPtrArray) calls = numbers ? calls_in(function) : NULL;
        for (guint i = 0; calls && i < calls->len; i++) {
            const GArray *more = g_hash_table_lookup(own, callee_of(calls->pdata[i]));
            if (more)
                g_array_append_vals(numbers, more->data, more->len);
        }
        if (numbers && numbers->len)
            g_hash_table_insert(dictionary->by_symbol, (void *)intern(name_of(function)), numbers);
    }
}
