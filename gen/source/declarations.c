// Lists the functions, variables and classes in the project's files, each with its export macro.
#include "source/explicit.h"
#include "source/reader.h"

// The last mark at or before `offset`, or NULL.
static const Mark *mark_up_to(const Opened *file, size_t offset)
{
    size_t low = 0, high = file->marks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->marks.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &file->marks.items[low - 1] : NULL;
}

// An attribute leads back to the macro that wrote it, even inside another macro's arguments. One
// that is inherited from an earlier declaration lies before `from`.
static const Mark *mark_by_attribute(const ClangReader *reader, CXCursor cursor, const Opened *file,
                                     size_t from, bool *has_attribute)
{
    const Clang *clang = reader->clang;
    Cursors children =
        clang->Cursor_hasAttrs(cursor) ? cursor_children(reader, cursor) : (Cursors){0};
    EACH (child, children) {
        if (child.kind != CXCursor_VisibilityAttr && child.kind != CXCursor_DLLExport &&
            child.kind != CXCursor_DLLImport)
            continue;
        CXFile handle = NULL;
        unsigned offset = 0;
        clang->getFileLocation(clang->getCursorLocation(child), &handle, NULL, NULL, &offset);
        if (handle != file->handle || offset < from)
            continue;
        *has_attribute = true;
        const Mark *mark = mark_up_to(file, offset);
        if (mark && mark->offset == offset)
            return mark;
    }
    return NULL;
}

// A macro that expands to nothing leaves no attribute, so it is matched by position.
static const Mark *mark_by_place(const Opened *file, const Declaration *declaration, size_t from)
{
    size_t name = declaration->name_offset;
    const Mark *mark = name ? mark_up_to(file, name - 1) : NULL;
    if (!mark || mark->offset < from)
        return NULL;
    Lexer lexer = {file->text, name, .at = mark->offset};
    return lexer_find(&lexer, ";{}").kind ? NULL : mark;
}

static void find_mark(const ClangReader *reader, CXCursor cursor, Opened *file,
                      Declaration *declaration)
{
    bool is_class = declaration->kind == DECLARED_CLASS;
    bool shares_start = file->used && declaration->start == file->latest_start;
    // A header that is included twice repeats its offsets.
    size_t from =
        is_class || file->used > declaration->name_offset ? declaration->start : file->used;
    // A class may have its macro from a declaration just ahead of it.
    size_t ahead = file->used < declaration->start ? file->used : declaration->start;
    const Mark *mark =
        mark_by_attribute(reader, cursor, file, ahead, &declaration->sets_visibility);
    if (!mark)
        mark = shares_start && !declaration->is_generated ? &file->latest_mark
                                                          : mark_by_place(file, declaration, from);
    if (mark)
        declaration->mark = *mark;
    file->used = declaration->name_offset + 1;
    if (mark && mark->offset >= file->used)
        file->used = mark->offset + 1;
    file->latest_start = declaration->start;
    file->latest_mark = is_class ? (Mark){0} : declaration->mark;
}

// libclang does not take a function for a definition once it has skipped the body.
static bool body_follows(const ClangReader *reader, CXCursor cursor, const Opened *file,
                         bool is_generated)
{
    Position end = cursor_end(reader, cursor);
    Lexer lexer = position_lexer(end, end.file == file ? SIZE_MAX : 0);
    // A macro may hold the semicolon too, and then the next brace is another declaration's.
    return token_is_sign(is_generated ? lexer_next_code(&lexer) : lexer_find(&lexer, ";,{:"), "{:");
}

// Only a constructor, destructor or conversion starts with its own name, unless a macro wrote it.
static bool is_generated(const ClangReader *reader, CXCursor cursor, Position start, Position name)
{
    if (start.file != name.file)
        return true;
    if (start.offset != name.offset)
        return false;
    const char *spelling = cursor_spelling(reader, cursor);
    Token written = lexer_next(&(Lexer){name.file->text, name.file->size, .at = name.offset});
    return written.length != lexer_next(&(Lexer){spelling, strlen(spelling), .at = 0}).length ||
           strncmp(written.text, spelling, written.length) != 0;
}

