// Every difference between the versions of clang and LLVM that footpath builds against, 19 to 22. Each name here means
// the same with all of them. Only version.cpp also looks at the version.

#include <llvm/Config/llvm-config.h>

// LLVM has changed what code means without breaking its build. Raise the limit only when the tests pass.
#if LLVM_VERSION_MAJOR < 19 || LLVM_VERSION_MAJOR > 22
#error "footpath works with LLVM 19 to 22"
#endif

// A shim defines the COMPAT_ names of the parts that it uses, since each costs seconds to compile. Each part
// has a guard of its own.

#if defined(COMPAT_DRIVER) && !defined(COMPAT_DRIVER_INCLUDED)
#define COMPAT_DRIVER_INCLUDED
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
namespace compat
{
using clang::getDriverOptTable;
namespace options = clang::options;
} // namespace compat
#else
#include <clang/Driver/Options.h>
namespace compat
{
using clang::driver::getDriverOptTable;
namespace options = clang::driver::options;
} // namespace compat
#endif
#endif

#if defined(COMPAT_AST) && !defined(COMPAT_AST_INCLUDED)
#define COMPAT_AST_INCLUDED
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>

namespace compat
{
inline unsigned bit_width(const clang::FieldDecl &field)
{
#if LLVM_VERSION_MAJOR >= 20
    return field.getBitWidthValue();
#else
    return field.getBitWidthValue(field.getASTContext());
#endif
}

// The label in C's `break outer` or `continue outer`; null for any other statement.
inline clang::LabelDecl *loop_label([[maybe_unused]] const clang::Stmt &statement)
{
#if LLVM_VERSION_MAJOR >= 22
    if (const auto *jump = llvm::dyn_cast<clang::LoopControlStmt>(&statement))
        return const_cast<clang::LabelDecl *>(jump->getLabelDecl());
#endif
    return nullptr;
}

inline clang::Attr *constructor_attribute(clang::ASTContext &context, int priority)
{
#if LLVM_VERSION_MAJOR >= 22
    return clang::ConstructorAttr::CreateImplicit(
        context,
        clang::IntegerLiteral::Create(context, llvm::APInt(32, static_cast<uint64_t>(priority)), context.IntTy, {}));
#else
    return clang::ConstructorAttr::CreateImplicit(context, priority);
#endif
}

inline void set_loop_label([[maybe_unused]] clang::Stmt &jump, [[maybe_unused]] clang::LabelDecl *label)
{
#if LLVM_VERSION_MAJOR >= 22
    llvm::cast<clang::LoopControlStmt>(jump).setLabelDecl(label);
#endif
}
} // namespace compat
#endif

#if defined(COMPAT_PLUGIN) && !defined(COMPAT_PLUGIN_INCLUDED)
#define COMPAT_PLUGIN_INCLUDED
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif
#endif

#if defined(COMPAT_IR) && !defined(COMPAT_IR_INCLUDED)
#define COMPAT_IR_INCLUDED
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#if LLVM_VERSION_MAJOR >= 20
#include <llvm/Transforms/Utils/Instrumentation.h>
#else
#include <llvm/Transforms/Instrumentation.h>
#endif

namespace compat
{
inline void set_not_captured(llvm::CallBase &call, unsigned argument)
{
#if LLVM_VERSION_MAJOR >= 21
    call.addParamAttr(argument, llvm::Attribute::getWithCaptureInfo(call.getContext(), llvm::CaptureInfo::none()));
#else
    call.addParamAttr(argument, llvm::Attribute::NoCapture);
#endif
}

// Whether the first comparison makes the second true, given the same operands.
inline bool implies(llvm::CmpInst::Predicate first, llvm::CmpInst::Predicate second)
{
#if LLVM_VERSION_MAJOR >= 20
    return llvm::ICmpInst::isImpliedByMatchingCmp(first, second).value_or(false);
#else
    return llvm::CmpInst::isImpliedTrueByMatchingCmp(first, second);
#endif
}

inline llvm::TypeBasedAAResult type_based_aliases()
{
#if LLVM_VERSION_MAJOR >= 20
    return llvm::TypeBasedAAResult(/*UsingTypeSanitizer=*/false);
#else
    return llvm::TypeBasedAAResult();
#endif
}

inline llvm::SCEVExpander expander(llvm::ScalarEvolution &evolution)
{
#if LLVM_VERSION_MAJOR >= 22
    return llvm::SCEVExpander(evolution, "", false);
#else
    return llvm::SCEVExpander(evolution, evolution.getDataLayout(), "", false);
#endif
}

inline bool peel_first_turn(llvm::Loop &loop, llvm::LoopInfo &loops, llvm::ScalarEvolution &evolution,
                            llvm::DominatorTree &dominators, llvm::AssumptionCache &assumptions)
{
    llvm::ValueToValueMapTy copies;
#if LLVM_VERSION_MAJOR >= 21
    return llvm::peelLoop(&loop, 1, false, &loops, &evolution, dominators, &assumptions, false, copies);
#else
    return llvm::peelLoop(&loop, 1, &loops, &evolution, dominators, &assumptions, false, copies);
#endif
}
} // namespace compat
#endif
