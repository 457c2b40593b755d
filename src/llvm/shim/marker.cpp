#include "llvm/shim/marker.hpp"

#include "llvm/shim/body_hash.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace footpath
{

namespace
{

// The parts of a statement or expression that chooses.
struct Control {
    const Stmt *condition = nullptr;
    SourceLocation token;
    const Stmt *body = nullptr;
    const Stmt *other_body = nullptr;
};

Control control_of(const Stmt *node)
{
    if (const auto *branch = dyn_cast<IfStmt>(node))
        return {branch->getCond(), branch->getIfLoc(), branch->getThen(), branch->getElse()};
    if (const auto *loop = dyn_cast<WhileStmt>(node))
        return {loop->getCond(), loop->getWhileLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<DoStmt>(node))
        return {loop->getCond(), loop->getWhileLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<ForStmt>(node))
        return {loop->getCond(), loop->getForLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<CXXForRangeStmt>(node))
        return {loop->getCond(), loop->getForLoc(), loop->getBody()};
    if (const auto *choice = dyn_cast<SwitchStmt>(node))
        return {choice->getCond(), choice->getSwitchLoc(), choice->getBody()};
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(node))
        return {choice->getCond(), choice->getQuestionLoc()};
    return {};
}

bool is_loop(const Stmt *node)
{
    return isa<WhileStmt, DoStmt, ForStmt, CXXForRangeStmt>(node);
}

// `do ... while (0)` is only how a macro makes one statement.
bool may_repeat(const Stmt *node)
{
    const auto *loop = dyn_cast<DoStmt>(node);
    const Expr *condition = loop ? loop->getCond()->IgnoreParenImpCasts() : nullptr;
    if (const auto *number = dyn_cast_or_null<IntegerLiteral>(condition))
        return !number->getValue().isZero();
    if (const auto *truth = dyn_cast_or_null<CXXBoolLiteralExpr>(condition))
        return truth->getValue();
    return is_loop(node);
}

const Stmt *without_attributes(const Stmt *statement)
{
    while (const auto *attributed = dyn_cast<AttributedStmt>(statement))
        statement = attributed->getSubStmt();
    return statement;
}

// A label's statement, and an attribute's, is its last child.
Stmt *&last_child(Stmt *node)
{
    Stmt **last = nullptr;
    for (Stmt *&child : node->children())
        last = &child;
    return *last;
}

const Expr *without_negation(const Expr *condition)
{
    for (;;) {
        condition = condition->IgnoreImplicit()->IgnoreParens()->IgnoreImplicit();
        const auto *unary = dyn_cast<UnaryOperator>(condition);
        if (unary && unary->getOpcode() == UO_LNot)
            condition = unary->getSubExpr();
        else if (!isa<ParenExpr>(condition))
            return condition;
    }
}

const BinaryOperator *as_logical(const Stmt *node)
{
    const auto *binary = dyn_cast<BinaryOperator>(node);
    return binary && binary->isLogicalOp() ? binary : nullptr;
}

const Stmt *first_block_in(const Stmt *node)
{
    if (!node || isa<CompoundStmt>(node))
        return node;
    for (const Stmt *child : node->children())
        if (const Stmt *block = first_block_in(child))
            return block;
    return nullptr;
}

// Where it ends, or gives way to the statements inside it.
SourceLocation end_of_own_text(const Stmt *node)
{
    if (const auto *loop = dyn_cast<ForStmt>(node))
        return loop->getRParenLoc();
    if (const Control control = control_of(node); control.body)
        return isa<DoStmt>(node) || !control.condition ? node->getBeginLoc() : end_of_own_text(control.condition);
    const Stmt *block = first_block_in(node);
    const SourceLocation end = block ? block->getBeginLoc() : node->getEndLoc();
    return end.isValid() ? end : node->getBeginLoc();
}

// Some conditions are made up by clang, and what the user wrote lies next to them.
Spelled spell_condition(const Spelling &spelling, const Expr *condition, const Stmt *owner)
{
    if (const auto *loop = dyn_cast<CXXForRangeStmt>(owner))
        return spelling.of({loop->getLoopVarStmt()->getBeginLoc(), loop->getRangeInit()->getEndLoc()});
    if (const auto *choice = dyn_cast<BinaryConditionalOperator>(owner))
        return spelling.of_condition(choice->getCommon());
    const VarDecl *declared = nullptr;
    if (const auto *branch = dyn_cast<IfStmt>(owner))
        declared = branch->getConditionVariable();
    else if (const auto *loop = dyn_cast<WhileStmt>(owner))
        declared = loop->getConditionVariable();
    return declared ? spelling.of(declared->getSourceRange()) : spelling.of_condition(condition);
}

} // namespace

