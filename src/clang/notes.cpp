#include "clang/notes.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace footpath
{

// Some conditions are made up by clang, and what the user wrote lies next to them.
static Spelled spell_condition(const Spelling &spelling, const Expr *condition, const Stmt *owner)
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

static bool reads_variable(const Stmt *node)
{
    if (!node || is_opaque(node))
        return false;
    if (const auto *name = dyn_cast<DeclRefExpr>(node)) {
        const auto *variable = dyn_cast<VarDecl>(name->getDecl());
        return isa<BindingDecl>(name->getDecl()) ||
               (variable && !variable->isConstexpr() &&
                (variable->hasLocalStorage() || !variable->getType().isConstQualified()));
    }
    return isa<CXXThisExpr, CXXDependentScopeMemberExpr, UnresolvedMemberExpr>(node) ||
           llvm::any_of(node->children(), reads_variable);
}

bool Notes::is_wanted(const FunctionDecl *function) const
{
    return function->doesThisDeclarationHaveABody() && !function->isInvalidDecl() && !function->isImmediateFunction() &&
           !function->hasAttr<NakedAttr>() && !function->hasAttr<NoProfileFunctionAttr>() &&
           spelling.is_wanted_file(sources.getExpansionLoc(function->getLocation())) && function->getBody();
}

bool Notes::is_wanted(const ValueDecl *declaration, const Expr *initialiser) const
{
    return initialiser && !declaration->isInvalidDecl() &&
           spelling.is_wanted_file(sources.getExpansionLoc(declaration->getLocation())) &&
           spelling.is_users(declaration->getBeginLoc()) &&
           runs_at_run_time(initialiser, declaration->getType(), context);
}

unsigned Notes::line(SourceLocation at) const
{
    return sources.getPresumedLineNumber(sources.getFileLoc(at));
}

Note Notes::note(NoteKind kind, SourceRange range, const Twine &first, const Twine &second, unsigned more_columns) const
{
    const SourceLocation at = range.getBegin();
    const bool carries_hash = in_region && (kind == NOTE_STATEMENT || kind == NOTE_LOOP);
    const unsigned last_line = line(sources.getExpansionRange(range.getEnd()).getEnd());
    return {at, (NOTE_PREFIX + Twine(static_cast<char>(kind)) + Twine(line(at)) + ":" +
                 Twine(spelling.column(at) + more_columns) + ":" + Twine(last_line) + NOTE_SEPARATOR + first +
                 NOTE_SEPARATOR + (carries_hash ? Twine(function_hash) : second))
                    .str()};
}

Note Notes::function(NoteKind kind, SourceLocation name, SourceLocation end, uint64_t hash, StringRef symbol)
{
    open_places.clear();
    macro_starts.clear();
    known_expressions.start_function();
    function_hash = hash;
    initialisers_line = kind == NOTE_FUNCTION ? line(name) : 0;
    return note(kind, sources.getFileLoc(name),
                Twine(line(sources.getExpansionRange(end).getEnd())) + ":" + Twine(spelling.expansion(name)) + ":" +
                    Twine(hash),
                symbol);
}

Note Notes::plain(NoteKind kind, SourceLocation at) const
{
    return note(kind, sources.getFileLoc(at));
}

// All that one use of a macro expands to is one statement. One that closes a block starts another after it, which gets
// a column of its own, since counts at one place add up.
Note Notes::start(NoteKind kind, SourceRange range, SourceLocation own_end)
{
    const SourceLocation begin = range.getBegin(), at = spelling.place(range);
    const bool is_each_copy_counted = spelling.has_own_line_in_argument(begin) && at == sources.getFileLoc(begin);
    if (!open_places.insert(is_each_copy_counted ? begin : at))
        return {};
    const bool is_macros = begin.isMacroID() && at == sources.getExpansionLoc(begin);
    return note(kind, {at, own_end}, "", "", is_macros ? macro_starts[at]++ : 0);
}

Note Notes::start(const Stmt *statement)
{
    const SourceLocation begin = statement->getBeginLoc();
    if (isa<NullStmt>(statement) || begin.isInvalid() || (isa<CompoundStmt>(statement) && begin.isFileID()))
        return {};
    if (const auto *declaration = dyn_cast<DeclStmt>(statement);
        declaration && llvm::none_of(declaration->decls(), [](const Decl *one) { return isa<VarDecl>(one); }))
        return {};
    if (const auto *jump = dyn_cast<IndirectGotoStmt>(statement); jump && spelling.is_users(jump->getGotoLoc())) {
        const Spelled target = spelling.of_condition(jump->getTarget());
        return note(NOTE_GOTO, target.at, jump->getGotoLoc().isMacroID() ? "1" : "", target.text);
    }
    return start(may_repeat(statement) ? NOTE_LOOP : NOTE_STATEMENT, statement->getSourceRange(),
                 end_of_own_text(statement));
}

// A statement that is all that a macro expands to stands at the macro's use, and also on its own line if it has one.
std::array<Note, 2> Notes::before(const Stmt *statement)
{
    statement = without_attributes(statement);
    const SourceLocation begin = statement->getBeginLoc();
    Note first = start(statement);
    if (isa<CompoundStmt, NullStmt>(statement) || !spelling.has_own_line_in_argument(begin) ||
        !open_places.insert(begin))
        return {std::move(first)};
    return {std::move(first), note(NOTE_STATEMENT, {sources.getFileLoc(begin), end_of_own_text(statement)})};
}

// The head of a loop counts its turns, also where no condition or brace on its line does that.
Note Notes::turn(const Stmt *loop, SourceLocation brace) const
{
    const Control control = control_of(loop);
    const SourceLocation head = loop->getBeginLoc(), at = spelling.place(loop->getSourceRange());
    const bool is_tested = !isa<DoStmt>(loop) && control.token.isFileID() &&
                           (isa<CXXForRangeStmt>(loop) || (control.condition && !constant_value(control.condition)));
    const bool is_all_in_macro =
        head.isMacroID() && sources.getExpansionLoc(head) == sources.getExpansionLoc(control.body->getBeginLoc());
    if (is_tested || is_all_in_macro || !may_repeat(loop) || (brace.isValid() && line(brace) == line(at)))
        return {};
    return note(NOTE_STATEMENT, at, "", "", 1);
}

std::array<Note, 2> Notes::opening(const Stmt *body, const Stmt *owner)
{
    const SourceLocation brace = body->getBeginLoc();
    Note at_brace;
    if (isa<CompoundStmt>(body) && (!owner || is_loop(owner) || !spelling.is_written_out(brace)))
        at_brace = brace.isFileID() ? note(NOTE_STATEMENT, brace) : start(body);
    return {owner && is_loop(owner) ? turn(owner, at_brace.at) : Note(), std::move(at_brace)};
}

Note Notes::increment(const ForStmt *loop) const
{
    const Expr *step = loop->getInc();
    if (!step || !loop->getForLoc().isFileID())
        return {};
    const SourceLocation at = spelling.place(step->getSourceRange());
    return line(at) == line(loop->getForLoc()) ? Note() : note(NOTE_STATEMENT, {at, end_of_own_text(step)});
}

Note Notes::label(const Stmt *label) const
{
    const SourceLocation at = sources.getFileLoc(label->getBeginLoc());
    if (const auto *named = dyn_cast<LabelStmt>(label); named && spelling.is_users(named->getIdentLoc()))
        return note(NOTE_LABEL, at, named->getName());
    if (!isa<SwitchCase>(label) || !in_users_switch)
        return {};
    const auto *choice = dyn_cast<CaseStmt>(label);
    if (!choice)
        return note(NOTE_CASE, at, "default");
    const Expr *first = choice->getLHS(), *last = choice->getRHS() ? choice->getRHS() : first;
    const std::string text = spelling.of({first->getBeginLoc(), last->getEndLoc()}).text;
    if (first->isValueDependent() || last->isValueDependent())
        return note(NOTE_CASE, at, text, text);
    std::string value = toString(first->EvaluateKnownConstInt(context), 10);
    if (last != first)
        value += " ... " + toString(last->EvaluateKnownConstInt(context), 10);
    return note(NOTE_CASE, at, value, text);
}

Note Notes::variable(const Decl *declaration) const
{
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->hasLocalStorage() || variable->isImplicit() || !variable->getIdentifier() ||
        !spelling.is_users(variable->getLocation()))
        return {};
    const bool has_value = isa<ParmVarDecl>(variable) || variable->hasInit();
    return note(NOTE_VARIABLE, sources.getFileLoc(variable->getLocation()), variable->getName(), has_value ? "1" : "");
}

