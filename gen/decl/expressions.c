// What written code refers to. Virtual calls, unevaluated operands, constants used by value and
// branches that a constant rules out refer to nothing.
#include "decl/reach.h"

static void walk(Reach *reach, CXCursor code, CXCursor parent);

static CXType type_of(const Reach *reach, CXCursor cursor)
{
    return reach->clang->getCanonicalType(reach->clang->getCursorType(cursor));
}

static CXType without_indirection(const Reach *reach, CXType type)
{
    CXType pointee = reach->clang->getPointeeType(type);
    return pointee.kind == CXType_Invalid ? type : reach->clang->getCanonicalType(pointee);
}

static CXCursor class_behind(const Reach *reach, CXCursor cursor)
{
    return class_of(reach, without_indirection(reach, type_of(reach, cursor)));
}

// Looks through implicit conversions and parentheses.
static CXCursor unwrap(const Reach *reach, CXCursor code)
{
    while (code.kind == CXCursor_UnexposedExpr || code.kind == CXCursor_ParenExpr) {
        Cursors children = cursor_children(reach->reader, code);
        if (children.count != 1)
            break;
        code = children.items[0];
    }
    return code;
}

// libclang lists the expressions inside a type among the children of what has that type.
static bool is_inside_type(const Reach *reach, CXCursor code)
{
    Position start = cursor_start(reach->reader, code);
    if (!start.file || !start.file->text)
        return false;
    const char *text = start.file->text;
    size_t end = start.offset;
    while (end && strchr("( \t\r\n", text[end - 1]))
        end--;
    Strings keywords = STRINGS("decltype", "typeof", "typeof__");
    EACH (keyword, keywords) {
        size_t length = strlen(keyword);
        if (end >= length && memcmp(text + end - length, keyword, length) == 0)
            return true;
    }
    return false;
}

static void walk_all(Reach *reach, Cursors children, CXCursor parent)
{
    bool may_name_type =
        parent.kind == CXCursor_CallExpr || parent.kind == CXCursor_CXXNewExpr ||
        parent.kind == CXCursor_UnexposedExpr || parent.kind == CXCursor_LambdaExpr ||
        parent.kind == CXCursor_MemberRefExpr || parent.kind == CXCursor_CompoundLiteralExpr;
    EACH (child, children)
        if (!may_name_type || !is_inside_type(reach, child))
            walk(reach, child, parent);
}

static void reach_callee(Reach *reach, CXCursor function)
{
    reach_step(reach, STEP_CALL, function);
    // The others' default arguments are public code in their own right.
    if (cursor_is_private(reach->reader, function))
        reach_step(reach, STEP_DEFAULTS, function);
}

// Whether some instantiation might pass these arguments to `function`.
static bool might_accept(const Reach *reach, CXCursor function, Cursors arguments)
{
    const Clang *clang = reach->clang;
    Cursors children = cursor_children(reach->reader, function);
    size_t count = 0;
    bool has_pack = false;
    EACH (argument, arguments)
        has_pack |= argument.kind == CXCursor_PackExpansionExpr;
    EACH (parameter, children) {
        if (parameter.kind != CXCursor_ParmDecl || has_pack)
            continue;
        if (count++ >= arguments.count) {
            if (cursor_is_null(clang->Cursor_getVarDeclInitializer(parameter)))
                return false;
            continue;
        }
        CXType wanted = without_indirection(reach, type_of(reach, parameter));
        CXType given = type_of(reach, arguments.items[count - 1]);
        // A user has no object of a class that the headers never define.
        if (wanted.kind == CXType_Record && cursor_is_null(class_of(reach, wanted)) &&
            without_indirection(reach, given).kind != CXType_Record)
            return false;
    }
    return has_pack || count >= arguments.count || clang->Cursor_isVariadic(function) ||
           function.kind == CXCursor_FunctionTemplate;
}

// How many arguments have just the type of their parameter, whatever the template's arguments.
static size_t exact_matches(const Reach *reach, CXCursor function, Cursors arguments)
{
    const Clang *clang = reach->clang;
    size_t matches = 0;
    for (int i = 0; i < clang->Cursor_getNumArguments(function) && (size_t)i < arguments.count;
         i++) {
        CXType wanted = type_of(reach, clang->Cursor_getArgument(function, (unsigned)i));
        CXType given = type_of(reach, arguments.items[i]);
        if (wanted.kind == CXType_LValueReference)
            wanted = without_indirection(reach, wanted);
        bool is_builtin = given.kind >= CXType_Bool && given.kind <= CXType_LongDouble;
        matches += is_builtin ? given.kind == wanted.kind : clang->equalTypes(given, wanted);
    }
    return matches;
}

// A call in a template is resolved only once the template is used: keep the likely candidates.
static void reach_candidates(Reach *reach, Cursors candidates, Cursors arguments)
{
    Cursors best = {0};
    size_t most = 0;
    EACH (candidate, candidates) {
        if (!cursor_is_function(candidate) || !might_accept(reach, candidate, arguments))
            continue;
        size_t matches = exact_matches(reach, candidate, arguments);
        if (matches > most)
            best.count = 0, most = matches;
        if (matches == most)
            vec_push(reach->reader->scratch, &best, candidate);
    }
    EACH (function, best)
        if (!reach->clang->CXXMethod_isVirtual(function))
            reach_callee(reach, function);
}

