#include "install/pkg_config.h"

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/glob.h"
#include "base/path.h"

// A field is read as shell words, once `#` has ended the line and `${` has begun a variable.
static void add_word(Buffer *out, const char *flag, const char *word)
{
    word = text_escape(out->arena, word, " \t\\'\"#{");
    buffer_printf(out, " %s%s", flag, text_replace(out->arena, word, PREFIX_MARK, "${prefix}"));
}

static void add_words(Buffer *out, const char *flag, Strings words)
{
    EACH (word, words)
        add_word(out, flag, word);
}

// There is one Cflags for every language, so it has the flags of the library's own. A library with
// no sources gives whichever it has.
static Language cflags_language(const Interface *interface)
{
    bool only_cxx = !interface->file && !interface->language_flags[LANGUAGE_C].count;
    return only_cxx ? LANGUAGE_CXX : interface->language;
}

static const char *cflags(Arena *arena, const Interface *interface)
{
    Buffer out = {.arena = arena};
    add_words(&out, "-I", interface->include_dirs);
    add_words(&out, "-D", interface->defines);
    add_words(&out, "", interface->flags);
    add_words(&out, "", interface->language_flags[cflags_language(interface)]);
    return buffer_text(&out);
}

// The -l flag for a file in a folder that the linker searches.
static const char *library_flag(Arena *arena, const char *file)
{
    static const struct {
        const char *prefix, *suffix;
    } FORMS[] = {{"lib", ".so"}, {"lib", ".dylib"}, {"lib", ".dll.a"}, {"lib", ".a"}, {"", ".lib"}};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        const char *name = text_after(path_base(file), FORMS[i].prefix);
        if (name && text_ends(name, FORMS[i].suffix))
            return text_format(arena, "-l%.*s", (int)(strlen(name) - strlen(FORMS[i].suffix)),
                               name);
    }
    return text_concat(arena, "-l:", path_base(file));
}

// pkg-config and its users drop a word that they have seen before, such as the second
// `-Wl,--pop-state`. So flags that bracket a library become one word with it. A comma in the prefix
// would split that word, so then the library goes `by_name`. Its folder does not go by plain -L,
// which CMake's imported targets leave out.
static void add_bracketed(Buffer *out, Strings words, const char *by_name)
{
    Buffer joined = {.arena = out->arena};
    buffer_add(&joined, "-Wl");
    EACH (word, words) {
        if (by_name && text_starts(word, PREFIX_MARK)) {
            add_word(out, "--for-linker=-L", path_folder(out->arena, word));
            word = text_replace(out->arena, by_name, "{}", path_base(word));
        }
        if (!text_equal(word, "-Xlinker"))
            buffer_printf(&joined, ",%s", text_starts(word, "-Wl,") ? word + strlen("-Wl,") : word);
    }
    add_word(out, "", buffer_text(&joined));
}

static const char *libs(const Contents *contents, const Spec *spec, const Interface *interface)
{
    Arena *arena = contents->arena;
    const char *by_name = strchr(contents->prefix, ',') || strchr(contents->libdir, ',')
                              ? toolchain_word(&spec->toolchain, "link.library_file")
                              : NULL;
    Buffer out = {.arena = arena};
    if (interface->link_file)
        add_word(&out, "-L", path_folder(arena, interface->link_file));
    EACH (words, interface->own_links) {
        const char *link = words.items[0];
        if (words.count > 1)
            add_bracketed(&out, words, by_name);
        else if (interface->link_name && text_equal(link, interface->link_file))
            add_word(&out, "-l", interface->link_name);
        else
            add_word(&out, "", text_starts(link, PREFIX_MARK) ? library_flag(arena, link) : link);
    }
    add_words(&out, "", interface->link_flags);
    add_words(&out, "", interface->outside_links);
    return buffer_text(&out);
}

