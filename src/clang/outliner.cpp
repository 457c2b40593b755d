#include "clang/outliner.hpp"

#define COMPAT_AST
#include "llvm/shim/compat.h"

#include "clang/annotations.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace footpath
{

Outliner::Node Outliner::new_node(const Note &note) const
{
    return hook_outline_node(note ? sources.getPresumedLoc(note.at).getFilename() : "", note.text.c_str());
}

void Outliner::go_on_to(Node next)
{
    hook_outline_edge(std::exchange(here, next), next);
}

void Outliner::pass(ArrayRef<Note> marks)
{
    for (const Note &note : marks)
        if (note)
            go_on_to(new_node(note));
}

// Nothing leads to what follows, unless it has a label.
void Outliner::jump_to(Node target)
{
    hook_outline_edge(std::exchange(here, new_node()), target);
}

void Outliner::fork(const Note &note, ArrayRef<Node> targets)
{
    go_on_to(new_node(note));
    for (const Node target : targets)
        hook_outline_edge(here, target);
    here = new_node();
}

Outliner::Node Outliner::node_of(const LabelDecl *label)
{
    const auto [entry, is_new] = labels.try_emplace(label);
    if (is_new) {
        entry->second = new_node();
        hook_outline_edge(any_label, entry->second);
    }
    return entry->second;
}

void Outliner::begin(const Note &entry)
{
    here = new_node(entry);
    on_return = new_node(notes.plain(NOTE_RETURN, entry.at));
    any_label = new_node();
}

void Outliner::add_function(const FunctionDecl *function, StringRef symbol)
{
    const Stmt *body = function->getBody();
    begin(notes.function(NOTE_FUNCTION, function->getLocation(), body->getEndLoc(), 0, symbol));
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function)) {
        const auto scope = notes.block_scope();
        for (const CXXCtorInitializer *initializer : constructor->inits()) {
            if (initializer->isWritten()) {
                pass(notes.initialiser(initializer));
                descend(initializer->getInit());
            }
        }
    }
    const auto *coroutine = dyn_cast<CoroutineBodyStmt>(body);
    descend(coroutine ? coroutine->getBody() : body);
    jump_to(on_return);
}

void Outliner::add_initialiser(const ValueDecl *declaration, const Expr *value)
{
    begin(notes.function(NOTE_INITIALISERS, declaration->getLocation(), declaration->getEndLoc(), 0, ""));
    pass(notes.initialiser(declaration, value));
    descend(value);
    jump_to(on_return);
}

void Outliner::add_block(const Stmt *block, ArrayRef<Note> opening)
{
    const auto scope = notes.block_scope();
    pass(opening);
    if (!isa<CompoundStmt>(block))
        add_statement(block);
    else
        for (const Stmt *statement : block->children())
            add_statement(statement);
}

void Outliner::add_body(const Stmt *body, const Stmt *owner)
{
    if (body && Stmt::getLikelihoodAttr(body))
        add_body(cast<AttributedStmt>(body)->getSubStmt(), owner);
    else if (body)
        add_block(body, notes.opening(body, owner));
}

void Outliner::add_label(const Stmt *label)
{
    if (const auto *named = dyn_cast<LabelStmt>(label))
        go_on_to(node_of(named->getDecl()));
    go_on_to(new_node(notes.label(label)));
    if (isa<CaseStmt>(label))
        cases->values.push_back(here);
    else if (isa<DefaultStmt>(label))
        cases->rest = here;
}

void Outliner::add_statement(const Stmt *statement)
{
    while (isa<SwitchCase, LabelStmt>(without_attributes(statement))) {
        add_label(without_attributes(statement));
        statement = last_child(const_cast<Stmt *>(without_attributes(statement)));
    }
    if (is_statement_mark(statement))
        return;
    pass(notes.before(statement));
    const auto scope = notes.statement_scope(statement);
    descend(statement);
}

void Outliner::add_logical(const BinaryOperator *logical, Node yes, Node no)
{
    notes.expressions().enter(logical);
    const Node right = new_node();
    const bool is_and = logical->getOpcode() == BO_LAnd;
    add_test(logical->getLHS(), logical, logical->getOperatorLoc(), is_and ? right : yes, is_and ? no : right);
    here = right;
    add_test(logical->getRHS(), logical, logical->getOperatorLoc(), yes, no);
}