static void reach_overloads(Reach *reach, CXCursor overloads, Cursors arguments)
{
    const Clang *clang = reach->clang;
    Cursors candidates = {0};
    for (unsigned i = 0, count = clang->getNumOverloadedDecls(overloads); i < count; i++)
        vec_push(reach->reader->scratch, &candidates, clang->getOverloadedDecl(overloads, i));
    // Every operator in scope is a candidate. One that is chosen came with the user's operand.
    if (!text_starts(cursor_spelling(reach->reader, overloads), "operator"))
        reach_candidates(reach, candidates, arguments);
}

static void reach_unresolved_constructor(Reach *reach, CXCursor type, Cursors children)
{
    const Clang *clang = reach->clang;
    Cursors members = cursor_is_null(type) ? (Cursors){0} : cursor_children(reach->reader, type);
    Cursors candidates = {0}, arguments = {0};
    EACH (member, members)
        if (member.kind == CXCursor_Constructor && !cursor_is_private(reach->reader, member) &&
            !clang->CXXConstructor_isCopyConstructor(member) &&
            !clang->CXXConstructor_isMoveConstructor(member))
            vec_push(reach->reader->scratch, &candidates, member);
    EACH (child, children)
        if (clang->isExpression(child.kind))
            vec_push(reach->reader->scratch, &arguments, child);
    reach_candidates(reach, candidates, arguments);
}

// `value` initialises an object of class `type`, perhaps with a list that is not resolved yet.
static void walk_initializer(Reach *reach, CXCursor type, CXCursor value, CXCursor parent)
{
    enum CXTypeKind kind = type_of(reach, value).kind;
    if (reach->is_lazy && (kind == CXType_Invalid || kind == CXType_Void))
        reach_unresolved_constructor(reach, type, cursor_children(reach->reader, value));
    walk(reach, value, parent);
}

static void walk_call(Reach *reach, CXCursor call, CXCursor parent)
{
    const Clang *clang = reach->clang;
    Cursors children = cursor_children(reach->reader, call);
    CXCursor callee = clang->getCursorReferenced(call);
    CXCursor named = children.count ? clang->getCursorReferenced(children.items[0]) : callee;
    CXCursor result = class_of(reach, clang->getCursorResultType(callee));
    if (callee.kind == CXCursor_Constructor) {
        reach_callee(reach, callee);
        result = class_of(reach, type_of(reach, call));
    } else if (children.count && named.kind == CXCursor_OverloadedDeclRef) {
        reach_overloads(reach, named, (Cursors){children.items + 1, children.count - 1, 0});
    } else if (reach->is_lazy && !cursor_is_function(callee) && children.count &&
               !clang->isExpression(children.items[0].kind)) {
        result = class_of(reach, type_of(reach, call));
        reach_unresolved_constructor(reach, result, children);
    }
    // The value is a temporary, unless it is built in place by `new` or in an initialiser list.
    if (parent.kind != CXCursor_CXXNewExpr && !cursor_is_null(parent))
        reach_step(reach, STEP_DESTROY, result);
    walk_all(reach, children, call);
}

// A constant with a visible value is copied, unless its address is taken or a reference is bound.
static bool is_used_by_value(const Reach *reach, CXCursor variable, CXCursor parent)
{
    const Clang *clang = reach->clang;
    CXType type = type_of(reach, variable), outer = type_of(reach, parent);
    if (!clang->isConstQualifiedType(type) ||
        cursor_is_null(clang->Cursor_getVarDeclInitializer(variable)))
        return false;
    if (parent.kind == CXCursor_CallExpr)
        return !cursor_is_function(clang->getCursorReferenced(parent));
    bool is_address = outer.kind == CXType_Pointer && type.kind != CXType_Pointer;
    return !is_address && outer.kind != CXType_LValueReference;
}

static bool is_dispatched(const Reach *reach, CXCursor use, CXCursor method, Cursors children)
{
    const Clang *clang = reach->clang;
    if (!clang->CXXMethod_isVirtual(method))
        return false;
    if (use.kind != CXCursor_MemberRefExpr)
        return true;
    if (!clang->Cursor_isDynamicCall(use) ||
        cursor_has_child(reach->reader, method, CXCursor_CXXFinalAttr) ||
        cursor_has_child(reach->reader, clang->getCursorSemanticParent(method),
                         CXCursor_CXXFinalAttr))
        return false;
    // The type of a named object is known, so the call is direct.
    CXCursor object = children.count ? unwrap(reach, children.items[0]) : use;
    CXCursor named = clang->getCursorReferenced(object);
    return cursor_is_function(named) || object.kind == CXCursor_UnaryOperator ||
           type_of(reach, named).kind != CXType_Record;
}

