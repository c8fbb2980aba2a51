// What written code refers to. Virtual calls, unevaluated operands, constants used by value and
// branches that a constant rules out refer to nothing.
#include "source/trace.h"

// Older headers lack these kinds, which a newer library may still give.
enum { CURSOR_CONCEPT_SPECIALIZATION = 153, CURSOR_REQUIRES = 154 };

static void walk(Trace *trace, CXCursor code, CXCursor parent);

CXCursor unwrap(const Trace *trace, CXCursor code)
{
    while (code.kind == CXCursor_UnexposedExpr || code.kind == CXCursor_ParenExpr) {
        Cursors children = cursor_children(trace->reader, code);
        if (children.count != 1)
            break;
        code = children.items[0];
    }
    return code;
}

// libclang lists the expressions inside a type among the children of what has that type.
static bool is_inside_type(const Trace *trace, CXCursor code)
{
    Position start = cursor_start(trace->reader, code);
    const char *word = position_word_before(trace->reader, start, "( \t\r\n");
    return text_ends(word, "decltype") || text_ends(word, "typeof") || text_ends(word, "typeof__");
}

static void walk_all(Trace *trace, Cursors children, CXCursor parent)
{
    bool may_name_type =
        parent.kind == CXCursor_CallExpr || parent.kind == CXCursor_CXXNewExpr ||
        parent.kind == CXCursor_UnexposedExpr || parent.kind == CXCursor_LambdaExpr ||
        parent.kind == CXCursor_MemberRefExpr || parent.kind == CXCursor_CompoundLiteralExpr;
    EACH (child, children)
        if (!may_name_type || !is_inside_type(trace, child))
            walk(trace, child, parent);
}

void trace_initializer(Trace *trace, CXCursor type, CXCursor value, CXCursor parent)
{
    enum CXTypeKind kind = type_of(trace, value).kind;
    if (trace->is_uninstantiated && (kind == CXType_Invalid || kind == CXType_Void))
        trace_unresolved_constructor(trace, type, cursor_children(trace->reader, value));
    walk(trace, value, parent);
}

// Compilers elide the copy of a returned local (NRVO), even without optimising.
static bool returns_local(const Trace *trace, CXCursor statement, Cursors children)
{
    CXCursor value = children.count == 1 ? unwrap(trace, children.items[0]) : statement;
    if (value.kind != CXCursor_CallExpr ||
        trace->clang->getCursorReferenced(value).kind != CXCursor_Constructor)
        return false;
    Cursors arguments = cursor_children(trace->reader, value);
    CXCursor name = arguments.count == 1 ? unwrap(trace, arguments.items[0]) : statement;
    CXCursor local = trace->clang->getCursorReferenced(name);
    return name.kind == CXCursor_DeclRefExpr && local.kind == CXCursor_VarDecl &&
           !trace->clang->Cursor_hasVarDeclGlobalStorage(local) &&
           trace->clang->equalTypes(type_of(trace, local), type_of(trace, value));
}

static bool is_unresolved_operator(const Trace *trace, CXCursor code)
{
    CXCursor named = trace->clang->getCursorReferenced(code);
    return named.kind == CXCursor_OverloadedDeclRef &&
           text_starts(cursor_spelling(trace->reader, named), "operator");
}

static void walk_call(Trace *trace, CXCursor call, CXCursor parent)
{
    const Clang *clang = trace->clang;
    Cursors children = cursor_children(trace->reader, call);
    CXCursor callee = clang->getCursorReferenced(call);
    CXCursor first = children.count ? children.items[0] : NULL_CURSOR;
    Cursors rest = children.count ? (Cursors){children.items + 1, children.count - 1, 0} : children;
    CXCursor named = clang->getCursorReferenced(first);
    CXCursor result = class_of(trace, clang->getCursorResultType(callee));
    if (callee.kind == CXCursor_Constructor) {
        trace_callee(trace, callee);
        result = class_of_cursor(trace, call);
    } else if (named.kind == CXCursor_OverloadedDeclRef) {
        if (!is_unresolved_operator(trace, first))
            trace_overloads(trace, named, rest);
    } else if (rest.count == 2 && is_unresolved_operator(trace, rest.items[0])) {
        trace_dependent_operator(trace, first, clang->getCursorReferenced(rest.items[0]),
                                 rest.items[1]);
    } else if (first.kind == CXCursor_MemberRefExpr &&
               type_of(trace, first).kind == CXType_Dependent) {
        trace_dependent_member(trace, first, rest);
    } else if (trace->is_uninstantiated && !cursor_is_function(callee) && children.count &&
               !clang->isExpression(first.kind)) {
        result = class_of_cursor(trace, call);
        trace_unresolved_constructor(trace, result, children);
    }
    // The value is a temporary, unless it is built in place by `new` or in an initialiser list.
    if (parent.kind != CXCursor_CXXNewExpr && !cursor_is_null(parent))
        trace_step(trace, STEP_DESTROY, result);
    walk_all(trace, children, call);
}

