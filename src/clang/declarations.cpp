#include "clang/declarations.hpp"

#include "mapping/front_end.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/TypeOrdering.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>

using namespace clang;

namespace footpath
{

namespace
{

bool is_public(const Decl *declaration)
{
    for (; declaration; declaration = dyn_cast_or_null<Decl>(declaration->getDeclContext()))
        if (declaration->getAccess() == AS_private || declaration->getAccess() == AS_protected ||
            declaration->getParentFunctionOrMethod())
            return false;
    return true;
}

class Describer
{
public:
    explicit Describer(ASTContext &context) : context(context), symbols(context), policy(context.getPrintingPolicy())
    {
        policy.SuppressUnwrittenScope = true;
        policy.AnonymousTagLocations = false;
    }

    void add(const ValueDecl *declaration)
    {
        if (!added.insert(declaration->getCanonicalDecl()).second)
            return;
        const auto *function = dyn_cast<FunctionDecl>(declaration);
        const uint32_t type = function ? enqueue({QualType(), function}) : index_of(declaration->getType());
        hook_symbol(symbols.getName(declaration).c_str(), name_of(declaration).c_str(), type);
    }

    void finish()
    {
        // Describing one type finds others, so the queue grows.
        for (size_t next = 0; next < queue.size();) {
            const auto [type, function] = queue[next++];
            function ? describe_signature(function) : describe(type);
        }
    }

private:
    uint32_t enqueue(std::pair<QualType, const FunctionDecl *> entry)
    {
        queue.push_back(entry);
        return static_cast<uint32_t>(queue.size() - 1);
    }

    uint32_t index_of(QualType type)
    {
        type = type.getCanonicalType().getUnqualifiedType();
        const auto known = indexes.find(type);
        return known != indexes.end() ? known->second : indexes[type] = enqueue({type, nullptr});
    }

    static std::string if_writable(const std::string &text)
    {
        const StringRef words(text);
        return words.contains("(unnamed") || words.contains("(anonymous") || words.contains("(lambda") ? "" : text;
    }

    // A method is named as it is called on an object.
    std::string name_of(const ValueDecl *declaration) const
    {
        const auto *method = dyn_cast<CXXMethodDecl>(declaration);
        if (!is_public(declaration) || isa<CXXConstructorDecl, CXXDestructorDecl>(declaration) ||
            declaration->getFriendObjectKind() ||
            (method && (method->getRefQualifier() == RQ_RValue || method->isExplicitObjectMemberFunction())))
            return "";
        std::string name;
        llvm::raw_string_ostream stream(name);
        declaration->getNameForDiagnostic(stream, policy, true);
        return if_writable(name);
    }

    TypeKind kind_of(QualType type) const
    {
        if (type->isFunctionType())
            return TYPE_CODE;
        if (type->isIncompleteType() || !type->isConstantSizeType())
            return TYPE_OPAQUE;
        if (type->isPointerType() || type->isReferenceType())
            return type->isPointerType() ? TYPE_POINTER : TYPE_REFERENCE;
        if (type->isConstantArrayType())
            return TYPE_ARRAY;
        if (const RecordDecl *record = type->getAsRecordDecl()) {
            // A library's classes have invariants that no input may break.
            const bool is_librarys = context.getSourceManager().isInSystemHeader(record->getLocation());
            return is_librarys && !type.isPODType(context) ? TYPE_OPAQUE : TYPE_RECORD;
        }
        if (context.getTypeSize(type) > 64 || type->isBitIntType())
            return TYPE_OPAQUE;
        if (type->isBooleanType() || type->isRealFloatingType())
            return type->isBooleanType() ? TYPE_BOOL : context.getTypeSize(type) >= 32 ? TYPE_REAL : TYPE_OPAQUE;
        if (type->isIntegralOrEnumerationType())
            return type->isSignedIntegerOrEnumerationType() ? TYPE_SIGNED : TYPE_UNSIGNED;
        return TYPE_OPAQUE;
    }

    static bool is_std_string(const CXXRecordDecl *record)
    {
        const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
        const auto *scope = instance ? dyn_cast<NamespaceDecl>(instance->getDeclContext()) : nullptr;
        return scope && scope->getName() == "__cxx11" && instance->getName() == "basic_string" &&
               instance->getTemplateArgs()[0].getAsType()->isCharType();
    }

    static uint32_t traits_of(QualType type, TypeKind kind)
    {
        const CXXRecordDecl *record = type->getAsCXXRecordDecl();
        if (kind != TYPE_RECORD)
            return is_std_string(record) ? TRAIT_STRING : 0;
        const bool ends_trivially = !record || record->hasTrivialDestructor();
        const bool is_zeroable =
            !record || (ends_trivially && record->hasTrivialDefaultConstructor() &&
                        llvm::all_of(record->ctors(), [](const CXXConstructorDecl *one) {
                            return !one->isDefaultConstructor() || (is_public(one) && !one->isDeleted());
                        }));
        return (type->isUnionType() ? TRAIT_UNION : 0) | (ends_trivially ? TRAIT_TRIVIAL_END : 0) |
               (is_zeroable ? TRAIT_ZEROABLE : 0) |
               (!record || (record->isAggregate() && record->isTriviallyCopyable()) ? TRAIT_PLAIN : 0);
    }