static Token after_name(const ClangReader *reader, CXCursor cursor)
{
    Lexer lexer =
        position_lexer(cursor_position(reader, cursor), cursor_end(reader, cursor).offset);
    lexer_next_code(&lexer);
    return lexer_next_code(&lexer);
}

// Whether a user of the class calls any member of it, written or implicit, that does something.
static bool has_code(const ClangReader *reader, Cursors members)
{
    const Clang *clang = reader->clang;
    EACH (member, members) {
        CXType type = clang->getCanonicalType(clang->getCursorType(member));
        bool is_part =
            member.kind == CXCursor_FieldDecl || member.kind == CXCursor_CXXBaseSpecifier;
        if (is_part && ((type.kind == CXType_Record && !clang->isPODType(type)) ||
                        token_is_sign(after_name(reader, member), "={")))
            return true;
        if (cursor_is_function(member) && member.kind != CXCursor_FunctionTemplate &&
            clang->getCursorAvailability(member) != CXAvailability_NotAvailable &&
            (!clang->CXXMethod_isDefaulted(member) || clang->CXXMethod_isVirtual(member)))
            return true;
    }
    return false;
}

static void describe_class(const ClangReader *reader, CXCursor cursor, Declaration *declaration)
{
    static const CxxRole tables[] = {CXX_VTABLE, CXX_TYPE_INFO, CXX_TYPE_NAME, CXX_VTT};
    declaration->kind = DECLARED_CLASS;
    declaration->is_template |= cursor_is_specialization(reader, cursor);
    if (declaration->is_template || reader->request->language == LANGUAGE_C)
        return;
    declaration->is_final = cursor_has_child(reader, cursor, CXCursor_CXXFinalAttr);
    declaration->has_code = has_code(reader, cursor_children(reader, cursor));
    Strings path = cursor_path(reader, cursor);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        vec_push(reader->arena, &declaration->symbols,
                 cxx_name_table(reader->arena, tables[i], path));
}

static void describe_function(const ClangReader *reader, CXCursor cursor, const Opened *file,
                              Declaration *declaration)
{
    const Clang *clang = reader->clang;
    int count = clang->Cursor_getNumArguments(cursor);
    declaration->kind = DECLARED_FUNCTION;
    declaration->parameter_count = count < 0 ? 0 : (size_t)count;
    declaration->is_inline = clang->Cursor_isFunctionInlined(cursor);
    declaration->is_virtual = clang->CXXMethod_isVirtual(cursor);
    declaration->is_pure = clang->CXXMethod_isPureVirtual(cursor);
    declaration->is_constructor = cursor.kind == CXCursor_Constructor;
    declaration->is_copy = clang->CXXConstructor_isCopyConstructor(cursor) ||
                           text_ends(declaration->name, "::operator=");
    declaration->is_definition |= body_follows(reader, cursor, file, declaration->is_generated);
}

// Whether a variable or a base is of a class without data. An instantiation shows no bases, so its
// template is asked; a base that depends on the template's arguments may hold anything.
static bool has_empty_class(const ClangReader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    CXType type = clang->getCanonicalType(clang->getCursorType(cursor));
    CXCursor definition = clang->getCursorDefinition(clang->getTypeDeclaration(type));
    if (type.kind != CXType_Record || cursor_fields(reader, definition).count)
        return false;
    if (cursor_is_specialization(reader, definition) && !cursor_children(reader, definition).count)
        definition = cursor_pattern(reader, definition);
    Cursors bases = cursor_bases(reader, definition);
    EACH (base, bases)
        if (!has_empty_class(reader, base))
            return false;
    return !cursor_is_null(definition);
}

static void describe_variable(const ClangReader *reader, CXCursor cursor, Declaration *declaration)
{
    const Clang *clang = reader->clang;
    declaration->is_empty = has_empty_class(reader, cursor);
    declaration->is_thread_local = clang->getCursorTLSKind(cursor) != CXTLS_None;
    declaration->has_value = !cursor_is_null(clang->Cursor_getVarDeclInitializer(cursor));
}

