#include "graph/link_inputs.h"

#include <strings.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/map.h"
#include "base/path.h"
#include "obj/elf/linker_script.h"
#include "obj/object.h"

// What -Bstatic and --whole-archive set for the words that follow, and --push-state saves.
typedef struct {
    bool archives_only, whole;
} Mode;

typedef struct {
    Arena *arena;
    const Model *model;
    DriverQuestion question;
    const char *named;   // the user's own words, for telling their libraries from the driver's
    const char *sysroot; // "" if there is none
    Strings folders;
    bool has_default_folders;
    Mode mode;
    VEC(Mode) saved_modes;
    Map seen;
    LinkInputs inputs;
} Search;

static bool is_runtime_by_name(const char *path)
{
    return glob_match_any(STRINGS("libc.*", "libc_nonshared.*", "libm.*", "libm-*", "libmvec.*",
                                  "libdl.*", "librt.*", "libutil.*", "libpthread*",
                                  "libwinpthread*", "libgcc*", "libgcov.*", "libgomp.*", "libomp.*",
                                  "libatomic.*", "libstdc++*", "libsupc++.*", "libc++*",
                                  "libunwind.*", "lib*san.a", "libclang_rt.*", "libcudart*",
                                  "libcudadevrt.*", "libculibos.*", "libmingw*", "libmsvcrt*",
                                  "libucrt*", "libssp*"),
                          path_base(path)) != NULL;
}

static void note_unknown(Search *search, const char *reason)
{
    if (!strings_contain(search->inputs.unknown, reason))
        vec_push(search->arena, &search->inputs.unknown, reason);
}

static const char *find_in(const Search *search, const char *folder, const char *file)
{
    const char *path =
        path_is_absolute(file) ? file : text_format(search->arena, "%s/%s", folder, file);
    return file_exists(path) && !file_is_folder(path) ? path : NULL;
}

// The file names that `-lNAME` stands for, best first, with `*` for NAME.
static const char *library_forms(const Search *search)
{
    if (search->mode.archives_only)
        return "lib*.a";
    switch (search->model->platform.format) {
    case FORMAT_COFF:
        return "lib*.dll.a *.dll.a lib*.a *.lib lib*.lib lib*.dll *.dll";
    case FORMAT_MACHO:
        return "lib*.dylib lib*.tbd lib*.a";
    default:
        return "lib*.so lib*.a";
    }
}

// `=/lib` and `$SYSROOT/lib` are the sysroot's /lib.
static const char *expand_sysroot(const Search *search, const char *path)
{
    const char *below = *path == '=' ? path + 1 : text_after(path, "$SYSROOT");
    return below ? text_concat(search->arena, search->sysroot, below) : path;
}

static void add_folder(Search *search, const char *folder)
{
    folder = expand_sysroot(search, folder);
    // `..` may follow a symbolic link, so only the file system can shorten the path.
    if (!path_is_absolute(folder))
        folder = text_format(search->arena, "%s/%s", search->question.folder, folder);
    if (!strings_contain(search->folders, folder))
        vec_push(search->arena, &search->folders, folder);
}

static const char *find_in_folders(const Search *search, Strings files)
{
    EACH (folder, search->folders) {
        EACH (file, files) {
            const char *path = find_in(search, folder, file);
            if (path)
                return path;
        }
    }
    return NULL;
}

// `word` is `-lNAME`, `-l:FILE` or a file's name.
static const char *find_file(Search *search, const char *word, const char *folder)
{
    Arena *arena = search->arena;
    const char *name = text_after(word, "-l");
    const char *path = name ? NULL : find_in(search, folder, word);
    Strings files = {0};
    if (name && *name != ':') {
        files = text_split(arena, library_forms(search), " ");
        EACH_REF (file, files)
            *file = text_replace(arena, *file, "*", name);
    } else {
        vec_push(arena, &files, name ? name + 1 : word);
    }
    path = path ? path : find_in_folders(search, files);
    if (path || search->has_default_folders)
        return path;
    search->has_default_folders = true;
    Strings defaults = driver_default_folders(arena, search->model, search->question);
    EACH (added, defaults)
        add_folder(search, added);
    return find_in_folders(search, files);
}

static bool read_script(Search *search, const char *path, Bytes text, LinkerScript *script)
{
    Diags diags = {.arena = search->arena};
    if (text_ends(path, ".tbd") || !linker_script_parse(search->arena, path, text, script, &diags))
        return false;
    vec_append(search->arena, &search->inputs.assigned, script->defined);
    EACH (folder, script->search_folders)
        add_folder(search, folder);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): scripts name scripts, but each is read once
static void add_input(Search *search, const char *word, const char *folder, bool is_toolchain)
{
    Arena *arena = search->arena;
    const char *found = find_file(search, word, folder);
    const char *path = found ? file_real_path(arena, found) : NULL;
    if (!path) {
        note_unknown(search, text_format(arena, "%s was not found", word));
        search->inputs.has_missing = true;
        return;
    }
    if (!map_add(arena, &search->seen, path))
        return;
    is_toolchain |= is_runtime_by_name(found);
    Bytes bytes;
    LinkerScript script = {0};
    bool mapped = file_map(arena, path, &bytes, NULL);
    if (mapped && object_detect(bytes))
        vec_push(arena, &search->inputs.files, (LinkInput){path, is_toolchain, search->mode.whole});
    else if (!mapped || !read_script(search, path, bytes, &script))
        note_unknown(search, text_format(arena, "%s could not be read", path));
    // A script that lies in the sysroot means its absolute paths to be taken from there.
    bool is_rooted = *search->sysroot && path_below(search->sysroot, path);
    EACH (input, script.inputs) {
        const char *name = is_rooted && path_is_absolute(input)
                               ? text_concat(arena, search->sysroot, input)
                               : expand_sysroot(search, input);
        add_input(search, name, path_folder(arena, found), is_toolchain);
    }
}

