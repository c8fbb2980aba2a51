#include "check/baseline.h"

#include "base/file.h"
#include "base/output.h"

#define SIGNATURE "cleave findings "
#define VERSION "1"

static void add_field(Buffer *line, const char *text, const char *special)
{
    buffer_add(line, text[strspn(text, " ")] ? " " : " -");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || strchr(special, *at))
            buffer_printf(line, "\\x%02X", *at);
        else
            buffer_add_char(line, (char)*at);
    }
}

const char *baseline_entry(Arena *arena, const Finding *finding)
{
    Buffer line = {.arena = arena};
    buffer_add(&line, code_table[finding->code].name);
    // An unresolved symbol's image is only its first user, which may change, so it is left out.
    add_field(&line, finding->code == CODE_UNRESOLVED_SYMBOL ? "" : finding->image, "\\ ");
    add_field(&line, finding->name, "\\");
    return buffer_text(&line);
}

static bool check_signature(const char *line, Place place, Diags *diags)
{
    const char *version = text_after(line, SIGNATURE);
    if (!version)
        return diag_error(diags, place,
                          "not a findings baseline: it should begin `" SIGNATURE VERSION "`");
    if (!text_equal(version, VERSION))
        return diag_error(diags, place, "this baseline has format %s; cleave reads format " VERSION,
                          version);
    return true;
}

static bool check_entry(Strings words, Place place, Diags *diags)
{
    if (code_find(words.items[0]) == CODE_COUNT)
        return diag_error(diags, place, "'%s' is not the code of a finding", words.items[0]);
    if (words.count < 3)
        return diag_error(diags, place, "expected a code, an image and a name");
    return true;
}

// A line's words. People edit and merge the file, so spacing and line ends mean nothing.
static Strings words_of(Arena *arena, const char *line)
{
    return text_split(arena, text_replace(arena, line, NO_BREAK_SPACE, " "), " \t");
}

bool baseline_parse(Arena *arena, const char *path, const char *text, Strings *entries,
                    Diags *diags)
{
    bool begun = false;
    Strings lines = text_lines(arena, text);
    for (Place place = {path, 1}; place.line <= lines.count; place.line++) {
        Strings words = words_of(arena, lines.items[place.line - 1]);
        if (!words.count || words.items[0][0] == '#')
            continue;
        const char *line = strings_join(arena, words, " ");
        if (!(begun ? check_entry(words, place, diags) : check_signature(line, place, diags)))
            return false;
        if (begun)
            vec_push(arena, entries, line);
        begun = true;
    }
    return begun || !*text || check_signature("", IN_FILE(path), diags);
}

static bool read_entries(Arena *arena, const char *path, Strings *entries, Diags *diags)
{
    size_t size = 0;
    const char *text = file_read_text(arena, path, &size, diags);
    if (text && strlen(text) != size)
        return diag_error(diags, IN_FILE(path), "not a findings baseline: it is not text");
    return text && baseline_parse(arena, path, text, entries, diags);
}

bool baseline_apply(const char *path, Findings *findings, Diags *diags)
{
    Arena *arena = findings->arena;
    Strings entries = {0};
    if (!read_entries(arena, path, &entries, diags)) {
        if (!file_exists(path))
            diag_help(diags, "create it with --update-baseline");
        return false;
    }
    Map accepted = {0};
    EACH (entry, entries)
        map_add(arena, &accepted, entry);
    size_t before = findings->list.count;
    vec_filter(&findings->list, finding,
               !map_get(&accepted,
                        strings_join(arena, words_of(arena, baseline_entry(arena, finding)), " ")));
    findings->baselined += before - findings->list.count;
    return true;
}

// A finding that was not seen may lie in what was skipped.
static void keep_unseen(Arena *arena, const char *path, Strings old, Strings *lines, Diags *diags)
{
    size_t seen = lines->count;
    vec_append(arena, lines, old);
    strings_sort_unique(lines);
    size_t unseen = lines->count - seen;
    if (!unseen)
        return;
    diag_warning(diags, IN_FILE(path),
                 "kept %zu finding%s that this run did not see, as some checks were skipped",
                 unseen, text_plural(unseen));
    diag_help(diags, "to start afresh, delete the file first");
}

bool baseline_update(const char *path, const Findings *findings, Diags *diags)
{
    Arena *arena = findings->arena;
    Strings old = {0};
    if (file_exists(path) && !read_entries(arena, path, &old, diags)) {
        diag_help(diags, "to replace this file, delete it first");
        return false;
    }
    Strings lines = {0};
    EACH (finding, findings->list)
        vec_push(arena, &lines, baseline_entry(arena, finding));
    strings_sort_unique(&lines);
    if (findings->skipped.count)
        keep_unseen(arena, path, old, &lines, diags);
    Buffer out = {.arena = arena};
    buffer_add(&out, SIGNATURE VERSION "\n");
    EACH (line, lines)
        buffer_printf(&out, "%s\n", line);
    return output_replace_precious(path, out.data, out.size, diags);
}
