// Finds the entry points: all the inline code in the public headers that a user can reach. In
//
//     class Arguments {
//     public:
//         int number() const { return cached() ? number_ : parse(); }
//     private:
//         bool cached() const { return number_ >= 0; }
//         bool stale() const { return expired(); }
//
// that is `number`, which leads to `cached` and needs the symbol of `parse`. Nothing leads to
// `stale`, so `expired` may stay hidden.
#include "source/trace.h"

// What it takes for a user to make an object of a class, or of one derived from it.
typedef struct {
    bool is_possible;
    Strings via; // as in Need
    bool has_constructor, has_destructor;
} Creation;

// A class with no constructor of its own, and every member hidden, is internal to the library.
// Private members that are not virtual do not count.
static Creation creation_of(const Trace *trace, Cursors members)
{
    const Clang *clang = trace->clang;
    Creation creation = {0};
    Cursors constructors = {0}, others = {0};
    bool has_inline_constructor = false;
    EACH (member, members) {
        bool is_constructor = member.kind == CXCursor_Constructor;
        creation.has_constructor |= is_constructor;
        creation.has_destructor |= member.kind == CXCursor_Destructor;
        if (!cursor_is_function(member) || function_is_deleted(trace, member) ||
            clang->CXXMethod_isPureVirtual(member) ||
            (is_constructor && (cursor_is_private(trace->reader, member) ||
                                constructor_kind(trace, member) != STEP_CONSTRUCT)))
            continue;
        if (function_is_inline(trace, member))
            has_inline_constructor |= is_constructor;
        else if (!cursor_is_private(trace->reader, member) || clang->CXXMethod_isVirtual(member))
            vec_push(trace->scratch, is_constructor ? &constructors : &others, member);
    }
    creation.is_possible =
        !creation.has_constructor || has_inline_constructor || constructors.count;
    Cursors keys = creation.has_constructor ? constructors : others;
    for (size_t i = 0; i < keys.count && !has_inline_constructor; i++) {
        vec_append(trace->reader->arena, &creation.via,
                   cursor_symbols(trace->reader, keys.items[i]));
    }
    return creation;
}

static bool has_defaults(const Trace *trace, CXCursor function)
{
    const Clang *clang = trace->clang;
    int count = clang->Cursor_getNumArguments(function);
    if (count <= 0)
        return function.kind == CXCursor_FunctionTemplate;
    CXCursor last = clang->Cursor_getArgument(function, (unsigned)count - 1);
    return !cursor_is_null(clang->Cursor_getVarDeclInitializer(last));
}

static void add_result(const Trace *trace, EntryPoints *entries, CXCursor function, bool is_inline)
{
    if (cursor_is_private(trace->reader, function) ||
        cursor_is_null(class_named(trace, trace->clang->getCursorResultType(function))))
        return;
    Strings via = is_inline ? (Strings){0} : cursor_symbols(trace->reader, function);
    if (is_inline || via.count)
        vec_push(trace->scratch, entries, (EntryPoint){STEP_RESULT, function, via});
}

static void add_function(const Trace *trace, EntryPoints *entries, CXCursor function,
                         Creation creation)
{
    const ClangReader *reader = trace->reader;
    // Which overload a template will call is not known, so all its members count.
    bool is_callable = !cursor_is_private(reader, function) ||
                       cursor_is_dependent(reader, trace->clang->getCursorSemanticParent(function));
    bool is_inline = function_is_inline(trace, function);
    if (function_is_deleted(trace, function))
        return;
    if (is_callable && has_defaults(trace, function))
        vec_push(trace->scratch, entries,
                 (EntryPoint){STEP_DEFAULTS, function,
                              is_inline ? (Strings){0} : cursor_symbols(reader, function)});
    // An inline virtual function is no sign that a user can get an object to call it on.
    bool is_virtual = trace->clang->CXXMethod_isVirtual(function);
    add_result(trace, entries, function, is_inline && !is_virtual);
    // On the library's objects, a virtual call runs the library's copy.
    if (is_inline && (is_virtual ? creation.is_possible : is_callable))
        vec_push(trace->scratch, entries,
                 (EntryPoint){STEP_CALL, function, is_virtual ? creation.via : (Strings){0}});
}

