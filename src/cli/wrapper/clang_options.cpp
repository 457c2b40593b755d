#include "cli/wrapper/clang_options.h"

#define COMPAT_DRIVER
#include "llvm/shim/compat.h"

#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/StringSaver.h>

using namespace llvm;
namespace options = compat::options;

static ArgumentKind kind_of(const opt::Option &option)
{
    if (option.getKind() == opt::Option::InputClass)
        return ARGUMENT_INPUT;
    const bool is_refused = option.getKind() == opt::Option::UnknownClass || option.hasFlag(options::Unsupported) ||
                            option.matches(options::OPT_clang_ignored_gcc_optimization_f_Group);
    return is_refused ? ARGUMENT_REFUSED : ARGUMENT_OPTION;
}

static void describe(Argument &argument, const opt::Arg &parsed, StringSaver &strings)
{
    const opt::Option option = parsed.getOption();
    argument.kind = kind_of(option);
    argument.option = argument.kind == ARGUMENT_OPTION ? strings.save(option.getPrefixedName()).data() : "";
    argument.values = parsed.getValues().data();
    argument.value_count = parsed.getNumValues();
    argument.is_for_linker = option.hasFlag(options::LinkerInput);
    argument.chooses_action = option.matches(options::OPT_Action_Group) && !option.matches(options::OPT_emit_llvm);
    argument.sets_debug_level = option.matches(options::OPT_g_Group);
}

const Argument *clang_read_arguments(char *const *words, size_t word_count, size_t *count, bool *has_read_files)
{
    static BumpPtrAllocator memory;
    static SmallVector<const char *> expanded(words, words + word_count);
    if (Error error = cl::ExpansionContext(memory, cl::TokenizeGNUCommandLine).expandResponseFiles(expanded)) {
        consumeError(std::move(error));
        expanded.assign(words, words + word_count);
    }
    *has_read_files = !std::equal(expanded.begin(), expanded.end(), words, words + word_count);

    static opt::InputArgList list(expanded.begin(), expanded.end());
    static std::vector<Argument> arguments;
    StringSaver strings(memory);
    for (unsigned next = 0; next < expanded.size();) {
        const unsigned first = next;
        Argument &argument = arguments.emplace_back(Argument{});
        argument.option = "";
        if (!*expanded[first]) {
            argument.kind = ARGUMENT_OPTION;
            next++;
        } else if (std::unique_ptr<opt::Arg> parsed =
                       compat::getDriverOptTable().ParseOneArg(list, next, opt::Visibility(options::ClangOption))) {
            describe(argument, *parsed, strings);
            list.append(parsed.release());
        } else {
            argument.kind = ARGUMENT_UNFINISHED;
            next = static_cast<unsigned>(expanded.size());
        }
        argument.words = &expanded[first];
        argument.word_count = next - first;
    }
    *count = arguments.size();
    return arguments.data();
}
