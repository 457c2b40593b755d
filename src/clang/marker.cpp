#include "clang/marker.hpp"

#define COMPAT_AST
#include "llvm/shim/compat.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace footpath
{

// clang has no way to give one another value.
static CXXCtorInitializer *with_value(ASTContext &context, const CXXCtorInitializer *old, Expr *value)
{
    const SourceLocation open = old->getLParenLoc(), close = old->getRParenLoc();
    CXXCtorInitializer *copy = nullptr;
    if (old->isBaseInitializer())
        copy = new (context) CXXCtorInitializer(context, old->getTypeSourceInfo(), old->isBaseVirtual(), open, value,
                                                close, SourceLocation());
    else if (old->isDelegatingInitializer())
        copy = new (context) CXXCtorInitializer(context, old->getTypeSourceInfo(), open, value, close);
    else if (old->isMemberInitializer())
        copy =
            new (context) CXXCtorInitializer(context, old->getMember(), old->getMemberLocation(), open, value, close);
    else
        copy = new (context)
            CXXCtorInitializer(context, old->getIndirectMember(), old->getMemberLocation(), open, value, close);
    if (old->isWritten())
        copy->setSourceOrder(old->getSourceOrder());
    return copy;
}

static bool has_marks(const Stmt *body)
{
    if (!isa<CompoundStmt>(body))
        body = *body->child_begin();
    return !body->children().empty() && is_statement_mark(*body->child_begin());
}

// Marks will come between a label and its loop, so `break label` gets a private label that still names the loop.
static void pin_named_loops(ASTContext &context, Stmt *node)
{
    if (LabelDecl *label = node ? compat::loop_label(*node) : nullptr) {
        auto *copy = LabelDecl::Create(context, label->getDeclContext(), label->getLocation(), label->getIdentifier());
        copy->setStmt(new (context) LabelStmt(label->getLocation(), copy, labelled_by(label)));
        compat::set_loop_label(*node, copy);
    } else if (node) {
        for (Stmt *child : node->children())
            pin_named_loops(context, child);
    }
}

bool Marker::runs_users_initialisers(const FunctionDecl *function) const
{
    const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
    return constructor && llvm::any_of(constructor->inits(), [&](const CXXCtorInitializer *initializer) {
               const auto *value = dyn_cast<CXXDefaultInitExpr>(initializer->getInit());
               return value && notes.is_wanted(value->getField(), value->getExpr());
           });
}

// The copies that clang makes for each processor are one function.
std::string Marker::common_symbol(const FunctionDecl *function)
{
    if (!function->isTargetClonesMultiVersion() && !function->isCPUSpecificMultiVersion())
        return "";
    return symbols.getName(function);
}

bool Marker::mark_function(FunctionDecl *function)
{
    const bool is_implicit = function->isImplicit() || function->isDefaulted();
    if (function->isDependentContext() || !notes.is_wanted(function))
        return false;
    Stmt *body = function->getBody();
    if (has_marks(body))
        return !is_implicit;
    if (is_implicit && !runs_users_initialisers(function))
        return false;
    // An importer compares this with that of its own copy, which has no marks yet. It is worked out only once.
    if (context.getCurrentNamedModule())
        function->getODRHash();
    Note opening = notes.function(is_implicit ? NOTE_INITIALISERS : NOTE_FUNCTION, function->getLocation(),
                                  is_implicit ? function->getLocation() : body->getEndLoc(), hasher.of(function),
                                  common_symbol(function));
    if (!context.getLangOpts().CPlusPlus)
        pin_named_loops(context, body);
    for (ParmVarDecl *parameter : function->parameters())
        mark_variable(parameter);
    if (auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        mark_initialisers(constructor);
    if (isa<CompoundStmt>(body)) {
        function->setBody(mark_block(body, opening));
        return !is_implicit;
    }
    // A coroutine, or a function that is one try block.
    for (Stmt *&child : body->children()) {
        if (opening)
            child = mark_block(child, std::exchange(opening, {}));
        else if (isa<CXXTryStmt>(body))
            descend(child);
    }
    return true;
}

void Marker::mark_initialisers(CXXConstructorDecl *constructor)
{
    const auto scope = notes.block_scope();
    for (CXXCtorInitializer *&initializer : constructor->inits()) {
        if (!initializer->isWritten() && !initializer->isInClassMemberInitializer())
            continue;
        Expr *value =
            marked(initializer->isWritten() ? notes.initialiser(initializer) : Note(), initializer->getInit());
        if (value != initializer->getInit())
            initializer = with_value(context, initializer, value);
    }
}

// One that clang can work out must stay as it is, or it would come to be set later than the program relies on.
bool Marker::mark_global(VarDecl *variable)
{
    const Expr *value = variable->getInit();
    if (variable->isTemplated() || !value || is_after_mark(value) || !notes.is_wanted(variable, value) ||
        variable->evaluateValue())
        return false;
    const Note opening = notes.function(NOTE_INITIALISERS, variable->getLocation(), variable->getEndLoc(),
                                        hasher.of(value), symbols.getName(variable));
    Stmt **slot = variable->getInitAddress();
    *slot = annotations.after(opening.at, opening.text, marked(notes.initialiser(variable, value), *slot));
    return true;
}

void Marker::add_marks(Statements &statements, ArrayRef<Note> marks)
{
    for (const Note &note : marks)
        if (note)
            statements.push_back(annotations.statement(note.at, note.text));
}

// Blocks are copied and not changed, since a template may share them.
Stmt *Marker::mark_block(Stmt *block, ArrayRef<Note> opening)
{
    const auto scope = notes.block_scope();
    Statements statements;
    add_marks(statements, opening);
    FPOptionsOverride features;
    if (auto *compound = dyn_cast<CompoundStmt>(block)) {
        for (Stmt *statement : compound->body())
            add_statement(statements, statement);
        features = compound->getStoredFPFeaturesOrDefault();
    } else {
        add_statement(statements, block);
    }
    return CompoundStmt::Create(context, statements, features, block->getBeginLoc(), block->getEndLoc());
}

void Marker::mark_body(Stmt *&body, const Stmt *owner)
{
    if (Stmt::getLikelihoodAttr(body))
        mark_body(last_child(body), owner);
    else
        body = mark_block(body, notes.opening(body, owner));
}

void Marker::add_statement(Statements &statements, Stmt *statement)
{
    // A label gets its mark as its statement, and what it labelled follows it.
    while (isa<SwitchCase, LabelStmt>(without_attributes(statement))) {
        statements.push_back(statement);
        auto *label = const_cast<Stmt *>(without_attributes(statement));
        const Note note = notes.label(label);
        statement =
            std::exchange(last_child(label), note ? static_cast<Stmt *>(annotations.statement(note.at, note.text))
                                                  : new (context) NullStmt(label->getBeginLoc()));
    }
    if (is_statement_mark(statement))
        return;
    add_marks(statements, notes.before(statement));
    const auto scope = notes.statement_scope(statement);
    descend(statement);
    statements.push_back(statement);
}

void Marker::mark_variable(Decl *declaration)
{
    if (const Note note = notes.variable(declaration))
        declaration->addAttr(AnnotateAttr::CreateImplicit(context, note.text, nullptr, 0));
}

Expr *Marker::marked(const Note &note, Stmt *value)
{
    const bool wants_mark = note && !is_after_mark(value);
    descend(value);
    return wants_mark ? annotations.after(note.at, note.text, cast<Expr>(value)) : cast<Expr>(value);
}

void Marker::descend(Stmt *&node)
{
    if (!node || is_opaque(node) || is_around_mark(node) || is_after_mark(node))
        return;
    if (auto *declarations = dyn_cast<DeclStmt>(node))
        for (Decl *declaration : declarations->decls())
            mark_variable(declaration);
    if (isa<CompoundStmt>(node)) {
        node = mark_block(node);
    } else if (auto *lambda = dyn_cast<LambdaExpr>(node)) {
        for (Stmt *capture : lambda->capture_inits())
            descend(capture);
    } else if (const auto *suspension = dyn_cast<CoroutineSuspendExpr>(node)) {
        Stmt *operand = suspension->getCommonExpr();
        descend(operand);
    } else if (auto *use = dyn_cast<CXXDefaultInitExpr>(node)) {
        if (const Note note = notes.initialiser(use->getField(), use->getExpr())) {
            marked({}, use->getExpr());
            node = annotations.after(note.at, note.text, use);
        }
    } else if (auto *directive = dyn_cast<OMPExecutableDirective>(node)) {
        descend_into_directive(directive);
    } else {
        // The elements that a list leaves out share an initialiser, which is no child of it.
        if (auto *list = dyn_cast<InitListExpr>(node); list && list->hasArrayFiller()) {
            const auto scope = notes.block_scope();
            Stmt *filler = list->getArrayFiller();
            descend(filler);
        }
        descend_into_children(node);
    }
}

void Marker::descend_into_children(Stmt *node)
{
    const Control control = control_of(node);
    const auto *choice = dyn_cast<SwitchStmt>(node);
    const auto *loop = dyn_cast<ForStmt>(node);
    const auto scope = notes.switch_scope(node);
    const BinaryOperator *logical = as_logical(node);
    if (logical)
        notes.expressions().enter(logical);
    bool is_tested = false; // In `a ?: b`, the condition comes again as the value.
    for (Stmt *&child : node->children()) {
        if (!child)
            continue;
        if (child == control.body || child == control.other_body)
            mark_body(child, node);
        else if (child == control.condition && choice)
            mark_switch(child, choice);
        else if (logical)
            mark_condition(child, node, logical->getOperatorLoc());
        else if (child == control.condition && !std::exchange(is_tested, true))
            mark_condition(child, node, control.token);
        else if (loop && child == loop->getInc())
            child = marked(notes.increment(loop), child);
        else
            descend(child);
    }
}

void Marker::descend_into_directive(OMPExecutableDirective *directive)
{
    const auto scope = notes.region_scope();
    Stmt *statement = directive->getRawStmt();
    if (Stmt *loop = innermost_loop(directive)) {
        mark_body(last_child(loop), nullptr);
    } else if (has_plain_block(directive)) {
        for (Stmt *&child : statement->children())
            if (isa<DeclStmt>(child))
                descend(child);
            else
                child = mark_block(child);
    } else if (!isa<OMPLoopBasedDirective>(directive)) {
        descend_into_children(statement);
    }
}

void Marker::mark_condition(Stmt *&node, const Stmt *owner, SourceLocation token)
{
    const Note note = is_around_mark(node) ? Note() : notes.condition(cast<Expr>(node), owner, token);
    descend(node);
    auto *condition = cast<Expr>(node);
    if (!note)
        return;
    if (!condition->getType()->isBooleanType())
        condition =
            ImplicitCastExpr::Create(context, context.BoolTy, Sema::ScalarTypeToBooleanCastKind(condition->getType()),
                                     condition, nullptr, VK_PRValue, {});
    node = annotations.around(condition, note.text);
}

void Marker::mark_switch(Stmt *&node, const SwitchStmt *owner)
{
    const Note note = is_around_mark(node) ? Note() : notes.choice(owner);
    descend(node);
    if (note)
        node = annotations.around(cast<Expr>(node), note.text);
}

} // namespace footpath