Note Notes::initialiser(const ValueDecl *declaration, const Expr *value)
{
    const SourceLocation name = declaration->getLocation(), at = sources.getFileLoc(name);
    if (!is_wanted(declaration, value) || (name.isMacroID() && !open_places.insert(at)))
        return {};
    return note(NOTE_STATEMENT, {at, end_of_own_text(value)});
}

Note Notes::initialiser(const CXXCtorInitializer *written)
{
    const SourceRange range = written->getSourceRange();
    const unsigned own_line = line(spelling.place(range));
    if (std::exchange(initialisers_line, own_line) == own_line)
        return {};
    return start(NOTE_STATEMENT, range, range.getEnd());
}

// The tests of a statement that is a macro's argument are as much the user's own as the statement.
const char *Notes::macro_flag(SourceLocation token) const
{
    token = spelling.as_written(token);
    return token.isMacroID() && !(in_argument_control && spelling.is_written_out(token)) ? "1" : "";
}

std::optional<bool> Notes::constant_value(const Expr *condition) const
{
    bool value = false;
    if (condition->isInstantiationDependent() || condition->HasSideEffects(context, false) ||
        !condition->EvaluateAsBooleanCondition(value, context))
        return std::nullopt;
    return value;
}

// Whether the compiler settles it, though perhaps not alike at each -O level or for each template argument.
bool Notes::is_fixed(const Expr *condition) const
{
    const auto *call = dyn_cast<CallExpr>(without_negation(condition));
    return (call && call->getBuiltinCallee() == Builtin::BI__builtin_constant_p) ||
           (condition->isInstantiationDependent() ? !reads_variable(condition) : constant_value(condition).has_value());
}

