// What the passes over one parsed translation unit share. Private to source/.
#pragma once

#include "obj/cxx_name.h"
#include "source/lexer.h"
#include "source/parse.h"

typedef VEC(CXCursor) Cursors;

#define NULL_CURSOR ((CXCursor){.kind = CXCursor_InvalidFile})

// A file that libclang opened.
typedef struct {
    CXFile handle;
    DigestInput input;
    bool is_project, is_public, is_source;
    const char *text; // only of the project's files
    size_t size;
    VEC(Mark) marks; // in order
    size_t used;     // marks before this offset belong to earlier declarations
    size_t latest_start;
    Mark latest_mark;
} Opened;

typedef struct {
    Opened *file; // NULL for what the compiler makes up
    unsigned line;
    size_t offset;
} Position;

typedef struct {
    Arena *arena; // for the digest
    Arena *scratch;
    const ParseRequest *request;
    const Clang *clang;
    CXTranslationUnit unit;
    VEC(Opened) files; // sorted by handle
    Digest *digest;
} ClangReader;

// reader.c

// Where the outermost macro that wrote `location` is used, or `location` itself if none did.
Position reader_position(const ClangReader *reader, CXSourceLocation location);

// The order of ClangReader.files.
int reader_compare_files(const void *a, const void *b);

Position cursor_position(const ClangReader *reader, CXCursor cursor);
Position cursor_start(const ClangReader *reader, CXCursor cursor);
Position cursor_end(const ClangReader *reader, CXCursor cursor);

// For what libclang does not tell, in the project's files only. The tokens from `from` up to the
// offset `end`, or to the end of the file if that comes first.
Lexer position_lexer(Position from, size_t end);

// The identifier that ends at `end`, or ahead of any `skipped` characters there; else "".
const char *position_word_before(const ClangReader *reader, Position end, const char *skipped);

// A null cursor has none.
Cursors cursor_children(const ClangReader *reader, CXCursor cursor);
Cursors cursor_children_of_kind(const ClangReader *reader, CXCursor cursor, enum CXCursorKind kind);
bool cursor_has_child(const ClangReader *reader, CXCursor cursor, enum CXCursorKind kind);
Cursors cursor_bases(const ClangReader *reader, CXCursor cursor);

// Of a class that was instantiated from a template, libclang shows only these.
Cursors cursor_fields(const ClangReader *reader, CXCursor cursor);

// The definition of the template that it specialises; else a null cursor.
CXCursor cursor_pattern(const ClangReader *reader, CXCursor cursor);

const char *cursor_spelling(const ClangReader *reader, CXCursor cursor);

// "ns::Box::get", in the digest's arena.
const char *cursor_qualified_name(const ClangReader *reader, CXCursor cursor);

bool cursor_is_null(CXCursor cursor);
bool cursor_is_class(CXCursor cursor);
bool cursor_is_function(CXCursor cursor);
bool cursor_is_private(const ClangReader *reader, CXCursor cursor);
bool cursor_is_specialization(const ClangReader *reader, CXCursor cursor);

// Whether it holds declarations without being one: a namespace, `extern "C"`, or `friend`.
bool cursor_is_container(CXCursor cursor);

// Whether it is a template, or is inside one.
bool cursor_is_dependent(const ClangReader *reader, CXCursor cursor);

// The mangled names of a function or variable, in the digest's arena. None if it is dependent.
Strings cursor_symbols(const ClangReader *reader, CXCursor cursor);

// The names of the namespaces and classes around `cursor`, outermost first, and then its own.
Strings cursor_path(const ClangReader *reader, CXCursor cursor);

// The passes, in order. Each takes the translation unit's children.
void read_marks(ClangReader *reader, Cursors top);
void read_declarations(ClangReader *reader, Cursors top);
void read_needs(ClangReader *reader, Cursors top);
