#include "manifest/lua/files.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/spelling.h"
#include "manifest/lua/table.h"

static const char *source_path(const CallReader *scope, const char *normal)
{
    const char *root = scope->interpreter->request.source_dir;
    return path_below(".", normal) ? normal
                                   : path_shorten(root, path_join(scope->arena, root, normal));
}

const char *files_resolve(const CallReader *scope, const char *written)
{
    return source_path(scope, path_join(scope->arena, scope->folder, written));
}

CallReader files_scope(Interpreter *interpreter, const Map *products, const char *call)
{
    lua_State *lua = interpreter->lua;
    ManifestCall declaration = {call, NULL, table_place(lua)};
    CallReader scope = {interpreter, lua, interpreter->arena, interpreter->diags, products,
                        declaration, "."};
    scope.folder = files_resolve(&scope, table_text(lua, "folder"));
    return scope;
}

static const char *name_from_folder(const CallReader *scope, const char *path)
{
    const char *root = scope->interpreter->request.source_dir,
               *below = path_below(scope->folder, path);
    return below ? below
                 : path_relative(scope->arena, path_join(scope->arena, root, scope->folder),
                                 path_join(scope->arena, root, path));
}

GlobSet files_patterns(const CallReader *scope, const char *field)
{
    Strings patterns = table_strings(scope->lua, field);
    EACH_REF (pattern, patterns) {
        const char *path = files_resolve(scope, *pattern);
        const Product *product = map_get(scope->products, path);
        *pattern = product ? product->name : name_from_folder(scope, path);
    }
    return glob_set_make(scope->arena, patterns);
}

static bool matches_any(const char *pattern, Strings names)
{
    return vec_any(names, name, glob_match(pattern, name));
}

// What a pattern that matches none of `names` was meant to be; else NULL.
static const char *intended_pattern(const CallReader *scope, const char *path, Strings names)
{
    Arena *scratch = &scope->interpreter->scratch;
    const char *pattern = name_from_folder(scope, path);
    bool is_glob = glob_has_wildcard(pattern);
    if (map_get(scope->products, path) ||
        (!is_glob && tree_kind(&scope->interpreter->tree, path) == ENTRY_FILE) ||
        matches_any(pattern, names))
        return NULL;
    Strings guesses =
        STRINGS(text_concat(scratch, "**/", pattern), text_concat(scratch, pattern, "/**"));
    EACH (guess, guesses)
        if (matches_any(guess, names))
            return guess;
    return is_glob ? NULL : spelling_nearest(pattern, names);
}

void files_check_patterns(const CallReader *scope, const char *field, Strings names)
{
    Strings patterns = table_strings(scope->lua, field);
    EACH (written, patterns) {
        const char *intended = intended_pattern(scope, files_resolve(scope, written), names);
        if (intended) {
            declaration_warning(scope->diags, scope->declaration, written,
                                "'%s' in `%s` matches none of the target's files", written, field);
            diag_help(scope->diags, "did you mean '%s'?", intended);
        }
    }
}

static bool check_characters(const CallReader *scope, const ListedFile *file)
{
    if (file->has_plain_path)
        return true;
    const char *path = file->path, *c = path;
    while ((unsigned char)*c >= ' ' && *c != '|')
        c++;
    if (!*c)
        return true;
    declaration_error(scope->diags, scope->declaration, file->written,
                      "Ninja cannot name the file '%.*s...', whose path holds %s", (int)(c - path),
                      path, *c == '|' ? "a '|'" : "a control character");
    diag_help(scope->diags, "rename the file");
    return false;
}

static ListedFile describe(const CallReader *scope, const char *path, const char *written)
{
    Product *product = map_get(scope->products, path);
    return (ListedFile){path, product ? product->name : name_from_folder(scope, path), product,
                        written, .has_plain_path = path_is_plain(path)};
}

// The same for a plain path from a plain folder, which needs far less care.
static ListedFile describe_plain(const CallReader *scope, const char *written, size_t length)
{
    bool is_top = text_equal(scope->folder, ".");
    const char *path = is_top ? text_slice(scope->arena, written, length)
                              : path_child(scope->arena, scope->folder, written);
    const char *name = is_top ? path : path + strlen(scope->folder) + 1;
    Product *product = map_get(scope->products, path);
    return (ListedFile){path, product ? product->name : name, product, written,
                        .has_plain_path = true};
}