// `detail`, and also `base_internal`.
static bool is_internal_namespace(Arena *arena, const char *name)
{
    Strings words = text_split(arena, name, "_");
    for (size_t i = words.count > 1; i < words.count; i++)
        if (strings_contain(STRINGS("detail", "details", "internal", "impl"), words.items[i]))
            return true;
    return false;
}

static bool is_internal(const ClangReader *reader, CXCursor cursor)
{
    const Clang *clang = reader->clang;
    // Users are given an operator as a friend. Any other friend is only being given access.
    CXCursor scope = clang->getCursorSemanticParent(cursor),
             host = clang->getCursorLexicalParent(cursor);
    if (cursor_is_class(host) && !clang->equalCursors(host, scope))
        return cursor_is_class(scope) ||
               !text_starts(cursor_spelling(reader, cursor), "operator") ||
               is_internal(reader, host);
    for (; !cursor_is_null(cursor); cursor = clang->getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_Namespace
                ? is_internal_namespace(reader->scratch, cursor_spelling(reader, cursor))
                : cursor_is_private(reader, cursor))
            return true;
    return false;
}

// A macro that hides expands to nothing on Windows, so there only its name tells. So does one for
// what only the static library offers.
static bool has_hiding_macro(const ClangReader *reader, Opened *file,
                             const Declaration *declaration)
{
    Strings endings = STRINGS("_HIDDEN", "_NO_EXPORT", "_DLL_LOCAL", "_STATIC_API");
    size_t from = file->used < declaration->start ? file->used : declaration->start;
    Lexer lexer = position_lexer((Position){file, 0, from}, declaration->name_offset);
    bool hides = false;
    for (Token token; (token = lexer_next_code(&lexer)).kind;) {
        hides &= !token_is_sign(token, ";{}");
        if (token.kind == TOKEN_WORD && memchr(token.text, '_', token.length))
            EACH (ending, endings)
                hides |= text_ends(token_copy(reader->scratch, token), ending);
    }
    return hides;
}

static Declaration *add_named(ClangReader *reader, DeclarationKind kind, const char *name,
                              Position at)
{
    Declaration *declaration = NEW(reader->arena, Declaration);
    *declaration = (Declaration){kind,
                                 name,
                                 .file = at.file->input.path,
                                 .line = at.line,
                                 .start = at.offset,
                                 .name_offset = at.offset};
    vec_push(reader->arena, &reader->digest->declarations, declaration);
    return declaration;
}

static Declaration *add_declaration(ClangReader *reader, CXCursor cursor, Position at,
                                    Declaration *owner)
{
    const Clang *clang = reader->clang;
    Position start = cursor_start(reader, cursor);
    Declaration *declaration =
        add_named(reader, DECLARED_VARIABLE, cursor_qualified_name(reader, cursor), at);
    declaration->start = start.file == at.file ? start.offset : at.offset;
    declaration->owner = owner;
    declaration->is_member = cursor_is_class(clang->getCursorSemanticParent(cursor));
    declaration->is_private = cursor_is_private(reader, cursor);
    declaration->is_definition = clang->isCursorDefinition(cursor);
    declaration->is_template = cursor_is_dependent(reader, cursor);
    declaration->is_generated = is_generated(reader, cursor, start, at);
    declaration->is_protected = clang->getCXXAccessSpecifier(cursor) == CX_CXXProtected;
    declaration->is_internal = is_internal(reader, cursor);
    declaration->is_hidden = clang->getCursorVisibility(cursor) == CXVisibility_Hidden ||
                             has_hiding_macro(reader, at.file, declaration);
    if (cursor.kind == CXCursor_VarDecl)
        describe_variable(reader, cursor, declaration);
    if (cursor_is_class(cursor))
        describe_class(reader, cursor, declaration);
    else
        declaration->symbols = cursor_symbols(reader, cursor);
    if (cursor_is_function(cursor))
        describe_function(reader, cursor, at.file, declaration);
    find_mark(reader, cursor, at.file, declaration);
    declaration->is_hidden |= owner && owner->is_hidden && !declaration->mark.macro;
    if (owner)
        vec_push(reader->arena, &owner->members, declaration);
    return declaration;
}

