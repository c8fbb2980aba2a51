// The code that C++ adds unseen to make and destroy objects. libclang shows none of it.
#include "decl/reach.h"

CXCursor class_of(const Reach *reach, CXType type)
{
    const Clang *clang = reach->clang;
    type = clang->getCanonicalType(type);
    while (type.kind == CXType_ConstantArray)
        type = clang->getArrayElementType(type);
    if (type.kind != CXType_Record || reach->reader->request->language == LANGUAGE_C)
        return clang->getNullCursor();
    return clang->getCursorDefinition(clang->getTypeDeclaration(type));
}

static CXCursor class_of_cursor(const Reach *reach, CXCursor cursor)
{
    return class_of(reach, reach->clang->getCursorType(cursor));
}

static bool is_instantiation(const Reach *reach, CXCursor type)
{
    return !cursor_is_null(reach->clang->getSpecializedCursorTemplate(type));
}

typedef struct {
    Arena *arena;
    Cursors *members;
} FieldList;

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    FieldList *list = data;
    vec_push(list->arena, list->members, field);
    return CXVisit_Continue;
}

// Of a class that was instantiated from a template, libclang shows only the fields.
static Cursors class_members(const Reach *reach, CXCursor type)
{
    Cursors members = cursor_children(reach->reader, type);
    if (!members.count && is_instantiation(reach, type))
        reach->clang->Type_visitFields(reach->clang->getCursorType(type), add_field,
                                       &(FieldList){reach->reader->scratch, &members});
    return members;
}

bool class_destroys_virtually(const Reach *reach, CXCursor type)
{
    Cursors members = cursor_is_null(type) ? (Cursors){0} : cursor_children(reach->reader, type);
    EACH (member, members)
        if (member.kind == CXCursor_Destructor
                ? reach->clang->CXXMethod_isVirtual(member)
                : member.kind == CXCursor_CXXBaseSpecifier &&
                      class_destroys_virtually(reach, class_of_cursor(reach, member)))
            return true;
    return false;
}

// What a constructor's initialiser list names.
typedef struct {
    Strings fields;
    VEC(CXType) types;
} Written;

static bool is_written(const Reach *reach, const Written *written, CXCursor member)
{
    if (member.kind == CXCursor_FieldDecl)
        return strings_contain(written->fields, cursor_spelling(reach->reader, member));
    CXType type = reach->clang->getCanonicalType(reach->clang->getCursorType(member));
    EACH (other, written->types)
        if (reach->clang->equalTypes(type, reach->clang->getCanonicalType(other)))
            return true;
    return false;
}

// The last child of a field may also be an array's bound, a width or a part of its type.
static bool reach_field_initializer(Reach *reach, CXCursor field)
{
    Cursors children = cursor_children(reach->reader, field);
    if (!children.count || !reach->clang->isExpression(vec_last(children).kind) ||
        vec_last(children).kind == CXCursor_IntegerLiteral)
        return false;
    Position start = cursor_start(reach->reader, vec_last(children));
    if (start.offset < cursor_position(reach->reader, field).offset)
        return false;
    reach_code(reach, vec_last(children));
    return true;
}

// Takes one step on each base and field, but those already `written`.
static void reach_subobjects(Reach *reach, StepKind kind, CXCursor type, const Written *written)
{
    Cursors members = type.kind == CXCursor_UnionDecl ? (Cursors){0} : class_members(reach, type);
    EACH (member, members) {
        bool is_field = member.kind == CXCursor_FieldDecl;
        if ((!is_field && member.kind != CXCursor_CXXBaseSpecifier) ||
            (written && is_written(reach, written, member)))
            continue;
        if (!(is_field && kind == STEP_CONSTRUCT && reach_field_initializer(reach, member)))
            reach_step(reach, kind, class_of_cursor(reach, member));
    }
}

static StepKind constructor_kind(const Reach *reach, CXCursor constructor)
{
    if (reach->clang->CXXConstructor_isCopyConstructor(constructor))
        return STEP_COPY;
    return reach->clang->CXXConstructor_isMoveConstructor(constructor) ? STEP_MOVE : STEP_CONSTRUCT;
}