static void report_missing(const CallReader *scope, const ListedFile *file)
{
    Diags *diags = scope->diags;
    const char *nearest = tree_nearest(&scope->interpreter->tree, file->path);
    if (text_equal(nearest, file->path)) {
        declaration_error(diags, scope->declaration, file->written, "'%s' is a folder, not a file",
                          file->written);
        diag_help(
            diags, "use a glob, such as '%s'",
            path_join(diags->arena, file->written, scope->declaration.name ? "**/*.c" : "**"));
        return;
    }
    declaration_error(diags, scope->declaration, file->written, "no such file: '%s'",
                      file->written);
    if (nearest)
        diag_help(diags, "did you mean '%s'?",
                  path_is_absolute(file->written) ? nearest : name_from_folder(scope, nearest));
    else if (scope->products->count)
        diag_help(
            diags,
            "a generated file is listed by the value that `generate` or `configure_file` returns");
}

static bool check_exists(const CallReader *scope, const ListedFile *file)
{
    if (!check_characters(scope, file))
        return false;
    if (file->product || tree_kind(&scope->interpreter->tree, file->path) == ENTRY_FILE)
        return true;
    report_missing(scope, file);
    return false;
}

bool files_find(const CallReader *scope, const char *written, ListedFile *file)
{
    *file = describe(scope, files_resolve(scope, written), written);
    return check_exists(scope, file);
}

static void report_empty_glob(const CallReader *scope, const char *pattern)
{
    Arena *scratch = &scope->interpreter->scratch;
    declaration_error(scope->diags, scope->declaration, pattern, "the glob '%s' matches nothing",
                      pattern);

    const char *fixed = path_folder(scratch, text_until(scratch, pattern, "*?"));
    const char *folder = files_resolve(scope, fixed),
               *nearest = tree_nearest(&scope->interpreter->tree, folder);
    if (nearest && !text_equal(nearest, folder))
        diag_help(scope->diags, "did you mean '%s%s'?", name_from_folder(scope, nearest),
                  pattern + strlen(fixed));
    else
        diag_help(scope->diags, "for files that may be absent, write glob \"%s\"", pattern);
}

static void expand_glob(const CallReader *scope, const char *pattern, Arena *scratch,
                        ListedFiles *files)
{
    Strings paths = {0};
    if (tree_glob(&scope->interpreter->tree, scratch, scope->folder, pattern, &paths,
                  scope->diags) &&
        !paths.count)
        report_empty_glob(scope, pattern);
    EACH (path, paths) {
        ListedFile file =
            describe(scope, source_path(scope, text_copy(scope->arena, path)), pattern);
        file.globbed = true;
        if (check_characters(scope, &file))
            vec_push(scratch, files, file);
    }
}

void files_expand(const CallReader *scope, const char *field, Arena *scratch, ListedFiles *files)
{
    bool has_plain_folder = text_equal(scope->folder, ".") || path_is_plain(scope->folder);
    Cursor item = table_items(scope->lua, field);
    while (table_next(&item)) {
        size_t length;
        const char *written = lua_tolstring(scope->lua, -1, &length);
        if (strlen(written) != length) {
            declaration_error(scope->diags, scope->declaration, field,
                              "a path in '%s' holds a NUL character", field);
            continue;
        }
        bool is_plain = has_plain_folder && path_is_plain(written);
        ListedFile file = is_plain ? describe_plain(scope, written, length)
                                   : describe(scope, files_resolve(scope, written), written);
        if (!is_plain && !file.product && glob_has_wildcard(written))
            expand_glob(scope, written, scratch, files);
        else if (check_exists(scope, &file))
            vec_push(scratch, files, file);
    }
    if (item.count < 2) // no glob finds a file twice
        return;
    Map seen = {0};
    map_reserve(scratch, &seen, files->count);
    vec_filter(files, file, map_add(scratch, &seen, file.path));
}