void Outliner::add_test(const Stmt *condition, const Stmt *owner, SourceLocation token, Node yes, Node no)
{
    const auto *value = cast_or_null<Expr>(without_marks(condition));
    bool is_negated = false;
    if (const BinaryOperator *logical = value ? notes.expressions().as_users_logical(value, &is_negated) : nullptr) {
        add_logical(logical, is_negated ? no : yes, is_negated ? yes : no);
        return;
    }
    const Note note = notes.condition(value, owner, token);
    if (const std::optional<bool> known = value && !note ? notes.constant_value(value) : std::nullopt) {
        jump_to(*known ? yes : no);
        return;
    }
    descend(value);
    fork(note, {yes, no});
}

void Outliner::add_if(const IfStmt *branch)
{
    const Node yes = new_node(), no = new_node(), after = new_node();
    descend(branch->getInit());
    descend(branch->getConditionVariableDeclStmt());
    if (branch->isConsteval())
        jump_to(branch->isNegatedConsteval() ? yes : no);
    else if (branch->isConstexpr() && branch->getCond()->isInstantiationDependent())
        fork({}, {yes, no});
    else
        add_test(branch->getCond(), branch, branch->getIfLoc(), yes, no);
    for (const auto &[start, body] : {std::pair(yes, branch->getThen()), std::pair(no, branch->getElse())}) {
        here = start;
        add_body(body, branch);
        go_on_to(after);
    }
}

void Outliner::add_conditional(const AbstractConditionalOperator *choice)
{
    const Node yes = new_node(), no = new_node(), after = new_node();
    if (const auto *shortened = dyn_cast<BinaryConditionalOperator>(choice))
        descend(shortened->getCommon());
    add_test(choice->getCond(), choice, choice->getQuestionLoc(), yes, no);
    for (const auto &[start, value] : {std::pair(yes, choice->getTrueExpr()), std::pair(no, choice->getFalseExpr())}) {
        here = start;
        descend(value);
        go_on_to(after);
    }
}

void Outliner::add_loop(const Stmt *loop)
{
    const Control control = control_of(loop);
    const auto *counted = dyn_cast<ForStmt>(loop);
    const Node test = new_node(), body = new_node(), step = new_node(), after = new_node();
    if (const auto *ranged = dyn_cast<CXXForRangeStmt>(loop)) {
        descend(ranged->getInit());
        descend(ranged->getRangeInit());
    }
    descend(counted ? counted->getInit() : nullptr);
    jump_to(isa<DoStmt>(loop) ? body : test);

    here = test;
    if (const auto *tested = dyn_cast<WhileStmt>(loop))
        descend(tested->getConditionVariableDeclStmt());
    descend(counted ? counted->getConditionVariableDeclStmt() : nullptr);
    if (counted && !control.condition)
        jump_to(body);
    else
        add_test(control.condition, loop, control.token, body, after);

    const llvm::SaveAndRestore break_scope(on_break, after), continue_scope(on_continue, step);
    breaks[loop] = after;
    continues[loop] = step;
    here = body;
    add_body(control.body, loop);
    go_on_to(step);
    if (counted) {
        pass(notes.increment(counted));
        descend(counted->getInc());
    }
    jump_to(test);
    here = after;
}

void Outliner::add_switch(const SwitchStmt *choice)
{
    const auto scope = notes.switch_scope(choice);
    descend(choice->getInit());
    descend(choice->getConditionVariableDeclStmt());
    descend(choice->getCond());
    const Node test = std::exchange(here, new_node()), after = new_node();
    const Note note =
        is_around_mark(choice->getCond()) || !notes.constant_value(choice->getCond()) ? notes.choice(choice) : Note();
    Cases own = {{}, after};
    breaks[choice] = after;
    const llvm::SaveAndRestore break_scope(on_break, after);
    const llvm::SaveAndRestore cases_scope(cases, &own);
    add_body(choice->getBody(), choice);
    jump_to(after);
    own.values.push_back(own.rest);
    here = test;
    fork(note, own.values);
    here = after;
}

