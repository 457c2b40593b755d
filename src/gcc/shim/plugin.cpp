// Registers the plugin's callbacks and passes with GCC.
#include "gcc/shim/build.h"
#include "gcc/shim/hooks.h"
#include "gcc/shim/language.hpp"
#include "gcc/shim/machine.h"
#include "gcc/shim/marks.hpp"
#include "mapping/front_end.h"

#include <c-family/c-pragma.h>
#include <context.h>
#include <cpplib.h>
#include <plugin-version.h>
#include <toplev.h>

// GCC loads no plugin without it. docs/reference/compilers.md says what it declares.
__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

using namespace footpath;

namespace
{

const char *plugin_name;
int wants_statement_starts, level_outside_lowering = -1;

void describe_inputs()
{
    const bool is_file = strcmp(gcc_input_file(), "-") != 0 && *gcc_input_file();
    hook_main_source(is_file ? main_input_filename : nullptr);
    for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table) && !cpp_get_options(parse_in)->preprocessed; i++) {
        const line_map_ordinary *map = &line_table->info_ordinary.maps[i];
        if (map->reason == LC_ENTER && !gcc_is_system_file(map->to_file, map->sysp) && !MAIN_FILE_P(map))
            hook_source_file(map->to_file);
    }
    hook_configuration(gcc_version.basever, strlen(gcc_version.basever));
    for (unsigned i = 1; i < save_decoded_options_count; i++) {
        const char *text = save_decoded_options[i].orig_option_with_args_text;
        if (startswith(text, "-D") || startswith(text, "-U") || startswith(text, "-std"))
            hook_configuration(text, strlen(text));
    }
}

