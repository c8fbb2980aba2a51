#include "source/reader.h"

Opened *reader_file(const Reader *reader, CXFile handle)
{
    size_t low = 0, high = reader->files.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Opened *file = &reader->files.items[middle];
        if (file->handle == handle)
            return file;
        if ((uintptr_t)file->handle < (uintptr_t)handle)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Position reader_position(const Reader *reader, CXSourceLocation location)
{
    CXFile handle = NULL;
    unsigned line = 0, offset = 0;
    reader->clang->getExpansionLocation(location, &handle, &line, NULL, &offset);
    return (Position){reader_file(reader, handle), line, offset};
}

Position cursor_position(const Reader *reader, CXCursor cursor)
{
    return reader_position(reader, reader->clang->getCursorLocation(cursor));
}

Position cursor_start(const Reader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    return reader_position(reader, clang->getRangeStart(clang->getCursorExtent(cursor)));
}

Position cursor_end(const Reader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    return reader_position(reader, clang->getRangeEnd(clang->getCursorExtent(cursor)));
}

typedef struct {
    Arena *arena;
    Cursors cursors;
} Collection;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Collection *collection = data;
    vec_push(collection->arena, &collection->cursors, cursor);
    return CXChildVisit_Continue;
}

Cursors cursor_children(const Reader *reader, CXCursor cursor)
{
    Collection collection = {.arena = reader->scratch};
    reader->clang->visitChildren(cursor, collect, &collection);
    return collection.cursors;
}

bool cursor_has_child(const Reader *reader, CXCursor cursor, enum CXCursorKind kind)
{
    Cursors children = cursor_children(reader, cursor);
    EACH (child, children)
        if (child.kind == kind)
            return true;
    return false;
}

const char *cursor_spelling(const Reader *reader, CXCursor cursor)
{
    return libclang_text(reader->scratch, reader->clang, reader->clang->getCursorSpelling(cursor));
}

// The names of the namespaces and classes around `cursor`, innermost first.
static Strings enclosing_names(const Reader *reader, CXCursor cursor)
{
    Strings names = {0};
    for (;;) {
        cursor = reader->clang->getCursorSemanticParent(cursor);
        if (cursor_is_null(cursor))
            return names;
        if (cursor.kind == CXCursor_Namespace || cursor_is_class(cursor))
            vec_push(reader->scratch, &names, cursor_spelling(reader, cursor));
    }
}

const char *cursor_qualified_name(const Reader *reader, CXCursor cursor)
{
    const char *name = cursor_spelling(reader, cursor);
    if (!text_starts(name, "operator")) // a template's constructor is spelled `Box<T>`
        name = text_slice(reader->scratch, name, strcspn(name, "<"));
    Strings scopes = enclosing_names(reader, cursor);
    EACH (scope, scopes)
        name = text_format(reader->scratch, "%s::%s", scope, name);
    return text_copy(reader->arena, name);
}

bool cursor_is_null(CXCursor cursor)
{
    return cursor.kind >= CXCursor_FirstInvalid && cursor.kind <= CXCursor_LastInvalid;
}

static bool is_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

bool cursor_is_class(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl ||
           cursor.kind == CXCursor_UnionDecl ||
           (is_template(cursor) && cursor.kind != CXCursor_FunctionTemplate);
}

bool cursor_is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction || cursor.kind == CXCursor_FunctionTemplate;
}

bool cursor_is_private(const Reader *reader, CXCursor cursor)
{
    return reader->clang->getCXXAccessSpecifier(cursor) == CX_CXXPrivate;
}

bool cursor_is_container(CXCursor cursor)
{
    return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
           cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_FriendDecl;
}

bool cursor_is_dependent(const Reader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    // A friend is only written inside its class, and a member may be written outside.
    for (; !cursor_is_null(cursor); cursor = clang->getCursorLexicalParent(cursor))
        for (CXCursor it = cursor; !cursor_is_null(it); it = clang->getCursorSemanticParent(it))
            if (is_template(it))
                return true;
    return false;
}

// nvcc gives a kernel's host stub the kernel's own name.
static const char *without_stub_prefix(Arena *arena, const char *symbol)
{
    static const char prefix[] = "__device_stub__";
    const char *found = strstr(symbol, prefix), *digits = found;
    if (!found)
        return symbol;
    while (digits > symbol && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (digits == found)
        return text_replace(arena, symbol, prefix, "");
    // The name before may end in digits too; the length of this one has two.
    long length = strtol(found - 2, NULL, 10) - (long)strlen(prefix);
    return text_format(arena, "%.*s%ld%s", (int)(found - 2 - symbol), symbol, length,
                       found + strlen(prefix));
}

static void add_symbol(const Reader *reader, Strings *symbols, const char *symbol)
{
    if (*symbol && *symbol == *model_rules(reader->request->survey->model)->symbol_prefix)
        symbol++;
    symbol = without_stub_prefix(reader->scratch, symbol);
    if (*symbol && !strings_contain(*symbols, symbol))
        vec_push(reader->arena, symbols, text_copy(reader->arena, symbol));
}

Strings cursor_symbols(const Reader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    Strings symbols = {0};
    // The mangler crashes on what can have no symbol.
    if (clang->isInvalidDeclaration(cursor) || cursor_is_dependent(reader, cursor) ||
        clang->getCursorLinkage(cursor) != CXLinkage_External)
        return symbols;
    CXStringSet *variants =
        cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor
            ? clang->Cursor_getCXXManglings(cursor)
            : NULL;
    for (unsigned i = 0; variants && i < variants->Count; i++)
        add_symbol(reader, &symbols, clang->getCString(variants->Strings[i]));
    if (variants)
        clang->disposeStringSet(variants);
    add_symbol(reader, &symbols,
               libclang_text(reader->scratch, clang, clang->Cursor_getMangling(cursor)));
    return symbols;
}

const char *cursor_class_symbol(const Reader *reader, CXCursor cursor, const char *prefix)
{
    const char *name = cursor_spelling(reader, cursor);
    name = text_format(reader->scratch, "%zu%s", strlen(name), name);
    Strings scopes = enclosing_names(reader, cursor);
    EACH (scope, scopes)
        name = text_format(reader->scratch, "%zu%s%s", strlen(scope), scope, name);
    return text_format(reader->arena, scopes.count ? "%sN%sE" : "%s%s", prefix, name);
}

// _ZNK2ns3BoxIiE3getEv has 2ns3BoxIiE between its qualifiers and its own name.
const char *cursor_specialization_symbol(const Reader *reader, CXCursor member, const char *prefix)
{
    Strings symbols = cursor_symbols(reader, member);
    const char *start = symbols.count ? text_after(symbols.items[0], "_ZN") : NULL;
    if (!start)
        return NULL;
    start += strspn(start, "VKRO");
    const char *name = cursor_spelling(reader, member);
    const char *end =
        member.kind == CXCursor_Destructor
            ? strrchr(start, 'D') - 1
            : strstr(start, text_format(reader->scratch, "E%zu%s", strlen(name), name));
    if (!end)
        return NULL;
    return text_format(reader->arena,
                       enclosing_names(reader, member).count > 1 ? "%sN%.*sE" : "%s%.*s", prefix,
                       (int)(end + 1 - start), start);
}