void Outliner::add_try(const CXXTryStmt *attempt)
{
    const Node after = new_node();
    descend(attempt->getTryBlock());
    go_on_to(after);
    for (unsigned i = 0; i < attempt->getNumHandlers(); i++) {
        here = new_node(notes.plain(NOTE_CATCH, attempt->getHandler(i)->getCatchLoc()));
        descend(attempt->getHandler(i)->getHandlerBlock());
        go_on_to(after);
    }
}

void Outliner::add_directive(const OMPExecutableDirective *directive)
{
    const Stmt *statement = directive->getRawStmt();
    if (Stmt *loop = innermost_loop(directive)) {
        const llvm::SaveAndRestore continue_scope(on_continue, new_node());
        add_body(last_child(loop), nullptr);
        go_on_to(on_continue);
    } else if (has_plain_block(directive)) {
        for (const Stmt *child : statement->children())
            isa<DeclStmt>(child) ? descend(child) : add_block(child);
    } else if (!isa<OMPLoopBasedDirective>(directive) && !add_control(statement)) {
        for (const Stmt *child : statement->children())
            descend(child);
    }
}

bool Outliner::add_control(const Stmt *node)
{
    if (const auto *branch = dyn_cast<IfStmt>(node)) {
        add_if(branch);
    } else if (const auto *conditional = dyn_cast<AbstractConditionalOperator>(node)) {
        add_conditional(conditional);
    } else if (const BinaryOperator *logical = as_logical(node)) {
        const Node after = new_node();
        add_logical(logical, after, after);
        here = after;
    } else if (is_loop(node)) {
        add_loop(node);
    } else if (const auto *choice = dyn_cast<SwitchStmt>(node)) {
        add_switch(choice);
    } else if (const auto *attempt = dyn_cast<CXXTryStmt>(node)) {
        add_try(attempt);
    } else if (const auto *directive = dyn_cast<OMPExecutableDirective>(node)) {
        add_directive(directive);
    } else {
        return false;
    }
    return true;
}

// Its operands have been passed.
bool Outliner::add_jump(const Stmt *node)
{
    const auto *call = dyn_cast<CallExpr>(node);
    const auto *assembly = dyn_cast<GCCAsmStmt>(node);
    if (isa<ReturnStmt, CoreturnStmt>(node)) {
        jump_to(on_return);
    } else if (const LabelDecl *label = compat::loop_label(*node)) {
        jump_to((isa<BreakStmt>(node) ? breaks : continues).lookup(labelled_by(label)));
    } else if (isa<BreakStmt, ContinueStmt>(node)) {
        jump_to(isa<BreakStmt>(node) ? on_break : on_continue);
    } else if (const auto *jump = dyn_cast<GotoStmt>(node)) {
        jump_to(node_of(jump->getLabel()));
    } else if (isa<IndirectGotoStmt>(node)) {
        jump_to(any_label);
    } else if (isa<CXXThrowExpr>(node) || (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn())) {
        jump_to(new_node());
    } else if (assembly && assembly->isAsmGoto()) {
        std::vector<Node> targets = {new_node()};
        for (const AddrLabelExpr *label : assembly->labels())
            targets.push_back(node_of(label->getLabel()));
        fork({}, targets);
        here = targets.front();
    } else {
        return false;
    }
    return true;
}

void Outliner::descend(const Stmt *node)
{
    node = without_marks(node);
    if (!node || is_opaque(node) || add_control(node))
        return;
    if (isa<CompoundStmt>(node)) {
        add_block(node);
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(node)) {
        for (const Stmt *capture : lambda->capture_inits())
            descend(capture);
    } else if (const auto *suspension = dyn_cast<CoroutineSuspendExpr>(node)) {
        descend(suspension->getOperand());
    } else if (const auto *ending = dyn_cast<CoreturnStmt>(node)) {
        descend(ending->getOperand());
    } else if (isa<GenericSelectionExpr, ChooseExpr>(node)) {
        const Expr *chosen = cast<Expr>(node)->IgnoreParens();
        descend(chosen == node ? nullptr : chosen);
    } else {
        for (const Stmt *child : node->children())
            descend(child);
    }
    add_jump(node);
}

} // namespace footpath