    QualType first_base_of(QualType type) const
    {
        const CXXRecordDecl *record = type->getAsCXXRecordDecl();
        for (const CXXBaseSpecifier &base : record->bases())
            if (!base.isVirtual() && base.getAccessSpecifier() == AS_public &&
                context.getASTRecordLayout(record).getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).isZero())
                return base.getType();
        return type;
    }

    void describe_enumerators(const EnumDecl *enumeration, QualType type)
    {
        for (const EnumConstantDecl *enumerator : enumeration->enumerators()) {
            const std::string name =
                context.getLangOpts().CPlusPlus ? name_of(enumerator) : enumerator->getNameAsString();
            if (!name.empty())
                hook_field(name.c_str(), enumerator->getInitVal().extOrTrunc(64).getZExtValue(), index_of(type));
        }
    }

    // Those that the compiler writes have no marks, and so have not been added.
    void add_special_members(const CXXRecordDecl *record)
    {
        for (const CXXMethodDecl *method : record->methods())
            if (isa<CXXConstructorDecl, CXXDestructorDecl>(method) && method->isUsed() && !method->isTrivial())
                add(method);
    }

    void describe(QualType type)
    {
        const TypeKind kind = kind_of(type);
        const QualType element = kind == TYPE_ARRAY ? context.getAsArrayType(type)->getElementType()
                                 : kind == TYPE_POINTER || kind == TYPE_REFERENCE    ? type->getPointeeType()
                                 : kind == TYPE_RECORD && type->getAsCXXRecordDecl() ? first_base_of(type)
                                                                                     : type;
        const bool has_size = kind != TYPE_CODE && !type->isIncompleteType() && type->isConstantSizeType();
        const TagDecl *tag = type->getAsTagDecl();
        hook_type(kind,
                  !has_size                 ? 0
                  : type->isReferenceType() ? sizeof(void *)
                                            : context.getTypeSize(type) / CHAR_BIT,
                  tag && !is_public(tag) ? "" : if_writable(type.getAsString(policy)).c_str(), index_of(element),
                  TRAIT_DESCRIBED | traits_of(type, kind));
        if (kind == TYPE_RECORD)
            describe_members(type->getAsRecordDecl());
        if (kind == TYPE_RECORD && type->getAsCXXRecordDecl())
            add_special_members(type->getAsCXXRecordDecl());
        if (const auto *enumeration = dyn_cast_or_null<EnumDecl>(tag); enumeration && enumeration->getDefinition())
            describe_enumerators(enumeration->getDefinition(), type);
    }

    void describe_members(const RecordDecl *record)
    {
        const ASTRecordLayout &layout = context.getASTRecordLayout(record);
        if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
            for (const CXXBaseSpecifier &base : derived->bases())
                if (!base.isVirtual())
                    hook_field("",
                               static_cast<uint64_t>(
                                   layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity()),
                               index_of(base.getType()));
        for (const FieldDecl *field : record->fields()) {
            const uint64_t bit = layout.getFieldOffset(field->getFieldIndex());
            const bool is_assignable = field->getAccess() != AS_private && field->getAccess() != AS_protected &&
                                       !field->getType().isConstant(context) && !field->getType()->isReferenceType();
            if (!field->isBitField())
                hook_field(is_assignable ? field->getNameAsString().c_str() : "", bit / CHAR_BIT,
                           index_of(field->getType()));
        }
    }

    static uint32_t traits_of(const FunctionDecl *function)
    {
        const auto *method = dyn_cast<CXXMethodDecl>(function);
        const bool can_make = method && is_public(method) && !method->getParent()->isAbstract();
        const DeclContext::lookup_result namesakes =
            function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName());
        return (can_make && isa<CXXConstructorDecl>(method) ? TRAIT_CONSTRUCTOR : 0) |
               (can_make && isa<CXXDestructorDecl>(method) ? TRAIT_DESTRUCTOR : 0) |
               (method && method->isVirtual() ? TRAIT_VIRTUAL : 0) | (method && method->isConst() ? TRAIT_CONST : 0) |
               (namesakes.isSingleResult() ? 0 : TRAIT_OVERLOADED) |
               (function->getReturnType()->isVoidType() ? TRAIT_VOID : 0);
    }

    void describe_signature(const FunctionDecl *function)
    {
        hook_type(TYPE_SIGNATURE, 0, "", index_of(function->getReturnType()), TRAIT_DESCRIBED | traits_of(function));
        if (const auto *method = dyn_cast<CXXMethodDecl>(function); method && method->isImplicitObjectMemberFunction())
            hook_field("this", 0, index_of(context.getLValueReferenceType(method->getThisType()->getPointeeType())));
        for (const ParmVarDecl *parameter : function->parameters())
            hook_field(parameter->getNameAsString().c_str(), 0, index_of(parameter->getType()));
    }

