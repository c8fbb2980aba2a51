// The statements that constants and jumps rule out, for which a compiler emits nothing.
#include "source/trace.h"

Truth branches_truth(const Trace *trace, CXCursor code)
{
    const Clang *clang = trace->clang;
    CXEvalResult value = clang->isExpression(code.kind) ? clang->Cursor_Evaluate(code) : NULL;
    if (!value)
        return TRUTH_UNKNOWN;
    Truth truth = TRUTH_UNKNOWN;
    if (clang->EvalResult_getKind(value) == CXEval_Int)
        truth = clang->EvalResult_getAsLongLong(value) ? TRUTH_TRUE : TRUTH_FALSE;
    clang->EvalResult_dispose(value);
    return truth;
}

// The parts of an `if`, `while` or `?:` are any declarations, the condition, and the branches.
// Drops the branch that is never taken, and says what the condition was.
static Truth drop_dead_branch(const Trace *trace, Cursors *parts)
{
    size_t at = 0;
    while (at < parts->count && !trace->clang->isExpression(parts->items[at].kind))
        at++;
    size_t left = parts->count - at;
    Truth truth = left == 2 || left == 3 ? branches_truth(trace, parts->items[at]) : TRUTH_UNKNOWN;
    if (!truth)
        return truth;
    size_t taken = at + (truth == TRUTH_TRUE ? 1 : 2);
    // libclang gives `f() && false` a value, though the call is made.
    size_t kept = at + (unwrap(trace, parts->items[at]).kind == CXCursor_BinaryOperator);
    if (taken < parts->count)
        parts->items[kept++] = parts->items[taken];
    parts->count = kept;
    return truth;
}

static bool is_label(CXCursor code)
{
    return code.kind == CXCursor_LabelStmt || code.kind == CXCursor_CaseStmt ||
           code.kind == CXCursor_DefaultStmt;
}

static bool always_leaves(const Trace *trace, CXCursor code)
{
    code = code.kind == CXCursor_UnexposedExpr ? unwrap(trace, code) : code;
    if (code.kind == CXCursor_ReturnStmt || code.kind == CXCursor_CXXThrowExpr ||
        code.kind == CXCursor_BreakStmt || code.kind == CXCursor_ContinueStmt)
        return true;
    if (code.kind != CXCursor_IfStmt && code.kind != CXCursor_CompoundStmt)
        return false;
    Cursors parts = cursor_children(trace->reader, code);
    if (code.kind == CXCursor_IfStmt && !drop_dead_branch(trace, &parts))
        return false;
    return parts.count && always_leaves(trace, vec_last(parts));
}

Cursors branches_live_parts(const Trace *trace, CXCursor code)
{
    Cursors parts = cursor_children(trace->reader, code);
    if (code.kind == CXCursor_IfStmt || code.kind == CXCursor_ConditionalOperator ||
        code.kind == CXCursor_WhileStmt)
        drop_dead_branch(trace, &parts);
    if (code.kind != CXCursor_CompoundStmt)
        return parts;
    size_t kept = 0;
    bool is_live = true;
    EACH (part, parts)
        if (is_live || is_label(part)) {
            parts.items[kept++] = part;
            is_live = !always_leaves(trace, part);
        }
    parts.count = kept;
    return parts;
}