template <class Base> class Pass : public Base
{
public:
    using Job = unsigned (*)();

    Pass(opt_pass_type type, const char *name, Job job)
        : Base({type, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), job(job)
    {
    }
    unsigned execute(function * /*unused*/) override { return seen_error() ? 0 : job(); }
    opt_pass *clone() override { return new Pass(this->type, this->name, job); }

private:
    Job job;
};

void add_pass(opt_pass *pass, pass_positioning_ops side, const char *neighbour)
{
    register_pass_info place = {pass, neighbour, 1, side};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
}

unsigned insert_placeholders()
{
    describe_inputs();
    hook_insert_placeholders();
    return 0;
}

unsigned lower_placeholders()
{
    hook_lower_placeholders();
    return need_ssa_update_p(cfun) ? TODO_update_ssa | TODO_cleanup_cfg : 0;
}

// The linker will not have the plugin.
unsigned lower_before_linking()
{
    return flag_generate_lto ? lower_placeholders() : 0;
}

// GCC copies a cleanup for each way out of its scope only when it optimises, and the map must not depend on that.
unsigned begin_lowering()
{
    level_outside_lowering = std::exchange(optimize, 0);
    return 0;
}

unsigned end_lowering()
{
    if (level_outside_lowering >= 0)
        optimize = std::exchange(level_outside_lowering, -1);
    return 0;
}

void (*set_function_for_target)(tree);

// A pragma or an attribute makes GCC set its options again, as <immintrin.h> does.
void set_function(tree function)
{
    if (symtab->state == PARSING)
        optimize = TREE_OPTIMIZATION(optimization_current_node)->x_optimize;
    set_function_for_target(function);
    if (symtab->state != PARSING)
        return;
    debug_nonbind_markers_p = 1;
    if (function && language_folds_early(function))
        optimize = 0;
}

unsigned end_parsing()
{
    debug_nonbind_markers_p = wants_statement_starts;
    return 0;
}

template <void (*job)()> unsigned as_pass()
{
    job();
    return 0;
}

void add_passes()
{
    using FunctionPass = Pass<gimple_opt_pass>;
    add_pass(new FunctionPass(GIMPLE_PASS, "*footpath_parsed", end_parsing), PASS_POS_INSERT_BEFORE, "lower");
    add_pass(new FunctionPass(GIMPLE_PASS, "*footpath_begin", begin_lowering), PASS_POS_INSERT_BEFORE, "eh");
    add_pass(new FunctionPass(GIMPLE_PASS, "*footpath_end", end_lowering), PASS_POS_INSERT_AFTER, "eh");
    add_pass(new Pass<simple_ipa_opt_pass>(SIMPLE_IPA_PASS, "footpath", insert_placeholders), PASS_POS_INSERT_BEFORE,
             "build_ssa_passes");
    add_pass(new FunctionPass(GIMPLE_PASS, "footpath_early", lower_before_linking), PASS_POS_INSERT_BEFORE,
             "release_ssa");
    // Only -O1 and above have the first of these.
    add_pass(new FunctionPass(GIMPLE_PASS, "footpath_lower", lower_placeholders), PASS_POS_INSERT_AFTER, "stdarg");
    add_pass(new FunctionPass(GIMPLE_PASS, "footpath_last", lower_placeholders), PASS_POS_INSERT_BEFORE, "cplxlower0");
    using MachinePass = Pass<rtl_opt_pass>;
    add_pass(new MachinePass(RTL_PASS, "*footpath_read", as_pass<read_machine_code>), PASS_POS_INSERT_BEFORE,
             "shorten");
    add_pass(new MachinePass(RTL_PASS, "*footpath_print", as_pass<print_tables>), PASS_POS_INSERT_AFTER, "final");
}

// GCC counts each placeholder and each addition to a path sum as an instruction, and a call costs more with a frame.
void allow_for_probes()
{
    enum { GROWTH = 6 };
    SET_OPTION_IF_UNSET(&global_options, &global_options_set, param_early_inlining_insns,
                        param_early_inlining_insns * GROWTH);
    SET_OPTION_IF_UNSET(&global_options, &global_options_set, param_max_inline_insns_auto,
                        param_max_inline_insns_auto * GROWTH * 2 / 3);
    SET_OPTION_IF_UNSET(&global_options, &global_options_set, param_inline_unit_growth,
                        param_inline_unit_growth * 7 / 4);
    SET_OPTION_IF_UNSET(&global_options, &global_options_set, param_max_inline_insns_single,
                        param_max_inline_insns_single * GROWTH / 2);
}

void start_unit(void * /*event*/, void * /*unused*/)
{
    if (POINTER_SIZE != 64)
        gcc_fail("only 64-bit programs are supported");
    wants_statement_starts = std::exchange(debug_nonbind_markers_p, 1);
    set_function_for_target = std::exchange(targetm.set_current_function, set_function);
    // A precompiled header has no marks, and no places of tokens.
    cpp_get_callbacks(parse_in)->valid_pch = nullptr;
    gcc_watch_headers();
    declare_marks(plugin_name);
    language_start_unit();
}

// A part that is split off would need its function's frame.
void override_gate(void *gate, void * /*unused*/)
{
    if (current_pass && !strcmp(current_pass->name, "fnsplit"))
        *static_cast<bool *>(gate) = false;
}

// Or GCC would fold two calls into one while it parses them.
void admit_effects(tree declaration)
{
    if (declaration && TREE_CODE(declaration) == FUNCTION_DECL && !fndecl_built_in_p(declaration) &&
        !DECL_ARTIFICIAL(declaration) && notes_want(pure(DECL_SOURCE_LOCATION(declaration))))
        gcc_admit_effects(declaration);
}

template <void (*job)(tree)> void with_function(void *function, void * /*unused*/)
{
    job(static_cast<tree>(function));
}

} // namespace

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin_info, plugin_gcc_version *version)
{
    if (strcmp(version->basever, gcc_version.basever) != 0) {
        fprintf(stderr, "footpath: its plugin was built for GCC %s, and this is GCC %s\n  Build footpath again.\n",
                gcc_version.basever, version->basever);
        return 1;
    }
    plugin_name = plugin_info->base_name;
    for (int i = 0; i < plugin_info->argc; i++)
        hook_escaped_option(plugin_info->argv[i].value);
    if (optimize)
        hook_option("optimize");
    hook_input_file(in_fnames[0]);
    allow_for_probes();
    register_callback(plugin_name, PLUGIN_START_UNIT, start_unit, nullptr);
    register_callback(plugin_name, PLUGIN_START_PARSE_FUNCTION, with_function<language_start_function>, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, with_function<language_mark_function>, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, with_function<language_finish_function>, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_DECL, with_function<admit_effects>, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, with_function<admit_effects>, nullptr);
    register_callback(plugin_name, PLUGIN_OVERRIDE_GATE, override_gate, nullptr);
    add_passes();
    return 0;
}