bool Marker::wants(const FunctionDecl *function) const
{
    return function->doesThisDeclarationHaveABody() && !function->isDependentContext() && !function->isImplicit() &&
           !function->isDefaulted() && !function->isInvalidDecl() && !function->isConsteval() &&
           !function->hasAttr<NakedAttr>() && !function->hasAttr<NoProfileFunctionAttr>() && function->getBody() &&
           spelling.is_wanted_file(context.getSourceManager().getExpansionLoc(function->getLocation()));
}

std::string Marker::note(NoteKind kind, SourceRange range, const Twine &first, const Twine &second) const
{
    const SourceManager &sources = context.getSourceManager();
    const SourceLocation at = range.getBegin();
    const unsigned line = sources.getPresumedLineNumber(at);
    const unsigned last_line = sources.getPresumedLineNumber(sources.getExpansionRange(range.getEnd()).getEnd());
    return (NOTE_PREFIX + Twine(static_cast<char>(kind)) + Twine(line) + ":" + Twine(spelling.column(at)) + ":" +
            Twine(last_line) + NOTE_SEPARATOR + first + NOTE_SEPARATOR + second)
        .str();
}

Stmt *Marker::new_mark(NoteKind kind, SourceRange range, const Twine &first, const Twine &second)
{
    return annotations.statement(range.getBegin(), note(kind, range, first, second));
}

void Marker::mark_function(FunctionDecl *function)
{
    const SourceManager &sources = context.getSourceManager();
    Stmt *body = function->getBody();
    const unsigned end_line = sources.getPresumedLineNumber(sources.getExpansionRange(body->getEndLoc()).getEnd());
    Stmt *opening = new_mark(NOTE_FUNCTION, sources.getFileLoc(function->getLocation()), Twine(end_line),
                             Twine(body_hash(function, annotations)));
    for (ParmVarDecl *parameter : function->parameters())
        mark_variable(parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer *initializer : constructor->inits())
            if (Stmt *value = initializer->getInit(); initializer->isWritten())
                descend(value);
    if (isa<CompoundStmt>(body)) {
        function->setBody(mark_block(body, opening));
        return;
    }
    // A coroutine, or a function that is one try block.
    for (Stmt *&child : body->children()) {
        if (opening)
            child = mark_block(child, std::exchange(opening, nullptr));
        else if (isa<CXXTryStmt>(body))
            descend(child);
    }
}

// Blocks are copied and not changed, since a template may share them.
Stmt *Marker::mark_block(Stmt *block, Stmt *opening)
{
    const size_t outer_places = open_places.size();
    Statements statements;
    if (opening)
        statements.push_back(opening);
    FPOptionsOverride features;
    if (auto *compound = dyn_cast<CompoundStmt>(block)) {
        for (Stmt *statement : compound->body())
            add_statement(statements, statement);
        features = compound->getStoredFPFeaturesOrDefault();
    } else {
        add_statement(statements, block);
    }
    while (open_places.size() > outer_places)
        open_places.pop_back();
    return CompoundStmt::Create(context, statements, features, block->getBeginLoc(), block->getEndLoc());
}

void Marker::mark_body(Stmt *&body, bool of_loop)
{
    if (Stmt::getLikelihoodAttr(body)) {
        mark_body(last_child(body), of_loop);
        return;
    }
    // The line of `do {` or `for (;;) {` has no condition to count its turns.
    const SourceLocation brace = body->getBeginLoc();
    Stmt *opening = nullptr;
    if (isa<CompoundStmt>(body) && (of_loop || !spelling.is_written_out(brace)))
        opening = brace.isFileID() ? new_mark(NOTE_STATEMENT, brace) : mark_start(body);
    body = mark_block(body, opening);
}

