// The implicit code that constructs and destroys objects, none of which libclang shows.
#include "source/trace.h"

CXType type_of(const Trace *trace, CXCursor cursor)
{
    return trace->clang->getCanonicalType(trace->clang->getCursorType(cursor));
}

CXType without_indirection(const Trace *trace, CXType type)
{
    CXType pointee = trace->clang->getPointeeType(type);
    return pointee.kind == CXType_Invalid ? type : trace->clang->getCanonicalType(pointee);
}

CXCursor class_of(const Trace *trace, CXType type)
{
    const Clang *clang = trace->clang;
    type = clang->getCanonicalType(type);
    while (type.kind == CXType_ConstantArray)
        type = clang->getArrayElementType(type);
    if (type.kind != CXType_Record || trace->reader->request->language == LANGUAGE_C)
        return NULL_CURSOR;
    return clang->getCursorDefinition(clang->getTypeDeclaration(type));
}

CXCursor class_named(const Trace *trace, CXType type)
{
    const Clang *clang = trace->clang;
    CXCursor named = clang->getTypeDeclaration(clang->getCanonicalType(type));
    bool is_instance = cursor_is_null(clang->getCursorDefinition(named)) &&
                       cursor_is_specialization(trace->reader, named);
    return is_instance && clang->getCanonicalType(type).kind == CXType_Record
               ? named
               : class_of(trace, type);
}

CXCursor underlying_class(const Trace *trace, CXCursor cursor)
{
    return class_of(trace, without_indirection(trace, type_of(trace, cursor)));
}

CXCursor class_of_cursor(const Trace *trace, CXCursor cursor)
{
    return class_of(trace, trace->clang->getCursorType(cursor));
}

// A specialisation that is written out is a class like any other.
static bool is_instantiation(const Trace *trace, CXCursor type)
{
    if (!cursor_is_specialization(trace->reader, type))
        return false;
    Cursors members = cursor_children(trace->reader, type);
    EACH (member, members)
        if (cursor_is_function(member) || member.kind == CXCursor_FieldDecl)
            return false;
    return true;
}

static Cursors class_members(const Trace *trace, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    return !members.count && cursor_is_specialization(trace->reader, type)
               ? cursor_fields(trace->reader, type)
               : members;
}

bool class_destroys_virtually(const Trace *trace, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_Destructor
                ? trace->clang->CXXMethod_isVirtual(member)
                : member.kind == CXCursor_CXXBaseSpecifier &&
                      class_destroys_virtually(trace, class_of_cursor(trace, member)))
            return true;
    return false;
}

// What a constructor's initialiser list names.
typedef struct {
    Strings fields;
    VEC(CXType) types;
} InitializerList;

static bool has_initializer(const Trace *trace, const InitializerList *written, CXCursor member)
{
    if (member.kind == CXCursor_FieldDecl)
        return strings_contain(written->fields, cursor_spelling(trace->reader, member));
    CXType type = type_of(trace, member);
    return vec_any(written->types, other, trace->clang->equalTypes(type, other));
}

static bool is_subobject(CXCursor member)
{
    return member.kind == CXCursor_FieldDecl || member.kind == CXCursor_CXXBaseSpecifier;
}

// The last child of a field may also be an array's bound, a width or a part of its type.
static CXCursor field_initializer(const Trace *trace, CXCursor field)
{
    Cursors children = cursor_children(trace->reader, field);
    if (field.kind != CXCursor_FieldDecl || !children.count ||
        !trace->clang->isExpression(vec_last(children).kind))
        return NULL_CURSOR;
    Position start = cursor_start(trace->reader, vec_last(children));
    bool is_in_type = vec_last(children).kind == CXCursor_IntegerLiteral ||
                      start.offset < cursor_position(trace->reader, field).offset;
    return is_in_type ? NULL_CURSOR : vec_last(children);
}

