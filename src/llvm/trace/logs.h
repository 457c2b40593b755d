/* Turns a function's candidates and calls into the placeholders that log its tokens. */
#pragma once

#include "abi/tokens.h"
#include "model/trace/route.h"
#include "llvm/trace/bodies.h"

/* The route's edge for one of the body's candidates. */
EdgeId candidate_edge(const Route *route, const TracedBody *body, LLVMValueRef candidate);

/* For LOG_EDGES and for LOG_PATHS. */
void log_edges(const Ir *ir, const Route *route, const TracedBody *body);
void log_paths(const Ir *ir, const Route *route, const TracedBody *body);

/* Inserts a PLACEHOLDER_NOTE. Either number may be null. */
void log_note(const Ir *ir, TokenKind kind, LLVMValueRef small, LLVMValueRef large);

/* As short_token, for a number that is a word. */
LLVMValueRef build_short_token(const Ir *ir, TokenKind kind, LLVMValueRef number);