static void walk_name(Reach *reach, CXCursor use, CXCursor parent)
{
    CXCursor named = reach->clang->getCursorReferenced(use);
    // The children of a plain name are its qualifiers and template arguments.
    Cursors children =
        use.kind == CXCursor_MemberRefExpr ? cursor_children(reach->reader, use) : (Cursors){0};
    if (cursor_is_function(named) && !is_dispatched(reach, use, named, children))
        reach_callee(reach, named);
    else if (named.kind == CXCursor_VarDecl && !is_used_by_value(reach, named, parent) &&
             reach->clang->getCursorLinkage(named) != CXLinkage_NoLinkage)
        reach_step(reach, STEP_READ, named);
    walk_all(reach, children, use);
}

static void walk_variable(Reach *reach, CXCursor variable, CXCursor parent)
{
    if (!reach->clang->isCursorDefinition(variable))
        return;
    CXCursor type = class_of(reach, type_of(reach, variable));
    CXCursor value = reach->clang->Cursor_getVarDeclInitializer(variable);
    if (!cursor_is_null(value))
        walk_initializer(reach, type, value, variable);
    if (parent.kind == CXCursor_CXXCatchStmt)
        reach_step(reach, STEP_TYPE_INFO, class_behind(reach, variable));
    reach_step(reach, STEP_DESTROY, type);
}

static void walk_if(Reach *reach, CXCursor statement, Cursors children)
{
    const Clang *clang = reach->clang;
    bool is_plain =
        children.count >= 2 && children.count <= 3 && clang->isExpression(children.items[0].kind);
    CXEvalResult value = is_plain ? clang->Cursor_Evaluate(children.items[0]) : NULL;
    if (value && clang->EvalResult_getKind(value) == CXEval_Int) {
        size_t taken = clang->EvalResult_getAsLongLong(value) ? 1 : 2;
        if (taken < children.count)
            walk(reach, children.items[taken], statement);
    } else {
        walk_all(reach, children, statement);
    }
    if (value)
        clang->EvalResult_dispose(value);
}

static void reach_own_operator(Reach *reach, CXCursor type, const char *name)
{
    Cursors members = cursor_is_null(type) ? (Cursors){0} : cursor_children(reach->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_CXXMethod &&
            reach->clang->Cursor_getNumArguments(member) == 1 &&
            text_equal(cursor_spelling(reach->reader, member), name))
            reach_step(reach, STEP_CALL, member);
}

// The kinds of code whose operand, or only evaluated part, comes last.
static void walk_operand(Reach *reach, CXCursor code, CXCursor operand)
{
    CXCursor type = class_behind(reach, operand);
    switch (code.kind) {
    case CXCursor_CXXDynamicCastExpr:
        reach_step(reach, STEP_TYPE_INFO, class_behind(reach, code));
        reach_step(reach, STEP_TYPE_INFO, type);
        break;
    case CXCursor_CXXThrowExpr:
        reach_step(reach, STEP_TYPE_INFO, type);
        break;
    case CXCursor_CXXTypeidExpr:
        if (operand.kind == CXCursor_TypeRef)
            reach_step(reach, STEP_TYPE_INFO, type);
        return;
    case CXCursor_CXXDeleteExpr:
        reach_deletion(reach, type);
        if (!class_destroys_virtually(reach, type))
            reach_own_operator(reach, type, "operator delete");
        break;
    default:
        break;
    }
    walk(reach, operand, code);
}

static void walk_new(Reach *reach, CXCursor code, Cursors children)
{
    CXCursor type = class_behind(reach, code);
    reach_own_operator(reach, type, "operator new");
    if (children.count && reach->clang->isExpression(vec_last(children).kind) &&
        !is_inside_type(reach, vec_last(children)))
        walk_initializer(reach, type, children.items[--children.count], code);
    walk_all(reach, children, code);
}

static void walk_composite(Reach *reach, CXCursor code)
{
    Cursors children = cursor_children(reach->reader, code);
    switch (code.kind) {
    case CXCursor_IfStmt:
        walk_if(reach, code, children);
        break;
    case CXCursor_CXXNewExpr:
        walk_new(reach, code, children);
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
            walk_operand(reach, code, vec_last(children));
        break;
    default:
        walk_all(reach, children, code);
    }
}

static void walk(Reach *reach, CXCursor code, CXCursor parent)
{
    const Clang *clang = reach->clang;
    switch (code.kind) {
    case CXCursor_UnaryExpr:            // sizeof, alignof and noexcept
    case CXCursor_GenericSelectionExpr: // libclang does not say which branch is taken
        break;
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        walk_name(reach, code, parent);
        break;
    case CXCursor_CallExpr:
        walk_call(reach, code, parent);
        break;
    case CXCursor_VarDecl:
        walk_variable(reach, code, parent);
        break;
    default:
        if (clang->isExpression(code.kind) || clang->isStatement(code.kind))
            walk_composite(reach, code);
    }
}

void reach_code(Reach *reach, CXCursor code)
{
    walk(reach, code, reach->clang->getNullCursor());
}