bool class_constructs_by_default(const Trace *trace, CXCursor type)
{
    const Clang *clang = trace->clang;
    Cursors members = cursor_children(trace->reader, type);
    bool is_implicit = true;
    EACH (member, members) {
        if (clang->CXXConstructor_isDefaultConstructor(member))
            return !function_is_deleted(trace, member);
        is_implicit &= member.kind != CXCursor_Constructor;
    }
    EACH (member, members)
        if (is_implicit && is_subobject(member) && cursor_is_null(field_initializer(trace, member)))
            is_implicit = class_constructs_by_default(trace, class_of_cursor(trace, member));
    return is_implicit;
}

// Takes one step on each base and field, but those already `written`.
static void trace_subobjects(Trace *trace, TraceStepKind kind, CXCursor type,
                             const InitializerList *written)
{
    Cursors members = type.kind == CXCursor_UnionDecl ? (Cursors){0} : class_members(trace, type);
    EACH (member, members) {
        if (!is_subobject(member) || (written && has_initializer(trace, written, member)))
            continue;
        CXCursor value = field_initializer(trace, member);
        if (kind == STEP_CONSTRUCT && !cursor_is_null(value))
            trace_code(trace, value);
        else
            trace_step(trace, kind, class_of_cursor(trace, member));
    }
}

TraceStepKind constructor_kind(const Trace *trace, CXCursor constructor)
{
    if (trace->clang->CXXConstructor_isCopyConstructor(constructor))
        return STEP_COPY;
    return trace->clang->CXXConstructor_isMoveConstructor(constructor) ? STEP_MOVE : STEP_CONSTRUCT;
}

// Each written initialiser is a reference to a field or a type, followed by an expression.
void trace_constructor(Trace *trace, CXCursor constructor)
{
    const Clang *clang = trace->clang;
    CXCursor type = clang->getCursorSemanticParent(constructor);
    Cursors children = cursor_children(trace->reader, constructor);
    InitializerList written = {0};
    for (size_t i = 1; i < children.count; i++) {
        CXCursor value = children.items[i], target = children.items[i - 1];
        if (!clang->isExpression(value.kind))
            continue;
        bool is_named = target.kind == CXCursor_MemberRef || target.kind == CXCursor_TypeRef;
        CXCursor initialized = is_named ? class_of_cursor(trace, target) : NULL_CURSOR;
        trace_initializer(trace, initialized, value, NULL_CURSOR);
        if (target.kind == CXCursor_MemberRef) {
            vec_push(trace->scratch, &written.fields, cursor_spelling(trace->reader, target));
        } else {
            vec_push(trace->scratch, &written.types, type_of(trace, target));
            vec_push(trace->scratch, &written.types, type_of(trace, value));
        }
    }
    if (has_initializer(trace, &written, type)) // it delegates
        return;
    bool is_defaulted = clang->CXXMethod_isDefaulted(constructor);
    trace_subobjects(trace, is_defaulted ? constructor_kind(trace, constructor) : STEP_CONSTRUCT,
                     type, &written);
    trace_step(trace, STEP_VTABLE, type);
}

static void trace_inherited(Trace *trace, CXCursor constructor, CXCursor type)
{
    const char *name = cursor_spelling(trace->reader, constructor);
    Cursors members = cursor_children(trace->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_CXXBaseSpecifier)
            trace_inherited(trace, constructor, class_of_cursor(trace, member));
        else if (member.kind == CXCursor_Constructor &&
                 text_equal(cursor_spelling(trace->reader, member), name) &&
                 trace->clang->equalTypes(type_of(trace, member), type_of(trace, constructor)))
            trace_step(trace, STEP_CALL, member);
}