// Does nothing for a function that is no constructor. Each written initialiser is a reference to a
// field or a type, followed by an expression.
void reach_constructor(Reach *reach, CXCursor constructor, Cursors children)
{
    const Clang *clang = reach->clang;
    Arena *scratch = reach->reader->scratch;
    CXCursor type = clang->getCursorSemanticParent(constructor);
    if (constructor.kind != CXCursor_Constructor &&
        (constructor.kind != CXCursor_FunctionTemplate || !cursor_is_class(type) ||
         !text_equal(cursor_qualified_name(reach->reader, constructor),
                     text_format(scratch, "%s::%s", cursor_qualified_name(reach->reader, type),
                                 cursor_spelling(reach->reader, type)))))
        return;
    Written written = {0};
    for (size_t i = 1; i < children.count; i++) {
        CXCursor value = children.items[i], target = children.items[i - 1];
        if (!clang->isExpression(value.kind))
            continue;
        reach_code(reach, value);
        if (target.kind == CXCursor_MemberRef) {
            vec_push(scratch, &written.fields, cursor_spelling(reach->reader, target));
        } else {
            vec_push(scratch, &written.types, clang->getCursorType(target));
            vec_push(scratch, &written.types, clang->getCursorType(value));
        }
    }
    if (is_written(reach, &written, type)) // it delegates
        return;
    bool is_defaulted = clang->CXXMethod_isDefaulted(constructor);
    reach_subobjects(reach, is_defaulted ? constructor_kind(reach, constructor) : STEP_CONSTRUCT,
                     type, &written);
    reach_step(reach, STEP_VTABLE, type);
}

void reach_destructor(Reach *reach, CXCursor destructor)
{
    const Clang *clang = reach->clang;
    CXCursor type = clang->getCursorSemanticParent(destructor);
    reach_subobjects(reach, STEP_DESTROY, type, NULL);
    if (clang->CXXMethod_isVirtual(destructor) || !clang->CXXMethod_isDefaulted(destructor))
        reach_step(reach, STEP_VTABLE, type);
}

void reach_deletion(Reach *reach, CXCursor type)
{
    if (!class_destroys_virtually(reach, type))
        reach_step(reach, STEP_DESTROY, type);
}

// The standard library's owners destroy their contents in code that libclang does not show.
static void reach_contents(Reach *reach, CXCursor type)
{
    static const char owners[] = " unique_ptr optional variant tuple vector deque list forward_list"
                                 " map multimap set multiset unordered_map unordered_set ";
    const Clang *clang = reach->clang;
    const char *name = cursor_spelling(reach->reader, type);
    if (!strstr(owners, text_format(reach->reader->scratch, " %s ", name)) ||
        !text_starts(cursor_qualified_name(reach->reader, type), "std::"))
        return;
    CXType owner = clang->getCursorType(type);
    if (text_equal(name, "unique_ptr")) {
        CXCursor deleter = class_of(reach, clang->Type_getTemplateArgumentAsType(owner, 1));
        if (text_equal(cursor_spelling(reach->reader, deleter), "default_delete"))
            reach_deletion(reach, class_of(reach, clang->Type_getTemplateArgumentAsType(owner, 0)));
        return;
    }
    for (int i = 0; i < clang->Type_getNumTemplateArguments(owner); i++)
        reach_step(reach, STEP_DESTROY,
                   class_of(reach, clang->Type_getTemplateArgumentAsType(owner, (unsigned)i)));
}

static void reach_destruction(Reach *reach, CXCursor type)
{
    Cursors members = class_members(reach, type);
    EACH (member, members)
        if (member.kind == CXCursor_Destructor) {
            reach_step(reach, STEP_CALL, member);
            return;
        }
    reach_subobjects(reach, STEP_DESTROY, type, NULL);
    if (is_instantiation(reach, type))
        reach_contents(reach, type);
    if (class_destroys_virtually(reach, type))
        reach_step(reach, STEP_VTABLE, type);
}