// A constant with a visible value is copied, unless its address is taken or a reference is bound.
static bool is_used_by_value(const Trace *trace, CXCursor variable, CXCursor parent)
{
    const Clang *clang = trace->clang;
    CXType type = type_of(trace, variable), outer = type_of(trace, parent);
    if (!clang->isConstQualifiedType(type) ||
        cursor_is_null(clang->Cursor_getVarDeclInitializer(variable)))
        return false;
    if (parent.kind == CXCursor_CallExpr)
        return !cursor_is_function(clang->getCursorReferenced(parent));
    if (parent.kind == CXCursor_ReturnStmt) // a copy would show as a conversion
        return trace->is_uninstantiated;
    bool is_address = outer.kind == CXType_Pointer && type.kind != CXType_Pointer;
    return !is_address && outer.kind != CXType_LValueReference;
}

static bool is_dispatched(const Trace *trace, CXCursor use, CXCursor method, Cursors children)
{
    const Clang *clang = trace->clang;
    if (!clang->CXXMethod_isVirtual(method))
        return false;
    if (use.kind != CXCursor_MemberRefExpr)
        return true;
    if (!clang->Cursor_isDynamicCall(use) ||
        cursor_has_child(trace->reader, method, CXCursor_CXXFinalAttr) ||
        cursor_has_child(trace->reader, clang->getCursorSemanticParent(method),
                         CXCursor_CXXFinalAttr))
        return false;
    // The type of a named object is known, so the call is direct.
    CXCursor object = children.count ? unwrap(trace, children.items[0]) : use;
    CXCursor named = clang->getCursorReferenced(object);
    return cursor_is_function(named) || object.kind == CXCursor_UnaryOperator ||
           type_of(trace, named).kind != CXType_Record;
}

bool is_function_address(const Trace *trace, CXCursor code)
{
    return (code.kind == CXCursor_DeclRefExpr || code.kind == CXCursor_UnaryOperator) &&
           without_indirection(trace, type_of(trace, code)).kind == CXType_FunctionProto &&
           !is_inside_type(trace, code);
}

static void walk_name(Trace *trace, CXCursor use, CXCursor parent)
{
    CXCursor named = trace->clang->getCursorReferenced(use);
    Cursors children = cursor_children(trace->reader, use);
    if (trace->binding && trace->clang->equalCursors(named, trace->binding->parameter))
        trace_code(trace, trace->binding->argument);
    else if (cursor_is_function(named) && !is_dispatched(trace, use, named, children))
        trace_callee(trace, named);
    else if (named.kind == CXCursor_VarDecl && !is_used_by_value(trace, named, parent) &&
             trace->clang->getCursorLinkage(named) != CXLinkage_NoLinkage)
        trace_step(trace, STEP_READ, named);
    // The children of a plain name are its qualifiers and template arguments.
    if (use.kind == CXCursor_MemberRefExpr)
        walk_all(trace, children, use);
    else
        EACH (child, children)
            if (is_function_address(trace, child))
                walk(trace, child, use);
}

static void walk_variable(Trace *trace, CXCursor variable, CXCursor parent)
{
    if (!trace->clang->isCursorDefinition(variable))
        return;
    CXCursor type = class_of_cursor(trace, variable);
    CXCursor value = trace->clang->Cursor_getVarDeclInitializer(variable);
    bool is_folded = trace->clang->isConstQualifiedType(type_of(trace, variable)) &&
                     branches_truth(trace, value);
    if (!cursor_is_null(value) && !is_folded)
        trace_initializer(trace, type, value, variable);
    if (parent.kind == CXCursor_CXXCatchStmt)
        trace_step(trace, STEP_TYPE_INFO, underlying_class(trace, variable));
    trace_step(trace, STEP_DESTROY, type);
}

static void walk_binary(Trace *trace, CXCursor code, Cursors children)
{
    if (children.count != 2)
        return;
    CXCursor left = children.items[0];
    if (type_of(trace, code).kind == CXType_Dependent)
        trace_dependent_operator(trace, left, NULL_CURSOR, children.items[1]);
    // As in `TRACING && is_traced()`.
    if (!branches_truth(trace, left) || !branches_truth(trace, code))
        walk_all(trace, children, code);
}

static void trace_class_operator(Trace *trace, CXCursor type, const char *name)
{
    Cursors members = declared_in(trace, type, name), bases = cursor_bases(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_CXXMethod &&
            trace->clang->Cursor_getNumArguments(member) == 1) {
            trace_step(trace, STEP_CALL, member);
            return;
        }
    EACH (base, bases)
        trace_class_operator(trace, underlying_class(trace, base), name);
}

// `::new` and `delete[]` bypass a class's plain operators.
static bool is_global_or_array(const Trace *trace, CXCursor code)
{
    Lexer lexer = position_lexer(cursor_start(trace->reader, code), SIZE_MAX);
    return token_is(lexer_next(&lexer), ":") || token_is(lexer_next(&lexer), "[");
}