void trace_implicit_calls(Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    CXCursor scope = clang->getCursorSemanticParent(function);
    const char *name = cursor_spelling(trace->reader, function);
    if (function.kind == CXCursor_Constructor) {
        // An inherited one keeps the name of its base.
        if (!text_equal(name, cursor_spelling(trace->reader, scope)))
            trace_inherited(trace, function, scope);
    } else if (text_equal(name, "make_shared") || text_equal(name, "allocate_shared")) {
        CXType pointer = clang->getCanonicalType(clang->getCursorResultType(function));
        trace_step(trace, STEP_DESTROY,
                   class_of(trace, clang->Type_getTemplateArgumentAsType(pointer, 0)));
    }
}

void trace_destructor(Trace *trace, CXCursor destructor)
{
    const Clang *clang = trace->clang;
    CXCursor type = clang->getCursorSemanticParent(destructor);
    trace_subobjects(trace, STEP_DESTROY, type, NULL);
    if (clang->CXXMethod_isVirtual(destructor) || !clang->CXXMethod_isDefaulted(destructor))
        trace_step(trace, STEP_VTABLE, type);
}

void trace_deletion(Trace *trace, CXCursor type)
{
    if (!class_destroys_virtually(trace, type) ||
        cursor_has_child(trace->reader, type, CXCursor_CXXFinalAttr))
        trace_step(trace, STEP_DESTROY, type);
}

// Standard containers and smart pointers destroy their contents in code that libclang does not
// show.
static void trace_contents(Trace *trace, CXCursor type)
{
    static const char owners[] = " unique_ptr optional variant tuple vector deque list forward_list"
                                 " map multimap set multiset unordered_map unordered_set ";
    const Clang *clang = trace->clang;
    const char *name = cursor_spelling(trace->reader, type);
    if (!strstr(owners, text_format(trace->scratch, " %s ", name)) ||
        !text_starts(cursor_qualified_name(trace->reader, type), "std::"))
        return;
    CXType owner = clang->getCursorType(type);
    if (text_equal(name, "unique_ptr")) {
        CXCursor deleter = class_named(trace, clang->Type_getTemplateArgumentAsType(owner, 1));
        if (text_equal(cursor_spelling(trace->reader, deleter), "default_delete") &&
            is_instantiation(trace, deleter))
            trace_deletion(trace, class_of(trace, clang->Type_getTemplateArgumentAsType(owner, 0)));
        else
            trace_sole_member(trace, deleter, "operator()");
        return;
    }
    for (int i = 0; i < clang->Type_getNumTemplateArguments(owner); i++)
        trace_step(trace, STEP_DESTROY,
                   class_named(trace, clang->Type_getTemplateArgumentAsType(owner, (unsigned)i)));
}

void trace_destruction(Trace *trace, CXCursor type)
{
    Cursors destructors = cursor_children_of_kind(trace->reader, type, CXCursor_Destructor);
    if (destructors.count) {
        trace_step(trace, STEP_CALL, destructors.items[0]);
        return;
    }
    if (instance_has_extern_destructor(trace, type))
        return;
    trace_subobjects(trace, STEP_DESTROY, type, NULL);
    if (is_instantiation(trace, type))
        trace_contents(trace, type);
    if (class_destroys_virtually(trace, type))
        trace_step(trace, STEP_VTABLE, type);
}

// Whether the template leaves construction to the compiler, as std::array does.
static bool comes_from_aggregate(const Trace *trace, CXCursor type)
{
    CXCursor pattern = cursor_pattern(trace->reader, type);
    return !cursor_is_null(pattern) && !cursor_children(trace->reader, type).count &&
           !cursor_has_child(trace->reader, pattern, CXCursor_Constructor) &&
           !cursor_bases(trace->reader, pattern).count;
}