static void reach_construction(Reach *reach, StepKind kind, CXCursor type)
{
    if (is_instantiation(reach, type))
        return;
    Cursors members = class_members(reach, type);
    bool has_constructor = false, has_copy = false;
    EACH (member, members) {
        if (member.kind != CXCursor_Constructor)
            continue;
        has_constructor = true;
        has_copy |= constructor_kind(reach, member) == STEP_COPY;
        if (kind == STEP_CONSTRUCT ? reach->clang->CXXConstructor_isDefaultConstructor(member)
                                   : constructor_kind(reach, member) == kind) {
            reach_step(reach, STEP_CALL, member);
            reach_step(reach, STEP_DEFAULTS, member);
            return;
        }
    }
    if (kind == STEP_MOVE && has_copy) {
        reach_step(reach, STEP_COPY, type);
    } else if (kind != STEP_CONSTRUCT || !has_constructor) {
        reach_subobjects(reach, kind, type, NULL);
        reach_step(reach, STEP_VTABLE, type);
    }
}

static bool is_concrete_virtual(const Reach *reach, CXCursor member)
{
    return reach->clang->CXXMethod_isVirtual(member) &&
           !reach->clang->CXXMethod_isPureVirtual(member) && !function_is_deleted(reach, member);
}

// With a key function, a class's vtable and type information are emitted beside that function.
// Without, whoever needs them emits a copy.
static bool has_key_function(const Reach *reach, CXCursor type, Cursors members)
{
    if (cursor_is_dependent(reach->reader, type) || is_instantiation(reach, type))
        return false;
    EACH (member, members)
        if (is_concrete_virtual(reach, member) && !function_is_inline(reach, member))
            return true;
    return false;
}

// A copy of a vtable refers to each virtual function that is not overridden.
static void reach_virtuals(Reach *reach, CXCursor type, Strings *overridden)
{
    const Clang *clang = reach->clang;
    Cursors members = cursor_is_null(type) ? (Cursors){0} : class_members(reach, type);
    EACH (member, members) {
        if (!clang->CXXMethod_isVirtual(member) || member.kind == CXCursor_Destructor)
            continue;
        const char *signature =
            libclang_text(reach->reader->scratch, clang, clang->getCursorDisplayName(member));
        if (is_concrete_virtual(reach, member) && !strings_contain(*overridden, signature))
            reach_step(reach, STEP_CALL, member);
        vec_push(reach->reader->scratch, overridden, signature);
    }
    EACH (member, members)
        if (member.kind == CXCursor_CXXBaseSpecifier)
            reach_virtuals(reach, class_of_cursor(reach, member), overridden);
}

static void reach_tables(Reach *reach, StepKind kind, CXCursor type)
{
    Reader *reader = reach->reader;
    Cursors members = class_members(reach, type);
    // On Windows, type information is always a copy.
    if (kind == STEP_TYPE_INFO && reader->request->survey->model->platform.format == FORMAT_COFF)
        return;
    if (has_key_function(reach, type, members)) {
        Strings symbols = {0};
        vec_push(reader->arena, &symbols,
                 cursor_class_symbol(reader, type, kind == STEP_VTABLE ? "_ZTV" : "_ZTI"));
        reach_symbols(reach, type, symbols);
    } else if (kind == STEP_VTABLE) {
        reach_virtuals(reach, type, &(Strings){0});
        reach_step(reach, STEP_TYPE_INFO, type);
        if (class_destroys_virtually(reach, type))
            reach_step(reach, STEP_DESTROY, type);
    } else {
        EACH (member, members)
            if (member.kind == CXCursor_CXXBaseSpecifier)
                reach_step(reach, STEP_TYPE_INFO, class_of_cursor(reach, member));
    }
}

void reach_class(Reach *reach, StepKind kind, CXCursor type)
{
    if (kind == STEP_DESTROY)
        reach_destruction(reach, type);
    else if (kind == STEP_VTABLE || kind == STEP_TYPE_INFO)
        reach_tables(reach, kind, type);
    else
        reach_construction(reach, kind, type);
}
