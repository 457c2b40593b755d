#include "solve/explore/catalogue.h"

#include "solve/tests/releasers.h"

LLVMValueRef module_function(LLVMModuleRef module, const char *symbol)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, symbol),
                 alias = LLVMGetNamedGlobalAlias(module, symbol, strlen(symbol));
    function = alias ? LLVMIsAFunction(LLVMAliasGetAliasee(alias)) : function;
    g_autoptr(GRegex) complete = g_regex_new("(?<=[CD])1(?=[EIB])", G_REGEX_RAW, 0, NULL);
    g_autofree char *base = g_regex_replace_literal(complete, symbol, -1, 0, "2", 0, NULL);
    function = function ? function : LLVMGetNamedFunction(module, base);
    return function && !is_defined_elsewhere(function) ? function : NULL;
}

bool class_is_a(const ObjectClass *class, const ObjectClass *base)
{
    while (class && class != base)
        class = class->base;
    return class;
}

bool class_can_be_blank(const ObjectClass *class)
{
    return class->type->traits & TRAIT_ZEROABLE && (!class->makers->len || class->initialisers->len);
}

static bool is_class(const Type *type)
{
    return (type->kind == TYPE_RECORD || (type->kind == TYPE_OPAQUE && !type->size)) && *type->spelling &&
           !g_str_equal(type->spelling, "void") && !strstr(type->spelling, "_IO_FILE");
}

static ObjectClass *class_of(const Catalogue *catalogue, const Declarations *types, const Type *type)
{
    ObjectClass *class = g_hash_table_lookup(catalogue->classes, type->spelling);
    if (!class) {
        class = g_memdup2(&(ObjectClass){types, type, NULL, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                                         g_ptr_array_new(), g_ptr_array_new(), NULL},
                          sizeof *class);
        g_hash_table_insert(catalogue->classes, (void *)type->spelling, class);
    }
    const Type *base = declared_type(types, type->element);
    if (type->kind == TYPE_RECORD && class->type->kind != TYPE_RECORD) {
        class->types = types;
        class->type = type;
    }
    if (type->kind == TYPE_RECORD && base != type && is_class(base) && !class->base)
        class->base = class_of(catalogue, types, base);
    return class;
}

static bool is_number_type(const Type *type)
{
    return type->kind != TYPE_OPAQUE && type->kind <= TYPE_REAL && *type->spelling;
}

static bool names_length(const Parameter *parameter)
{
    return parameter->role == ROLE_NUMBER && parameter->type->kind <= TYPE_UNSIGNED && parameter->type->size > 1 &&
           !parameter->type->fields->len &&
           g_regex_match_simple("(?i:len|size|count|bytes|^n$|^n_|^num|^sz|^cap)|^n[A-Z]|^$", parameter->name,
                                G_REGEX_RAW, 0);
}

/* Returns false if no sequence can pass it. */
static bool read_parameter(const Catalogue *catalogue, const Declarations *types, const Field *field,
                           Parameter *parameter)
{
    const Type *type = declared_type(types, field->type), *element = declared_type(types, type->element);
    const bool is_constant = g_str_has_prefix(type->spelling, "const ");
    *parameter = (Parameter){ROLE_NULL, field->name, type, element, NULL, false};
    if (type->traits & TRAIT_STRING || (type->kind == TYPE_REFERENCE && element->traits & TRAIT_STRING))
        parameter->role = ROLE_STRING;
    else if (!type_is_pointer(type))
        parameter->role = is_number_type(type) ? ROLE_NUMBER : ROLE_NULL;
    else if (type->kind == TYPE_POINTER && (g_str_equal(element->spelling, "void") ||
                                            (element->size == 1 && element->kind <= TYPE_UNSIGNED && element->kind)))
        parameter->role = is_constant ? ROLE_TEXT : ROLE_BUFFER;
    else if (is_number_type(element) || (element->kind == TYPE_POINTER && *element->spelling))
        parameter->role = ROLE_NUMBERS;
    else if (is_class(element))
        *parameter = (Parameter){ROLE_OBJECT, field->name, type, element, class_of(catalogue, types, element), false};
    return (parameter->role != ROLE_NULL || type->kind == TYPE_POINTER) && !g_str_has_suffix(type->spelling, "&&");
}

/* A void * without a length is someone's context, or a block to free. */
static void find_lengths(Callable *callable)
{
    for (Parameter *parameter = callable->parameters, *end = parameter + callable->parameter_count; parameter < end;
         parameter++) {
        const bool is_array =
            parameter->type->kind == TYPE_POINTER &&
            (parameter->role == ROLE_TEXT || parameter->role == ROLE_BUFFER || parameter->role == ROLE_NUMBERS);
        parameter->has_length = is_array && parameter + 1 < end && names_length(parameter + 1);
        if (parameter->has_length)
            parameter[1].role = ROLE_LENGTH;
        else if (parameter->role == ROLE_BUFFER &&
                 (callable->releases || g_str_equal(parameter->element->spelling, "void")))
            parameter->role = ROLE_NULL;
    }
}