void Marker::add_statement(Statements &statements, Stmt *statement)
{
    // A label gets its mark as its statement, and what it labelled follows it.
    while (isa<SwitchCase, LabelStmt>(without_attributes(statement))) {
        statements.push_back(statement);
        auto *label = const_cast<Stmt *>(without_attributes(statement));
        statement = std::exchange(last_child(label), mark_label(label));
    }
    if (annotations.is_statement(statement))
        return;
    if (Stmt *mark = mark_start(statement))
        statements.push_back(mark);
    if (Stmt *mark = mark_in_argument(without_attributes(statement)))
        statements.push_back(mark);
    const Control control = control_of(without_attributes(statement));
    const llvm::SaveAndRestore scope(in_argument_control, control.body && control.token.isMacroID() &&
                                                              spelling.is_written_out(control.token));
    descend(statement);
    statements.push_back(statement);
}

void Marker::mark_variable(Decl *declaration)
{
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->hasLocalStorage() || variable->isImplicit() || !variable->getIdentifier() ||
        !spelling.is_users(variable->getLocation()))
        return;
    const SourceLocation at = context.getSourceManager().getFileLoc(variable->getLocation());
    const bool has_value = isa<ParmVarDecl>(variable) || variable->hasInit();
    variable->addAttr(AnnotateAttr::CreateImplicit(
        context, note(NOTE_VARIABLE, at, variable->getName(), has_value ? "1" : ""), nullptr, 0));
}

Stmt *Marker::mark_label(Stmt *label)
{
    const SourceLocation at = context.getSourceManager().getFileLoc(label->getBeginLoc());
    if (const auto *named = dyn_cast<LabelStmt>(label); named && spelling.is_users(named->getIdentLoc()))
        return new_mark(NOTE_LABEL, at, named->getName());
    if (!isa<SwitchCase>(label) || !in_users_switch)
        return new (context) NullStmt(at);
    const auto *choice = dyn_cast<CaseStmt>(label);
    if (!choice)
        return new_mark(NOTE_CASE, at, "default");
    const Expr *first = choice->getLHS(), *last = choice->getRHS();
    std::string value = toString(first->EvaluateKnownConstInt(context), 10);
    if (last)
        value += " ... " + toString(last->EvaluateKnownConstInt(context), 10);
    return new_mark(NOTE_CASE, at, value, spelling.of({first->getBeginLoc(), (last ? last : first)->getEndLoc()}).text);
}

Stmt *Marker::mark_start(const Stmt *statement)
{
    statement = without_attributes(statement);
    const SourceLocation begin = statement->getBeginLoc();
    if (isa<NullStmt>(statement) || begin.isInvalid() || (isa<CompoundStmt>(statement) && begin.isFileID()))
        return nullptr;
    if (const auto *declaration = dyn_cast<DeclStmt>(statement);
        declaration && llvm::none_of(declaration->decls(), [](const Decl *one) { return isa<VarDecl>(one); }))
        return nullptr;
    if (const auto *jump = dyn_cast<IndirectGotoStmt>(statement); jump && spelling.is_users(jump->getGotoLoc())) {
        const Spelled target = spelling.of_condition(jump->getTarget());
        return new_mark(NOTE_GOTO, target.at, jump->getGotoLoc().isMacroID() ? "1" : "", target.text);
    }
    // All that one use of a macro expands to is one statement.
    const SourceLocation at = spelling.place(statement->getSourceRange());
    const bool is_each_copy_counted =
        spelling.has_own_line_in_argument(begin) && at == context.getSourceManager().getFileLoc(begin);
    if (!open_places.insert(is_each_copy_counted ? begin : at))
        return nullptr;
    return new_mark(may_repeat(statement) ? NOTE_LOOP : NOTE_STATEMENT, {at, end_of_own_text(statement)});
}

// A statement that is all that a macro expands to stands at the macro's use, and also on its own line if it has one.
Stmt *Marker::mark_in_argument(const Stmt *statement)
{
    const SourceLocation begin = statement->getBeginLoc();
    if (isa<CompoundStmt, NullStmt>(statement) || !spelling.has_own_line_in_argument(begin) ||
        !open_places.insert(begin))
        return nullptr;
    return new_mark(NOTE_STATEMENT, {context.getSourceManager().getFileLoc(begin), end_of_own_text(statement)});
}