// Those of a library that is only static hold without --static too.
static const char *requirements(Arena *arena, const Spec *spec, const Interface *interface,
                                bool only_private)
{
    Strings names = {0};
    EACH (requirement, interface->libraries)
        if (requirement.link_only || !only_private)
            vec_push(arena, &names, interface_pkg_config(arena, spec, requirement.library));
    EACH (requirement, interface->packages)
        if (requirement.link_only || !only_private)
            vec_push(arena, &names, interface_package_text(arena, requirement.package));
    return text_concat(arena, names.count ? " " : "", strings_join(arena, names, ", "));
}

// What --static adds, for a library of both kinds.
static const char *private_fields(Arena *arena, const Spec *spec, const Interface *interface)
{
    const Interface *archive = interface->archive;
    if (!archive)
        return "";
    Buffer out = {.arena = arena};
    buffer_printf(&out,
                  "Requires.private:%s\nLibs.private:", requirements(arena, spec, archive, true));
    add_words(&out, "", archive->link_flags);
    add_words(&out, "", archive->outside_links);
    if (archive->defines.count > interface->defines.count)
        buffer_printf(&out, "\nCflags.private: -D%s", vec_last(archive->defines));
    buffer_add_char(&out, '\n');
    return buffer_text(&out);
}

// From the file's own folder, so that the tree may be moved. But pkg-config drops -I and -L for
// the system's folders only if they are spelt plainly, and one that stays hides the user's own.
static const char *prefix(const Contents *contents, const char *folder)
{
    Arena *arena = contents->arena;
    if (glob_match_any(contents->system_folders,
                       path_join(arena, contents->prefix, contents->libdir)))
        return text_equal(contents->prefix, "/") ? "" : contents->prefix;
    return text_concat(arena, "${pcfiledir}/",
                       path_relative(arena, path_join(arena, "/", folder), "/"));
}

// Packagers move a folder by setting its variable.
static const char *with_variables(Arena *arena, const Spec *spec, const char *field)
{
    const char *folders[][2] = {{spec->folders.include, "${includedir}"},
                                {spec->folders.lib, "${libdir}"}};
    Strings endings = STRINGS(" ", "/");
    field = text_concat(arena, field, " ");
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        EACH (ending, endings)
            field = text_replace(arena, field,
                                 text_format(arena, "${prefix}/%s%s", folders[i][0], ending),
                                 text_concat(arena, folders[i][1], ending));
    return text_slice(arena, field, strlen(field) - 1);
}

static const char *description(Arena *arena, const Spec *spec, const Interface *interface)
{
    if (interface->description)
        return text_replace(arena, interface->description, "#", "\\#");
    return text_format(arena, "The %s library of %s", interface->pkg_config,
                       interface_name(arena, spec->model->name));
}

void pkg_config_add(Contents *contents, const Spec *spec, const Interface *interface)
{
    Arena *arena = contents->arena;
    const char *name = interface->pkg_config,
               *version = spec_target(spec, interface->library)->release;
    const char *folder = path_join(arena, spec->folders.lib, "pkgconfig");
    const char *path = text_format(arena, "%s/%s.pc", folder, name);
    const Entry *rival = map_get(&contents->by_path, path);
    if (rival && rival->place.file)
        return; // the manifest installs one of its own
    const char *text = embedded_fill(
        arena, "templates/install/library.pc.in",
        STRINGS("NAME", name, "DESCRIPTION", description(arena, spec, interface), "VERSION",
                version ? version : "0", "PREFIX", prefix(contents, folder), "LIBDIR",
                spec->folders.lib, "INCLUDEDIR", spec->folders.include, "REQUIRES",
                requirements(arena, spec, interface, false), "CFLAGS",
                with_variables(arena, spec, cflags(arena, interface)), "LIBS",
                with_variables(arena, spec, libs(contents, spec, interface))));
    contents_add(contents,
                 (Entry){.path = path,
                         .owner = interface->library,
                         .text = text_concat(arena, text, private_fields(arena, spec, interface))});
}