// `(void)name;` and `(void)&name;` only silence a warning.
static bool is_bare_name(const Trace *trace, CXCursor code)
{
    code = unwrap(trace, code);
    if (code.kind == CXCursor_UnaryOperator && type_of(trace, code).kind == CXType_Pointer) {
        CXCursor operand = cursor_children(trace->reader, code).items[0];
        return !trace->clang->equalTypes(type_of(trace, code), type_of(trace, operand)) &&
               is_bare_name(trace, operand);
    }
    return code.kind == CXCursor_DeclRefExpr;
}

// The kinds of code whose operand, or only evaluated part, comes last.
static void walk_operand(Trace *trace, CXCursor code, CXCursor operand)
{
    CXCursor type = underlying_class(trace, operand);
    switch (code.kind) {
    case CXCursor_CXXDynamicCastExpr:
        if (without_indirection(trace, type_of(trace, code)).kind == CXType_Void)
            break;
        trace_step(trace, STEP_TYPE_INFO, underlying_class(trace, code));
        trace_step(trace, STEP_TYPE_INFO, type);
        break;
    case CXCursor_CXXThrowExpr:
        trace_step(trace, STEP_TYPE_INFO, type);
        break;
    case CXCursor_CXXTypeidExpr:
        if (operand.kind == CXCursor_TypeRef)
            trace_step(trace, STEP_TYPE_INFO, type);
        return;
    case CXCursor_CXXDeleteExpr:
        trace_deletion(trace, type);
        if (!class_destroys_virtually(trace, type) && !is_global_or_array(trace, code))
            trace_class_operator(trace, type, "operator delete");
        break;
    default:
        if (type_of(trace, code).kind == CXType_Void && is_bare_name(trace, operand))
            return;
    }
    walk(trace, operand, code);
}

static void walk_new(Trace *trace, CXCursor code, Cursors children)
{
    CXCursor type = underlying_class(trace, code);
    if (children.count && trace->clang->isExpression(vec_last(children).kind) &&
        !is_inside_type(trace, vec_last(children)))
        trace_initializer(trace, type, children.items[--children.count], code);
    // What is left beside the type is an array's size, or a place.
    bool is_plain = !is_global_or_array(trace, code);
    EACH (child, children)
        is_plain &= !trace->clang->isExpression(child.kind);
    if (is_plain)
        trace_class_operator(trace, type, "operator new");
    walk_all(trace, children, code);
}

static void walk_composite(Trace *trace, CXCursor code)
{
    Cursors children = branches_live_parts(trace, code);
    switch (code.kind) {
    case CXCursor_ReturnStmt:
        if (!returns_local(trace, code, children))
            walk_all(trace, children, code);
        break;
    case CXCursor_BinaryOperator:
        walk_binary(trace, code, children);
        break;
    case CXCursor_CXXForRangeStmt:
        EACH (child, children)
            if (child.kind == CXCursor_VarDecl || child.kind == CXCursor_UnexposedDecl)
                trace_range(trace, child);
        walk_all(trace, children, code);
        break;
    case CXCursor_InitListExpr:
        if (!children.count)
            trace_step(trace, STEP_CONSTRUCT, class_of_cursor(trace, code));
        walk_all(trace, children, code);
        break;
    case CXCursor_CXXNewExpr:
        walk_new(trace, code, children);
        break;
    case CXCursor_CXXDynamicCastExpr:
    case CXCursor_CXXThrowExpr:
    case CXCursor_CXXTypeidExpr:
    case CXCursor_CXXDeleteExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CaseStmt:
        if (children.count)
            walk_operand(trace, code, vec_last(children));
        break;
    default:
        walk_all(trace, children, code);
    }
}

static void walk(Trace *trace, CXCursor code, CXCursor parent)
{
    const Clang *clang = trace->clang;
    switch ((int)code.kind) {
    case CURSOR_CONCEPT_SPECIALIZATION:
    case CURSOR_REQUIRES:
    case CXCursor_UnaryExpr:            // sizeof, alignof and noexcept
    case CXCursor_GenericSelectionExpr: // libclang does not say which branch is taken
        break;
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        walk_name(trace, code, parent);
        break;
    case CXCursor_CallExpr:
        walk_call(trace, code, parent);
        break;
    case CXCursor_VarDecl:
        walk_variable(trace, code, parent);
        break;
    case CXCursor_ParenExpr:
    case CXCursor_ConditionalOperator: // these hand a constant on as it is, to be copied or bound
        walk_all(trace, branches_live_parts(trace, code),
                 clang->isConstQualifiedType(type_of(trace, code)) ? parent : code);
        break;
    case CXCursor_UnexposedDecl: // a structured binding
        walk_all(trace, cursor_children(trace->reader, code), code);
        break;
    default:
        if (clang->isExpression(code.kind) || clang->isStatement(code.kind))
            walk_composite(trace, code);
    }
}

void trace_code(Trace *trace, CXCursor code)
{
    walk(trace, code, NULL_CURSOR);
}

void trace_body(Trace *trace, CXCursor function)
{
    Cursors children = cursor_children(trace->reader, function);
    if (children.count && trace->clang->isStatement(vec_last(children).kind))
        trace_code(trace, vec_last(children));
}