    ASTContext &context;
    ASTNameGenerator symbols;
    PrintingPolicy policy;
    std::vector<std::pair<QualType, const FunctionDecl *>> queue;
    llvm::DenseMap<QualType, uint32_t> indexes;
    llvm::DenseSet<const Decl *> added;
};

struct MacroWatcher : PPCallbacks {
    void MacroExpands(const Token &name, const MacroDefinition & /*definition*/, SourceRange /*range*/,
                      const MacroArgs * /*arguments*/) override
    {
        names->insert(name.getIdentifierInfo());
    }

    std::shared_ptr<llvm::DenseSet<const IdentifierInfo *>> names =
        std::make_shared<llvm::DenseSet<const IdentifierInfo *>>();
};

std::string without_unused_value(const std::string &macro, const ExpandedMacros &macros)
{
    return macros.contains(macro.substr(0, macro.find_first_of("=( "))) ? macro : macro.substr(0, macro.find('='));
}

void describe_flags(const CompilerInstance &compiler, const ExpandedMacros &macros)
{
    hook_language(compiler.getLangOpts().CPlusPlus);
    // A precompiled module does not say.
    if (compiler.getLangOpts().LangStd != LangStandard::lang_unspecified)
        hook_flag("-std=", LangStandard::getLangStandardForKind(compiler.getLangOpts().LangStd).getName());
    for (const auto &[macro, is_undefined] : compiler.getPreprocessorOpts().Macros)
        hook_flag(is_undefined ? "-U" : "-D", without_unused_value(macro, macros).c_str());
    for (const HeaderSearchOptions::Entry &entry : compiler.getHeaderSearchOpts().UserEntries)
        if (entry.Group == frontend::Angled || entry.Group == frontend::Quoted)
            hook_flag("-I", entry.Path.c_str());
    for (const HeaderSearchOptions::Entry &entry : compiler.getHeaderSearchOpts().UserEntries)
        if (entry.Group == frontend::System && !StringRef(entry.Path).starts_with("/usr/"))
            hook_flag("-isystem", entry.Path.c_str());
    for (const std::string &header : compiler.getPreprocessorOpts().Includes)
        if (llvm::sys::fs::exists(header))
            hook_flag("-include", header.c_str());
    for (const std::string &warning : compiler.getDiagnosticOpts().Warnings)
        hook_flag("-W", warning.c_str());
    const LangOptions &language = compiler.getLangOpts();
    const std::pair<bool, const char *> switches[] = {
        {compiler.getDiagnosticOpts().Pedantic || compiler.getDiagnosticOpts().PedanticErrors, "-Wpedantic"},
        {!language.CPlusPlus && language.ConstStrings, "-Wwrite-strings"},
        {language.isSignedOverflowDefined(), "-fwrapv"},
        {!language.CharIsSigned, "-funsigned-char"},
        {language.CPlusPlus && !language.CXXExceptions, "-fno-exceptions"},
        {language.CPlusPlus && !language.RTTI, "-fno-rtti"},
    };
    for (const auto &[is_on, flag] : switches)
        if (is_on)
            hook_flag(flag, "");
}

} // namespace

ExpandedMacros::ExpandedMacros(Preprocessor &preprocessor) : preprocessor(preprocessor)
{
    auto watcher = std::make_unique<MacroWatcher>();
    names = watcher->names;
    preprocessor.addPPCallbacks(std::move(watcher));
}

// Of a precompiled header it is known only whether a macro was used at all.
bool ExpandedMacros::contains(StringRef name) const
{
    const IdentifierInfo *identifier = preprocessor.getIdentifierInfo(name);
    const MacroInfo *macro = preprocessor.getMacroInfo(identifier);
    return names->contains(identifier) ||
           (macro && macro->isUsed() && !preprocessor.getPreprocessorOpts().ImplicitPCHInclude.empty());
}

void describe_configuration(const CompilerInstance &compiler, const ExpandedMacros &macros)
{
    const StringRef builtin = StringRef(compiler.getPreprocessor().getPredefines()).split("<command line>").first;
    hook_configuration(builtin.data(), builtin.size());
    for (const auto &[macro, is_undefined] : compiler.getPreprocessorOpts().Macros) {
        const std::string flag = (is_undefined ? "-U" : "-D") + without_unused_value(macro, macros);
        hook_configuration(flag.data(), flag.size());
    }
}

void describe_declarations(CompilerInstance &compiler, ArrayRef<const ValueDecl *> declarations,
                           const ExpandedMacros &macros)
{
    Describer describer(compiler.getASTContext());
    for (const ValueDecl *declaration : declarations)
        if (declaration->isUsed() || compiler.getASTContext().DeclMustBeEmitted(declaration))
            describer.add(declaration);
    describer.finish();
    describe_flags(compiler, macros);
}

} // namespace footpath