static bool has_only_plain_parameters(const Callable *callable)
{
    for (guint i = 0; i < callable->parameter_count; i++)
        if (callable->parameters[i].role > ROLE_TEXT)
            return false;
    return true;
}

/* Returns false unless each parameter is one argument, and the result fits a register or has storage. */
static bool read_callable(const Catalogue *catalogue, Callable *callable, LLVMValueRef function)
{
    const Declarations *types = callable->unit->code->bitcode->declarations;
    const GArray *fields = callable->signature->fields;
    const bool is_constructor = callable->signature->traits & TRAIT_CONSTRUCTOR;
    const bool has_sret = LLVMCountParams(function) && type_passed(function, 0, "sret");
    if (fields->len > MOST_PARAMETERS || fields->len + has_sret != LLVMCountParams(function) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return false;
    for (guint i = 0; i < fields->len; i++)
        if (!read_parameter(catalogue, types, &g_array_index(fields, Field, i),
                            &callable->parameters[callable->parameter_count++]))
            return false;
    const Type *result = callable->result = declared_type(types, callable->signature->element),
               *element = declared_type(types, result->element);
    callable->gives_storage = is_constructor || has_sret;
    callable->gives = is_constructor                                 ? callable->parameters[0].class
                      : has_sret && is_class(result)                 ? class_of(catalogue, types, result)
                      : type_is_pointer(result) && is_class(element) ? class_of(catalogue, types, element)
                                                                     : NULL;
    if (is_constructor)
        memmove(callable->parameters, callable->parameters + 1, --callable->parameter_count * sizeof(Parameter));
    callable->is_method = callable->parameter_count && g_str_equal(callable->parameters[0].name, "this");
    callable->releases = name_releases(callable->name) && callable->parameter_count > callable->is_method;
    find_lengths(callable);
    /* A static function's callers see to its preconditions. */
    return (!callable->gives_storage || callable->gives || result->traits & TRAIT_STRING) &&
           (LLVMGetLinkage(function) != LLVMInternalLinkage || callable->is_method || is_constructor ||
            has_only_plain_parameters(callable));
}

static void file_under_classes(Callable *callable)
{
    ObjectClass *first = callable->parameter_count ? callable->parameters[0].class : NULL;
    if (callable_is_destructor(callable)) {
        if (first)
            first->destructor = callable;
        return;
    }
    const bool gives_constant = g_str_has_prefix(callable->result->spelling, "const ");
    for (ObjectClass *class = callable->gives; class && !gives_constant; class = class->base)
        g_ptr_array_add(class->makers, callable);
    for (guint i = 0; i < callable->parameter_count; i++)
        if (callable->parameters[i].class)
            g_ptr_array_add(callable->parameters[i].class->users, callable);
    const bool is_value = is_number_type(callable->result) || callable->result->traits & TRAIT_STRING ||
                          g_str_equal(callable->result->spelling, "const char *");
    if (first && callable->is_method && callable->parameter_count == 1 && callable->signature->traits & TRAIT_CONST &&
        is_value)
        g_ptr_array_add(first->getters, callable);
    else if (first && callable->releases && callable->parameter_count == 1)
        g_ptr_array_add(first->releasers, callable);
    else if (first && !callable->gives && name_initialises(callable->name) && first->type->traits & TRAIT_ZEROABLE)
        g_ptr_array_add(first->initialisers, callable);
}

Catalogue catalogue_of(const GPtrArray *units)
{
    const Catalogue catalogue = {g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < units->len; i++) {
        const ProgramUnit *unit = units->pdata[i];
        const Declarations *types = unit->code->bitcode->declarations;
        g_autoptr(GList) symbols = g_list_sort(g_hash_table_get_keys(types->symbols), (GCompareFunc)strcmp);
        for (const GList *symbol = symbols; symbol; symbol = symbol->next) {
            const Field *declared = g_hash_table_lookup(types->symbols, symbol->data);
            const Type *signature = declared_type(types, declared->type);
            const bool can_call = signature->kind == TYPE_SIGNATURE && signature->traits &&
                                  !g_str_equal(symbol->data, "main") &&
                                  (*declared->name || signature->traits & (TRAIT_CONSTRUCTOR | TRAIT_DESTRUCTOR));
            LLVMValueRef function = can_call ? module_function(unit->code->module, symbol->data) : NULL;
            Callable callable = {
                catalogue.callables->len, unit, declared->name, symbol->data, signature, .result = NULL};
            if (!function ||
                (LLVMGetLinkage(function) != LLVMInternalLinkage && !g_hash_table_add(seen, symbol->data)) ||
                !read_callable(&catalogue, &callable, function))
                continue;
            g_ptr_array_add(catalogue.callables, g_memdup2(&callable, sizeof callable));
            file_under_classes(catalogue.callables->pdata[callable.number]);
        }
    }
    return catalogue;
}