static void add_word(Search *search, const char *word)
{
    bool named = strstr(search->named, text_format(search->arena, "\n%s\n", word)) != NULL;
    add_input(search, word, search->question.folder, !named);
}

// Options whose next word is neither an option nor an input.
static bool takes_value(const char *word)
{
    const char *name = word + 1 + (word[1] == '-');
    return strings_contain(STRINGS("o", "plugin", "dynamic-linker", "soname", "h", "rpath",
                                   "rpath-link", "version-script", "dynamic-list", "Map", "e", "u",
                                   "m", "z", "out-implib", "exclude-libs", "install_name",
                                   "lto_library", "exported_symbols_list",
                                   "unexported_symbols_list", "retain-symbols-file",
                                   "symbol-ordering-file", "dependency-file"),
                           name);
}

// Other bare words are the values of options that takes_value does not know.
static bool looks_like_input(const Search *search, const char *word)
{
    const char *base = path_base(word);
    return glob_match_any(STRINGS("*.o", "*.obj", "*.a", "*.lib", "*.so", "*.so.*", "*.dll",
                                  "*.dylib", "*.tbd", "*.ld", "*.lds"),
                          base) ||
           (!text_ends(base, ".def") && find_in(search, search->question.folder, word));
}

static void follow_switch(Search *search, const char *word)
{
    const char *name = word + 1 + (word[1] == '-');
    if (text_equal(name, "push-state"))
        vec_push(search->arena, &search->saved_modes, search->mode);
    else if (text_equal(name, "pop-state") && search->saved_modes.count)
        search->mode = search->saved_modes.items[--search->saved_modes.count];
    else if (strings_contain(STRINGS("Bstatic", "static", "Bdynamic"), name))
        search->mode.archives_only = !text_equal(name, "Bdynamic");
    else if (strings_contain(STRINGS("whole-archive", "no-whole-archive"), name))
        search->mode.whole = !text_starts(name, "no-");
}

static void find_sysroot(Search *search, Strings line)
{
    EACH (word, line) {
        const char *given = text_after(word, "--sysroot=");
        if (!given || !*given)
            continue;
        if (!path_is_absolute(given))
            given = text_format(search->arena, "%s/%s", search->question.folder, given);
        const char *real = file_real_path(search->arena, given);
        search->sysroot = real && !text_equal(real, "/") ? real : "";
    }
}

static void follow_unix_line(Search *search, Strings line)
{
    find_sysroot(search, line);
    for (size_t i = 1; i < line.count; i++) {
        const char *word = line.items[i], *next = i + 1 < line.count ? line.items[i + 1] : "";
        if (text_starts(word, "-L"))
            add_folder(search, word[2] ? word + 2 : next);
        else if (text_equal(word, "-syslibroot"))
            add_folder(search, text_concat(search->arena, next, "/usr/lib"));
    }
    for (size_t i = 1; i < line.count; i++) {
        const char *word = line.items[i], *next = i + 1 < line.count ? line.items[i + 1] : "";
        if (word[0] == '-' && takes_value(word))
            i++;
        else if (word[0] == '@' || text_equal(word, "-framework"))
            note_unknown(search, text_format(search->arena, "%s was not read",
                                             word[0] == '@' ? word : next));
        else if (word[0] == '-' ? word[1] == 'l' && word[2] : looks_like_input(search, word))
            add_word(search, word);
        else if (word[0] == '-')
            follow_switch(search, word);
    }
}

// The value of MSVC's `/name:value`, in any case and with either prefix, or NULL.
static const char *msvc_value(const char *word, const char *name)
{
    bool matches = (*word == '/' || *word == '-') && strncasecmp(word + 1, name, strlen(name)) == 0;
    return matches ? word + 1 + strlen(name) : NULL;
}

static void follow_msvc_line(Search *search, Strings line)
{
    bool has_defaults = true;
    EACH (word, line) {
        if (msvc_value(word, "libpath:"))
            add_folder(search, msvc_value(word, "libpath:"));
        has_defaults &= !text_equal(msvc_value(word, "nodefaultlib"), "");
    }
    if (has_defaults)
        note_unknown(search, "the default libraries that objects ask for were not read");
    for (size_t i = 1; i < line.count; i++)
        if (!strchr(line.items[i], ':') && looks_like_input(search, line.items[i]))
            add_word(search, line.items[i]);
}

LinkInputs link_inputs_find(Arena *arena, const Model *model, DriverQuestion question)
{
    const char *words = text_replace(arena, strings_join(arena, question.command, "\n"), ",", "\n");
    Search search = {.arena = arena,
                     .model = model,
                     .question = question,
                     .named = text_concat(arena, words, "\n"),
                     .sysroot = "",
                     .has_default_folders = model->platform.format == FORMAT_MACHO};
    const char *trouble = NULL;
    Strings line = driver_link_line(arena, model, question, &trouble);
    if (!line.count) {
        note_unknown(&search, trouble);
    } else if (text_equal(model->platform.compiler, "clang-cl")) {
        search.has_default_folders = true;
        follow_msvc_line(&search, line);
    } else {
        follow_unix_line(&search, line);
    }
    return search.inputs;
}
