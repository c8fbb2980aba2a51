#include "base/path.h"
#include "source/reader.h"

static bool is_project_file(const Survey *survey, const char *path)
{
    return survey_find(survey, path) || path_below(survey->model->source_dir, path);
}

bool request_wants(const ParseRequest *request, const char *path)
{
    const File *file = survey_find(request->survey, path);
    if (file && file->is_known)
        return strings_contain(request->headers, path);
    return is_project_file(request->survey, path);
}

// The text of a file that includes every header.
static const char *include_all(Arena *arena, Strings headers)
{
    Buffer text = {.arena = arena};
    EACH (header, headers)
        buffer_printf(&text, strchr(header, '"') ? "#include <%s>\n" : "#include \"%s\"\n", header);
    return buffer_text(&text);
}

static bool run_libclang(ClangReader *reader, CXIndex index, Strings tuning)
{
    const ParseRequest *request = reader->request;
    Strings arguments =
        dialect_arguments(reader->scratch, request->dialect, request->language, request->probed);
    vec_append(reader->scratch, &arguments, tuning);
    const char *text = include_all(reader->scratch, request->headers);
    struct CXUnsavedFile includer = {"/cleave-public-headers", text, strlen(text)};
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
    if (!request->traces)
        options |= CXTranslationUnit_SkipFunctionBodies;
    return reader->clang->parseTranslationUnit2(
               index, request->source ? request->source : includer.Filename, arguments.items,
               (int)arguments.count, &includer, !request->source, options,
               &reader->unit) == CXError_Success;
}

static void add_opened(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    (void)stack, (void)depth;
    ClangReader *reader = data;
    vec_push(reader->scratch, &reader->files, (Opened){.handle = handle});
}

static bool describe_file(const ClangReader *reader, Opened *file)
{
    const Clang *clang = reader->clang;
    const char *name = libclang_text(reader->scratch, clang, clang->getFileName(file->handle));
    const char *path = file_real_path(reader->arena, name);
    if (!path)
        return false;
    file->input =
        (DigestInput){path, file_stamp(path), .is_recorded = request_wants(reader->request, path)};
    file->is_project = is_project_file(reader->request->survey, path);
    file->is_public = strings_contain(reader->request->headers, path);
    // A unity build includes its sources.
    file->is_source =
        text_starts(path_extension(path), ".c") && !text_equal(path_extension(path), ".cuh");
    if (file->is_project)
        file->text = clang->getFileContents(reader->unit, file->handle, &file->size);
    return true;
}

static void list_files(ClangReader *reader)
{
    reader->clang->getInclusions(reader->unit, add_opened, reader);
    vec_sort(&reader->files, reader_compare_files);
    vec_unique(&reader->files, reader_compare_files);
    vec_filter(&reader->files, file, describe_file(reader, &file));
}

// The error is at the end of the file that includes them, and any of them may have caused it.
static void note_unclosed_declaration(ClangReader *reader)
{
    EACH_REF (file, reader->files)
        if (file->is_public && !file->input.error)
            file->input.error = "it ends inside a declaration";
}

// Errors within system headers are left alone: those are written for another compiler, and
// whatever harm they do to the project's declarations shows in the project's files.
static void read_errors(ClangReader *reader)
{
    const Clang *clang = reader->clang;
    for (unsigned i = 0, count = clang->getNumDiagnostics(reader->unit); i < count; i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(reader->unit, i);
        Position at = reader_position(reader, clang->getDiagnosticLocation(diagnostic));
        bool is_error = clang->getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
        if (is_error && !at.file && !reader->request->source &&
            at.line >= reader->request->headers.count)
            note_unclosed_declaration(reader);
        if (is_error && at.file && at.file->is_project && !at.file->input.error) {
            const char *message =
                libclang_text(reader->scratch, clang, clang->getDiagnosticSpelling(diagnostic));
            at.file->input.error = text_format(reader->arena, "line %u: %s", at.line, message);
        }
        clang->disposeDiagnostic(diagnostic);
    }
}

static void depend_on_absence(ClangReader *reader, Strings folders, const char *name)
{
    EACH (folder, folders) {
        const char *path = path_join(reader->arena, folder, name);
        if (!file_exists(path))
            vec_push(reader->arena, &reader->digest->inputs, (DigestInput){.path = path});
    }
}

// A header that could not be found may be there next time.
static void list_missing_files(ClangReader *reader, Cursors top)
{
    const Dialect *dialect = reader->request->dialect;
    EACH (cursor, top) {
        if (cursor.kind != CXCursor_InclusionDirective || reader->clang->getIncludedFile(cursor))
            continue;
        const char *name = cursor_spelling(reader, cursor);
        Opened *includer = cursor_position(reader, cursor).file;
        if (includer && !includer->input.lacks)
            includer->input.lacks = text_copy(reader->arena, name);
        if (includer)
            depend_on_absence(reader, STRINGS(path_folder(reader->scratch, includer->input.path)),
                              name);
        depend_on_absence(reader, dialect->quote_folders, name);
        depend_on_absence(reader, dialect->folders, name);
        depend_on_absence(reader, STRINGS("/usr/include", "/usr/local/include"), name);
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const DigestInput *)a)->path, ((const DigestInput *)b)->path);
}

static void read_unit(ClangReader *reader)
{
    Cursors top = cursor_children(reader, reader->clang->getTranslationUnitCursor(reader->unit));
    list_files(reader);
    read_errors(reader);
    read_marks(reader, top);
    read_declarations(reader, top);
    read_needs(reader, top);
    list_missing_files(reader, top);
    EACH (file, reader->files)
        vec_push(reader->arena, &reader->digest->inputs, file.input);
    vec_sort(&reader->digest->inputs, by_path);
}

Digest *parse(Arena *arena, const ParseRequest *request)
{
    Arena scratch = {0};
    const Clang *clang = request->clang;
    ClangReader reader = {arena, &scratch, request, clang, .digest = NEW(arena, Digest)};
    CXIndex index = clang->createIndex(0, 0);
    Strings tuning = request->dialect->tuning;
    if (run_libclang(&reader, index, tuning) ||
        (tuning.count && run_libclang(&reader, index, (Strings){0}))) {
        read_unit(&reader);
        clang->disposeTranslationUnit(reader.unit);
    } else {
        reader.digest->error = "libclang gave up on it, or on its compiler flags";
    }
    clang->disposeIndex(index);
    arena_free(&scratch);
    return reader.digest;
}