// libclang lists a template's static member again for each instantiation, at the same place.
static bool is_instantiated(const ClangReader *reader, CXCursor variable)
{
    const Clang *clang = reader->clang;
    CXCursor pattern = cursor_pattern(reader, variable);
    return !cursor_is_null(pattern) && clang->equalLocations(clang->getCursorLocation(variable),
                                                             clang->getCursorLocation(pattern));
}

// All that libclang shows of a variable template is its name.
static bool is_variable_template(const ClangReader *reader, CXCursor cursor)
{
    return cursor.kind == CXCursor_UnexposedDecl && *cursor_spelling(reader, cursor) &&
           !cursor_children(reader, cursor).count;
}

// Findings can point at an enum or a variable template, but its macro is not checked.
static void add_place_only(ClangReader *reader, CXCursor cursor)
{
    Position at = cursor_position(reader, cursor);
    if (!at.file || !at.file->is_project || !at.file->input.is_recorded ||
        !*cursor_spelling(reader, cursor))
        return;
    bool is_enum = cursor.kind == CXCursor_EnumDecl;
    const char *name = cursor_qualified_name(reader, cursor);
    add_named(reader, is_enum ? DECLARED_ENUM : DECLARED_VARIABLE, name, at)->is_template =
        !is_enum;
}

static void read_scope(ClangReader *reader, Cursors scope, Declaration *owner)
{
    const Clang *clang = reader->clang;
    EACH (cursor, scope) {
        if (cursor.kind == CXCursor_EnumDecl || is_variable_template(reader, cursor))
            add_place_only(reader, cursor);
        if (cursor_is_container(cursor)) {
            read_scope(reader, cursor_children(reader, cursor), NULL);
            continue;
        }
        bool is_class = cursor_is_class(cursor);
        if (is_class ? !clang->isCursorDefinition(cursor)
                     : !cursor_is_function(cursor) && cursor.kind != CXCursor_VarDecl)
            continue;
        Position at = cursor_position(reader, cursor);
        if (!at.file || !at.file->is_project)
            continue;
        // A declaration that uses a broken one is dropped without an error of its own.
        if (clang->isInvalidDeclaration(cursor) && !at.file->input.error)
            at.file->input.error = text_format(
                reader->arena, "line %u: depends on a declaration that has an error", at.line);
        if (!at.file->input.is_recorded || !at.file->text ||
            (cursor.kind == CXCursor_VarDecl && is_instantiated(reader, cursor)))
            continue;
        Declaration *declaration = add_declaration(reader, cursor, at, owner);
        if (is_class)
            read_scope(reader, cursor_children(reader, cursor), declaration);
    }
}

static void read_instantiations(ClangReader *reader, Opened *file)
{
    Explicits all = explicit_scan(reader->scratch, file->text, file->size, (Strings){0});
    unsigned line = 1;
    size_t counted = 0;
    EACH (found, all) {
        const Mark *mark = mark_up_to(file, found.name_offset);
        if (!mark || mark->offset < found.macro_offset)
            continue;
        line += (unsigned)text_count_newlines(file->text + counted, found.name_offset - counted);
        counted = found.name_offset;
        Declaration *declaration =
            add_named(reader, DECLARED_INSTANTIATION, text_copy(reader->arena, found.spelling),
                      (Position){file, line, mark->offset});
        declaration->start = found.macro_offset;
        declaration->mark = *mark;
    }
}

void read_declarations(ClangReader *reader, Cursors top)
{
    read_scope(reader, top, NULL);
    EACH_REF (file, reader->files)
        if (file->marks.count)
            read_instantiations(reader, file);
}
