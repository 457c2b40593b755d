#include "clang/inputs.hpp"

#include "mapping/front_end.h"

#include <clang/Serialization/ASTReader.h>

using namespace clang;

namespace footpath
{

static void describe_precompiled(ASTReader &reader, const Spelling &spelling)
{
    for (serialization::ModuleFile &file : reader.getModuleManager()) {
        if (file.Kind != serialization::MK_PCH && file.Kind != serialization::MK_MainFile)
            continue;
        reader.visitInputFiles(file, true, false, [&](const serialization::InputFile &input, bool) {
            if (const OptionalFileEntryRef entry = input.getFile(); entry && !spelling.is_system(*entry))
                hook_source_file(entry->getName().str().c_str());
        });
    }
}

void describe_inputs(const CompilerInstance &compiler, const Spelling &spelling)
{
    const SourceManager &sources = compiler.getSourceManager();
    const FileID main = sources.getMainFileID();
    // Such a file is often a temporary one, and its line markers name the source.
    if (compiler.getFrontendOpts().Inputs.front().getKind().isPreprocessed()) {
        hook_main_source(sources.getPresumedLoc(sources.getLocForEndOfFile(main)).getFilename());
        return;
    }
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(main);
    const bool is_file = entry && compiler.getFrontendOpts().Inputs.front().getFile() != "-";
    hook_main_source(is_file ? entry->getName().str().c_str() : nullptr);

    for (unsigned i = 0; i < sources.local_sloc_entry_size(); i++) {
        const SrcMgr::SLocEntry &read = sources.getLocalSLocEntry(i);
        if (read.isFile() && read.getFile().getContentCache().OrigEntry &&
            !spelling.is_system(SourceLocation::getFromRawEncoding(read.getOffset())))
            hook_source_file(read.getFile().getName().str().c_str());
    }
    if (const IntrusiveRefCntPtr<ASTReader> reader = compiler.getASTReader())
        describe_precompiled(*reader, spelling);
}

} // namespace footpath
