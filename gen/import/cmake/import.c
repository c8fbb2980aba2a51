#include "import/cmake/import.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"

enum { RESPONSE_FILE_DEPTH = 4 };

const char *import_source_path(const Import *import, const char *path)
{
    return path_shorten(import->source_dir, path);
}

const char *import_build_path(const Import *import, const char *path)
{
    return path_shorten(import->codemodel.build_dir, path);
}

bool import_owns(const Import *import, const char *path)
{
    return path_below(import->source_dir, path) || path_below(import->codemodel.build_dir, path);
}

bool import_lies_in(Strings folders, const char *path)
{
    EACH (folder, folders)
        if (path_below(folder, path))
            return true;
    return false;
}

const char *import_work_folder(const Import *import, const CmakeTarget *target)
{
    return import->tree.uses_ninja ? import->codemodel.build_dir : target->build_dir;
}

bool import_inherits(const Import *import, const Imported *target, const char *header)
{
    EACH (link, target->image->links)
        if (map_get(&import->by_image.items[link.image->index]->includes, header))
            return true;
    return false;
}

const Compiler *import_compiler(Import *import, const char *language)
{
    Arena *arena = import->arena;
    Compiler *compiler = map_get(&import->compilers, language);
    if (compiler)
        return compiler;
    compiler = NEW(arena, Compiler);
    *compiler = tree_compiler(arena, &import->tree, import->reply.cmake_version, language);
    if (!compiler->command.count) {
        diag_error(import->diags, IN_FILE(path_join(arena, import->tree.folder, "CMakeCache.txt")),
                   "the build names no compiler for %s", language);
        return NULL;
    }
    const char *triple = map_get(&import->reply.triples, language);
    if (triple && !text_equal(compiler->family, "gcc"))
        vec_push(arena, &compiler->command, text_concat(arena, "--target=", triple));
    map_put(arena, &import->compilers, language, compiler);
    return compiler;
}

// A response file that cannot be read stays a word, as it does for a compiler.
static void add_words(Arena *arena, const char *folder, const char *text, unsigned depth,
                      Strings *words)
{
    Strings split = {0};
    shell_split(arena, text, &split);
    EACH (word, split) {
        const char *contents = NULL;
        if (word[0] == '@' && depth < RESPONSE_FILE_DEPTH)
            contents = file_read(arena, path_join(arena, folder, word + 1), NULL, NULL);
        if (contents)
            add_words(arena, folder, contents, depth + 1, words);
        else
            vec_push(arena, words, word);
    }
}

void import_words(Import *import, const CmakeTarget *target, Strings fragments, Strings *words)
{
    // Fragments are escaped for Ninja or Make too, which both double a dollar.
    EACH (fragment, fragments)
        add_words(import->arena, import_work_folder(import, target),
                  text_replace(import->arena, fragment, "$$", "$"), 0, words);
}

Target *import_override(Import *import, const char *flag, const char *text, const char **value)
{
    const char *equals = strchr(text, '=');
    if (!equals) {
        diag_error(import->diags, NOWHERE, "%s %s: expected a target's name, `=` and a value", flag,
                   text);
        return NULL;
    }
    *value = equals + 1;
    const char *name = text_slice(import->arena, text, (size_t)(equals - text));
    Target *target = model_find_target(import->model, name);
    if (target)
        return target;
    Strings names = {0};
    EACH (other, import->model->targets)
        vec_push(import->arena, &names, other->name);
    diag_error(import->diags, NOWHERE, "%s %s: the build has no target named %s", flag, text, name);
    diag_suggest(import->diags, name, names);
    return NULL;
}
