// What one run of libclang found, in a form that outlives it and can be cached.
#pragma once

#include "base/file.h"

typedef enum {
    DECLARED_FUNCTION,
    DECLARED_VARIABLE,
    DECLARED_CLASS,
    DECLARED_ENUM,
    DECLARED_INSTANTIATION, // an explicit one with a macro, named by its Explicit.spelling
} DeclarationKind;

// An export macro on a declaration.
typedef struct {
    const char *macro; // NULL if there is none; what is written may be a macro defined through it
    size_t offset;     // of what is written
    size_t length;     // 0 if that stands for more than the export macro
} Mark;

typedef struct Declaration Declaration;
typedef VEC(Declaration *) Declarations;

struct Declaration {
    DeclarationKind kind;
    const char *name; // qualified, without parameters or template arguments
    Strings symbols;  // for a class, its vtable and type information; none for a template
    const char *file; // absolute, with links resolved
    unsigned line;
    size_t start, name_offset; // in the file
    size_t parameter_count;
    Mark mark;
    Declaration *owner;   // the class that this is a member of and is written in, or NULL
    Declarations members; // the reverse
    bool is_member;       // written inside the class or not
    bool is_private, is_definition, is_inline, is_template;
    bool is_generated;    // a macro writes the whole of it
    bool is_empty;        // a variable of a class that is known to have no data
    bool sets_visibility; // by an attribute, written out or in any macro
    bool is_hidden;   // on purpose: by an attribute, a pragma or NAME_HIDDEN, here or further out
    bool is_internal; // not for users: private at some level, or in a namespace such as `detail`
    bool is_protected, is_virtual, is_pure, is_constructor, is_thread_local;
    bool is_copy;   // a copy constructor or an assignment
    bool is_final;  // a class
    bool has_value; // a variable with an initialiser
    bool has_code;  // a class that has member functions, be they implicit
};

// A symbol that code in a public header makes the header's users refer to.
typedef struct {
    Strings symbols;  // one name, or a constructor's or destructor's variants
    const char *user; // the function or variable that the code is part of
    Place place;      // of that
    Strings via;      // unless empty, users can reach the code only if they can link one of these
} Need;

// A file that the result depends on, present or absent.
typedef struct {
    const char *path;
    FileStamp stamp;
    bool is_recorded;  // its declarations are in the digest
    size_t marks;      // how many uses of export macros the preprocessor saw in it
    const char *error; // the first, or NULL
    const char *lacks; // a file that it includes, and that was not found; or NULL
} DigestInput;

typedef struct {
    VEC(DigestInput) inputs;   // sorted by path
    Declarations declarations; // a class before its members
    VEC(Need) needs;
    const char *error; // why there is nothing else; or NULL
} Digest;

// NULL if `path` was not read.
const DigestInput *digest_input(const Digest *digest, const char *path);

// NULL if the file is absent or damaged, or if any input has changed.
Digest *digest_load(Arena *arena, const char *path, const char *key);

// A failure to write is ignored, since it only costs time.
void digest_save(Digest *digest, const char *path, const char *key);
