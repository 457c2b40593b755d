// Which notes a function's statements and conditions get. Marks and outlines both follow it, and so agree on places.
#pragma once

#include "mapping/front_end.h"
#include "clang/expressions.hpp"
#include "clang/spelling.hpp"
#include "clang/syntax.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace footpath
{

struct Note {
    clang::SourceLocation at;
    std::string text; // Empty where there is to be none.

    explicit operator bool() const { return !text.empty(); }
};

// Ask in the order of the source, and hold each scope while inside what it is for.
class Notes
{
public:
    Notes(clang::ASTContext &context, const Spelling &spelling) : context(context), spelling(spelling) {}

    // Whether the user wrote it, and wants it counted.
    bool is_wanted(const clang::FunctionDecl *function) const;
    // Whether it is a member or a global, with an initialiser of the user's that is code.
    bool is_wanted(const clang::ValueDecl *declaration, const clang::Expr *initialiser) const;

    // Starts a function. `name` is where it is named.
    Note function(NoteKind kind, clang::SourceLocation name, clang::SourceLocation end, uint64_t hash,
                  llvm::StringRef symbol);
    Note plain(NoteKind kind, clang::SourceLocation at) const;

    std::array<Note, 2> before(const clang::Stmt *statement);
    std::array<Note, 2> opening(const clang::Stmt *body, const clang::Stmt *owner);
    Note increment(const clang::ForStmt *loop) const;
    Note label(const clang::Stmt *label) const;
    Note variable(const clang::Decl *declaration) const;
    Note initialiser(const clang::ValueDecl *declaration, const clang::Expr *value);
    Note initialiser(const clang::CXXCtorInitializer *written);

    // `condition` is null for a loop over a range whose type is not known yet.
    Note condition(const clang::Expr *condition, const clang::Stmt *owner, clang::SourceLocation token) const;
    Note choice(const clang::SwitchStmt *owner) const;
    Expressions &expressions() { return known_expressions; }
    std::optional<bool> constant_value(const clang::Expr *condition) const;

    // Closes the places that are opened while it lives.
    struct BlockScope {
        ~BlockScope()
        {
            while (notes.open_places.size() > outer)
                notes.open_places.pop_back();
        }

        Notes &notes;
        size_t outer;
    };
    BlockScope block_scope() { return {*this, open_places.size()}; }
    llvm::SaveAndRestore<bool> statement_scope(const clang::Stmt *statement);
    llvm::SaveAndRestore<bool> switch_scope(const clang::Stmt *node);
    // clang makes a function of its own from an OpenMP region, so each statement there carries the hash.
    llvm::SaveAndRestore<bool> region_scope() { return {in_region, true}; }

private:
    Note note(NoteKind kind, clang::SourceRange range, const llvm::Twine &first = "", const llvm::Twine &second = "",
              unsigned more_columns = 0) const;
    Note start(const clang::Stmt *statement);
    Note start(NoteKind kind, clang::SourceRange range, clang::SourceLocation own_end);
    Note turn(const clang::Stmt *loop, clang::SourceLocation brace) const;
    unsigned line(clang::SourceLocation at) const;
    const char *macro_flag(clang::SourceLocation token) const;
    bool is_fixed(const clang::Expr *condition) const;

    clang::ASTContext &context;
    const clang::SourceManager &sources = context.getSourceManager();
    const Spelling &spelling;
    Expressions known_expressions{context, spelling};
    llvm::SetVector<clang::SourceLocation> open_places; // Of the statements around and before the current one.
    llvm::DenseMap<clang::SourceLocation, unsigned> macro_starts; // How many statements start at each use of one.
    unsigned initialisers_line = 0;                               // The last that a constructor has a count for.
    uint64_t function_hash = 0;
    bool in_region = false;
    bool in_users_switch = false;
    bool in_argument_control = false; // The current statement is an if, a loop or a switch in a macro's argument.
};

} // namespace footpath