void Marker::descend(Stmt *&node)
{
    if (!node || isa<ConstantExpr, BlockExpr, PseudoObjectExpr, CapturedStmt>(node))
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
    } else if (isa<OMPExecutableDirective>(node)) {
        descend_into_directive(node);
    } else if (!annotations.is_around(node)) {
        descend_into_children(node);
    }
}

void Marker::descend_into_children(Stmt *node)
{
    const Control control = control_of(node);
    const auto *choice = dyn_cast<SwitchStmt>(node);
    const llvm::SaveAndRestore switch_scope(in_users_switch,
                                            choice ? spelling.is_users(control.token) : in_users_switch);
    const BinaryOperator *logical = as_logical(node);
    bool is_tested = false; // In `a ?: b`, the condition comes again as the value.
    for (Stmt *&child : node->children()) {
        if (!child)
            continue;
        if (child == control.body || child == control.other_body)
            mark_body(child, is_loop(node));
        else if (child == control.condition && choice)
            mark_switch(child, choice);
        else if (logical)
            mark_condition(child, node, logical->getOperatorLoc());
        else if (child == control.condition && !std::exchange(is_tested, true))
            mark_condition(child, node, control.token);
        else
            descend(child);
    }
}

// The loops of an OpenMP directive must keep their form, so only their innermost body is marked.
void Marker::descend_into_directive(Stmt *node)
{
    auto *directive = cast<OMPExecutableDirective>(node);
    if (!directive->hasAssociatedStmt() || isa<OMPAtomicDirective, OMPLoopTransformationDirective>(directive))
        return;
    Stmt *statement = directive->getRawStmt();
    if (const auto *loops = dyn_cast<OMPLoopBasedDirective>(directive)) {
        Stmt *innermost = nullptr;
        OMPLoopBasedDirective::doForAllLoops(statement, true, loops->getLoopsNumber(), [&](unsigned, Stmt *loop) {
            innermost = loop;
            return false;
        });
        if (innermost && is_loop(innermost))
            mark_body(last_child(innermost), true);
    } else if (isa<CompoundStmt>(statement) && !isa<OMPSectionsDirective, OMPParallelSectionsDirective>(directive)) {
        for (Stmt *&child : statement->children())
            if (isa<DeclStmt>(child))
                descend(child);
            else
                child = mark_block(child);
    } else {
        descend_into_children(statement);
    }
}

// The tests of a statement that is a macro's argument are as much the user's own as the statement.
const char *Marker::macro_flag(SourceLocation token) const
{
    return token.isMacroID() && !(in_argument_control && spelling.is_written_out(token)) ? "1" : "";
}

bool Marker::is_constant(const Expr *condition) const
{
    const auto *call = dyn_cast<CallExpr>(without_negation(condition));
    bool value = false;
    return (call && call->getBuiltinCallee() == Builtin::BI__builtin_constant_p) ||
           (!condition->HasSideEffects(context, false) && condition->EvaluateAsBooleanCondition(value, context));
}

void Marker::mark_condition(Stmt *&node, const Stmt *owner, SourceLocation token)
{
    auto *condition = cast<Expr>(node);
    const bool is_decision = !annotations.is_around(condition) && !as_logical(without_negation(condition)) &&
                             condition->getType()->isScalarType() && spelling.is_users(token) &&
                             !is_constant(condition);
    const Spelled spelled = is_decision ? spell_condition(spelling, condition, owner) : Spelled();
    descend(node);
    if (spelled.at.isInvalid())
        return;
    if (!condition->getType()->isBooleanType())
        condition =
            ImplicitCastExpr::Create(context, context.BoolTy, Sema::ScalarTypeToBooleanCastKind(condition->getType()),
                                     condition, nullptr, VK_PRValue, {});
    node = annotations.around(
        condition, note(NOTE_CONDITION, {spelled.at, end_of_own_text(condition)}, macro_flag(token), spelled.text));
}

void Marker::mark_switch(Stmt *&node, const SwitchStmt *owner)
{
    auto *condition = cast<Expr>(node);
    const bool is_decision = !annotations.is_around(condition) && in_users_switch;
    const Spelled spelled = is_decision ? spelling.of_condition(condition) : Spelled();
    descend(node);
    if (spelled.at.isValid())
        node = annotations.around(condition,
                                  note(NOTE_SWITCH, spelled.at, macro_flag(owner->getSwitchLoc()), spelled.text));
}

} // namespace footpath