static void add_scope(const Trace *trace, EntryPoints *entries, Cursors scope,
                      const Creation *creation);

static void add_class(const Trace *trace, EntryPoints *entries, CXCursor type)
{
    Cursors members = cursor_children(trace->reader, type);
    Creation creation = creation_of(trace, members);
    bool is_deleted = !creation.has_constructor && !class_constructs_by_default(trace, type);
    // It may still be an aggregate, or inherit constructors.
    if (is_deleted && class_destroys_virtually(trace, type) &&
        !cursor_has_child(trace->reader, type, CXCursor_UsingDeclaration))
        creation.is_possible = false;
    add_scope(trace, entries, members, &creation);
    if (cursor_bases(trace->reader, type).count)
        vec_push(trace->scratch, entries, (EntryPoint){STEP_BIND, type, {0}});
    if (!creation.is_possible || trace->clang->CXXRecord_isAbstract(type))
        return;
    if (!creation.has_constructor && !is_deleted)
        vec_push(trace->scratch, entries, (EntryPoint){STEP_CONSTRUCT, type, creation.via});
    if (!creation.has_destructor)
        vec_push(trace->scratch, entries, (EntryPoint){STEP_DESTROY, type, creation.via});
}

static bool specializes_public_template(const Trace *trace, CXCursor member)
{
    CXCursor pattern = trace->clang->getSpecializedCursorTemplate(member);
    return !cursor_is_null(pattern) && !cursor_is_private(trace->reader, pattern);
}

// A private class is still the user's to call, as an iterator is, if a public member hands it out.
static bool is_exposed(const Trace *trace, CXCursor type, Cursors scope)
{
    const Clang *clang = trace->clang;
    EACH (member, scope) {
        CXType given = cursor_is_function(member) ? clang->getCursorResultType(member)
                                                  : clang->getCursorType(member);
        if (!cursor_is_private(trace->reader, member) && member.kind != CXCursor_FriendDecl &&
            member.kind != CXCursor_CXXAccessSpecifier &&
            clang->equalCursors(class_of(trace, given), type))
            return true;
    }
    return false;
}

// `creation` is NULL outside a class.
static void add_scope(const Trace *trace, EntryPoints *entries, Cursors scope,
                      const Creation *creation)
{
    const ClangReader *reader = trace->reader;
    const Clang *clang = trace->clang;
    EACH (cursor, scope) {
        if (cursor_is_container(cursor)) {
            add_scope(trace, entries, cursor_children(reader, cursor), NULL);
            continue;
        }
        bool is_alias =
            cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl;
        if (!is_alias && !cursor_is_class(cursor) && !cursor_is_function(cursor) &&
            cursor.kind != CXCursor_VarDecl)
            continue;
        const Opened *file = cursor_position(reader, cursor).file;
        if (!file || !file->is_public || clang->isInvalidDeclaration(cursor))
            continue;
        if (is_alias) {
            if (!cursor_is_private(reader, cursor))
                vec_push(trace->scratch, entries, (EntryPoint){STEP_BIND, cursor, {0}});
        } else if (cursor_is_function(cursor)) {
            // A member that is defined outside its class was met inside it, unless it specialises.
            if (creation || !cursor_is_class(clang->getCursorSemanticParent(cursor)) ||
                specializes_public_template(trace, cursor))
                add_function(trace, entries, cursor, creation ? *creation : (Creation){0});
        } else if (clang->isCursorDefinition(cursor)) {
            if (cursor.kind == CXCursor_VarDecl)
                vec_push(trace->scratch, entries, (EntryPoint){STEP_READ, cursor, {0}});
            else if (!cursor_is_private(reader, cursor) ||
                     (creation && is_exposed(trace, cursor, scope)))
                add_class(trace, entries, cursor);
        }
    }
}

EntryPoints entries_find(const Trace *trace, Cursors top)
{
    EntryPoints entries = {0};
    add_scope(trace, &entries, top, NULL);
    return entries;
}
