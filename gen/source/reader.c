#include "source/reader.h"

int reader_compare_files(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const Opened *)a)->handle;
    uintptr_t right = (uintptr_t)((const Opened *)b)->handle;
    return (left > right) - (left < right);
}

Position reader_position(const ClangReader *reader, CXSourceLocation location)
{
    Opened key = {0};
    unsigned line = 0, offset = 0;
    reader->clang->getExpansionLocation(location, &key.handle, &line, NULL, &offset);
    Opened *file = reader->files.count ? bsearch(&key, reader->files.items, reader->files.count,
                                                 sizeof key, reader_compare_files)
                                       : NULL;
    return (Position){file, line, offset};
}

Position cursor_position(const ClangReader *reader, CXCursor cursor)
{
    return reader_position(reader, reader->clang->getCursorLocation(cursor));
}

Position cursor_start(const ClangReader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    return reader_position(reader, clang->getRangeStart(clang->getCursorExtent(cursor)));
}

Position cursor_end(const ClangReader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    return reader_position(reader, clang->getRangeEnd(clang->getCursorExtent(cursor)));
}

Lexer position_lexer(Position from, size_t end)
{
    if (!from.file || !from.file->text || end < from.offset)
        return (Lexer){.text = ""};
    size_t size = end < from.file->size ? end : from.file->size;
    return (Lexer){from.file->text, size, from.offset, .mid_line = true};
}

const char *position_word_before(const ClangReader *reader, Position end, const char *skipped)
{
    const char *text = end.file ? end.file->text : NULL;
    return text ? word_before(reader->scratch, text, end.offset, skipped) : "";
}

typedef struct {
    Arena *arena;
    Cursors cursors;
} Collection;

static enum CXVisitorResult collect(CXCursor cursor, CXClientData data)
{
    Collection *collection = data;
    vec_push(collection->arena, &collection->cursors, cursor);
    return CXVisit_Continue;
}

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    collect(cursor, data);
    return CXChildVisit_Continue;
}

Cursors cursor_children(const ClangReader *reader, CXCursor cursor)
{
    Collection collection = {.arena = reader->scratch};
    if (!cursor_is_null(cursor))
        reader->clang->visitChildren(cursor, collect_child, &collection);
    return collection.cursors;
}

Cursors cursor_children_of_kind(const ClangReader *reader, CXCursor cursor, enum CXCursorKind kind)
{
    Cursors children = cursor_children(reader, cursor);
    vec_filter(&children, child, child.kind == kind);
    return children;
}

bool cursor_has_child(const ClangReader *reader, CXCursor cursor, enum CXCursorKind kind)
{
    return cursor_children_of_kind(reader, cursor, kind).count;
}

Cursors cursor_bases(const ClangReader *reader, CXCursor cursor)
{
    return cursor_children_of_kind(reader, cursor, CXCursor_CXXBaseSpecifier);
}

Cursors cursor_fields(const ClangReader *reader, CXCursor cursor)
{
    Collection collection = {.arena = reader->scratch};
    reader->clang->Type_visitFields(reader->clang->getCursorType(cursor), collect, &collection);
    return collection.cursors;
}

CXCursor cursor_pattern(const ClangReader *reader, CXCursor cursor)
{
    return reader->clang->getCursorDefinition(reader->clang->getSpecializedCursorTemplate(cursor));
}

const char *cursor_spelling(const ClangReader *reader, CXCursor cursor)
{
    return libclang_text(reader->scratch, reader->clang, reader->clang->getCursorSpelling(cursor));
}

static void add_scopes(const ClangReader *reader, Strings *names, CXCursor cursor)
{
    CXCursor parent = reader->clang->getCursorSemanticParent(cursor);
    if (cursor_is_null(parent))
        return;
    add_scopes(reader, names, parent);
    if (parent.kind == CXCursor_Namespace || cursor_is_class(parent))
        vec_push(reader->scratch, names, cursor_spelling(reader, parent));
}

Strings cursor_path(const ClangReader *reader, CXCursor cursor)
{
    Strings names = {0};
    add_scopes(reader, &names, cursor);
    vec_push(reader->scratch, &names, cursor_spelling(reader, cursor));
    return names;
}

const char *cursor_qualified_name(const ClangReader *reader, CXCursor cursor)
{
    Strings names = cursor_path(reader, cursor);
    const char *name = vec_last(names);
    if (!text_starts(name, "operator")) // a template's constructor is spelled `Box<T>`
        vec_last(names) = text_until(reader->scratch, name, "<");
    return strings_join(reader->arena, names, "::");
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

bool cursor_is_private(const ClangReader *reader, CXCursor cursor)
{
    return reader->clang->getCXXAccessSpecifier(cursor) == CX_CXXPrivate;
}

bool cursor_is_specialization(const ClangReader *reader, CXCursor cursor)
{
    return !cursor_is_null(reader->clang->getSpecializedCursorTemplate(cursor));
}

bool cursor_is_container(CXCursor cursor)
{
    return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
           cursor.kind == CXCursor_UnexposedDecl || cursor.kind == CXCursor_FriendDecl;
}

bool cursor_is_dependent(const ClangReader *reader, CXCursor cursor)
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

static void add_symbol(const ClangReader *reader, Strings *symbols, const char *symbol)
{
    if (*symbol && *symbol == *model_rules(reader->request->survey->model)->symbol_prefix)
        symbol++;
    symbol = without_stub_prefix(reader->scratch, symbol);
    if (*symbol && !strings_contain(*symbols, symbol))
        vec_push(reader->arena, symbols, text_copy(reader->arena, symbol));
}

Strings cursor_symbols(const ClangReader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    Strings symbols = {0};
    // The mangler crashes on what can have no symbol.
    if (clang->isInvalidDeclaration(cursor) || cursor_is_dependent(reader, cursor) ||
        clang->getCursorLinkage(cursor) != CXLinkage_External)
        return symbols;
    bool has_variants = cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor;
    CXStringSet *variants = has_variants ? clang->Cursor_getCXXManglings(cursor) : NULL;
    for (unsigned i = 0; variants && i < variants->Count; i++)
        add_symbol(reader, &symbols, clang->getCString(variants->Strings[i]));
    if (variants)
        clang->disposeStringSet(variants);
    add_symbol(reader, &symbols,
               libclang_text(reader->scratch, clang, clang->Cursor_getMangling(cursor)));
    return symbols;
}