Note Notes::condition(const Expr *condition, const Stmt *owner, SourceLocation token) const
{
    if (!spelling.is_users(token) ||
        (condition && (known_expressions.as_users_logical(condition) ||
                       !(condition->isTypeDependent() || condition->getType()->isScalarType()) || is_fixed(condition))))
        return {};
    const Spelled spelled = spell_condition(spelling, condition, owner);
    if (spelled.at.isInvalid())
        return {};
    return note(NOTE_CONDITION, {spelled.at, condition ? end_of_own_text(condition) : spelled.at},
                macro_flag(token) + known_expressions.place_of(condition), spelled.text);
}

Note Notes::choice(const SwitchStmt *owner) const
{
    const Spelled spelled = in_users_switch ? spelling.of_condition(owner->getCond()) : Spelled();
    if (spelled.at.isInvalid() || (owner->getCond()->isInstantiationDependent() && is_fixed(owner->getCond())))
        return {};
    return note(NOTE_SWITCH, spelled.at, macro_flag(owner->getSwitchLoc()), spelled.text);
}

llvm::SaveAndRestore<bool> Notes::statement_scope(const Stmt *statement)
{
    const Control control = control_of(without_attributes(statement));
    return {in_argument_control, control.body && control.token.isMacroID() && spelling.is_written_out(control.token)};
}

llvm::SaveAndRestore<bool> Notes::switch_scope(const Stmt *node)
{
    const auto *choice = dyn_cast<SwitchStmt>(node);
    return {in_users_switch, choice ? spelling.is_users(choice->getSwitchLoc()) : in_users_switch};
}

} // namespace footpath