void trace_construction(Trace *trace, TraceStepKind kind, CXCursor type)
{
    if (is_instantiation(trace, type)) {
        if (kind == STEP_CONSTRUCT && comes_from_aggregate(trace, type))
            trace_subobjects(trace, kind, type, NULL);
        return;
    }
    Cursors constructors = cursor_children_of_kind(trace->reader, type, CXCursor_Constructor);
    bool has_copy = false;
    EACH (member, constructors) {
        has_copy |= constructor_kind(trace, member) == STEP_COPY;
        if (kind == STEP_CONSTRUCT ? trace->clang->CXXConstructor_isDefaultConstructor(member)
                                   : constructor_kind(trace, member) == kind) {
            trace_step(trace, STEP_CALL, member);
            trace_step(trace, STEP_DEFAULTS, member);
            return;
        }
    }
    if (kind == STEP_MOVE && has_copy) {
        trace_step(trace, STEP_COPY, type);
    } else if (kind != STEP_CONSTRUCT || !constructors.count) {
        trace_subobjects(trace, kind, type, NULL);
        trace_step(trace, STEP_VTABLE, type);
    }
}

static bool is_concrete_virtual(const Trace *trace, CXCursor member)
{
    return trace->clang->CXXMethod_isVirtual(member) &&
           !trace->clang->CXXMethod_isPureVirtual(member) && !function_is_deleted(trace, member);
}

// With a key function, a class's vtable and type information are emitted beside that function.
// Without, whoever needs them emits a copy.
static CXCursor key_function(const Trace *trace, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    if (!cursor_is_dependent(trace->reader, type))
        EACH (member, members)
            if (is_concrete_virtual(trace, member) && !function_is_inline(trace, member))
                return member;
    return NULL_CURSOR;
}

// A copy of a vtable refers to each virtual function that is not overridden.
static void trace_virtuals(Trace *trace, CXCursor type, Strings *overridden)
{
    const Clang *clang = trace->clang;
    Cursors members = cursor_children(trace->reader, type),
            bases = cursor_bases(trace->reader, type);
    EACH (member, members) {
        if (!clang->CXXMethod_isVirtual(member) || member.kind == CXCursor_Destructor)
            continue;
        const char *signature =
            libclang_text(trace->scratch, clang, clang->getCursorDisplayName(member));
        if (is_concrete_virtual(trace, member) && !strings_contain(*overridden, signature))
            trace_step(trace, STEP_CALL, member);
        vec_push(trace->scratch, overridden, signature);
    }
    EACH (base, bases)
        trace_virtuals(trace, class_of_cursor(trace, base), overridden);
}

// A specialisation's arguments are mangled only in the names of its members. May be NULL.
static const char *table_symbol(const ClangReader *reader, CxxRole role, CXCursor type,
                                CXCursor member)
{
    Strings path = cursor_path(reader, type);
    if (!cursor_is_specialization(reader, type))
        return cxx_name_table(reader->arena, role, path);
    Strings symbols = cursor_symbols(reader, member);
    return symbols.count ? cxx_name_table_by_member(reader->arena, role, symbols.items[0],
                                                    cursor_spelling(reader, member), path.count > 1)
                         : NULL;
}

void trace_tables(Trace *trace, TraceStepKind kind, CXCursor type)
{
    ClangReader *reader = trace->reader;
    // On Windows, type information is always a copy.
    if (kind == STEP_TYPE_INFO &&
        model_rules(reader->request->survey->model)->compares_types_by_name)
        return;
    CXCursor key = key_function(trace, type);
    if (!cursor_is_null(key)) {
        const char *symbol =
            table_symbol(reader, kind == STEP_VTABLE ? CXX_VTABLE : CXX_TYPE_INFO, type, key);
        Strings symbols = {0};
        if (symbol)
            vec_push(reader->arena, &symbols, symbol);
        trace_symbols(trace, type, symbols);
    } else if (kind == STEP_VTABLE) {
        trace_virtuals(trace, type, &(Strings){0});
        trace_step(trace, STEP_TYPE_INFO, type);
        if (class_destroys_virtually(trace, type))
            trace_step(trace, STEP_DESTROY, type);
    } else {
        Cursors bases = cursor_bases(reader, type);
        EACH (base, bases)
            trace_step(trace, STEP_TYPE_INFO, class_of_cursor(trace, base));
    }
}
