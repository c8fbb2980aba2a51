#include "obj/demangle.h"

#include "base/buffer.h"
#include "base/process.h"
#include "obj/cxx_name.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): <cxxabi.h> is C++
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangle(Arena *arena, const char *name)
{
    const char *variable = text_after(name, "__emutls_v."); // how MinGW names a thread-local
    name = variable ? variable : name;
    int status;
    char *readable = text_starts(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    if (!readable)
        return name;
    const char *copy = text_copy(arena, readable);
    free(readable);
    return copy;
}

// Debian puts the version in the name of each LLVM tool.
static const char *find_undname(Arena *arena)
{
    enum { OLDEST_VERSION = 11, NEWEST_VERSION = 40 };
    const char *path = NULL;
    for (int version = NEWEST_VERSION; !path && version >= OLDEST_VERSION; version--)
        path = process_find(arena, text_format(arena, "llvm-undname-%d", version));
    return path ? path : process_find(arena, "llvm-undname");
}

static bool is_msvc_name(const char *name)
{
    return name[0] == '?' && !strpbrk(name, "\r\n");
}

// The reply to each name is the name, its readable form unless it has none, and an empty line.
static void take_replies(Arena *arena, const char *output, Strings names)
{
    Strings lines = text_split(arena, output, "\n");
    size_t at = 0;
    EACH_REF (name, names) {
        if (!is_msvc_name(*name) || at == lines.count || !text_equal(lines.items[at], *name))
            continue;
        if (++at < lines.count && lines.items[at][0] != '?')
            *name = lines.items[at++];
    }
}

Strings demangle_all(Arena *arena, Strings names)
{
    Strings readable = {0};
    Buffer batch = {.arena = arena};
    EACH (name, names) {
        vec_push(arena, &readable, demangle(arena, name));
        if (is_msvc_name(name))
            buffer_printf(&batch, "%s\n", name);
    }
    const char *tool = batch.size ? find_undname(arena) : NULL;
    if (!tool)
        return readable;
    Process process = {
        .command = STRINGS(tool, "--no-access-specifier", "--no-calling-convention",
                           "--no-member-type", "--no-return-type", "--no-variable-type"),
        .input = buffer_text(&batch),
        .output = STREAM_CAPTURE,
        .errors = STREAM_DISCARD,
    };
    ProcessResult result;
    if (process_run(arena, &process, &result, NULL))
        take_replies(arena, result.output, readable);
    return readable;
}

void demangle_ahead(Arena *arena, Map *known, Strings names)
{
    Strings wanted = {0};
    EACH (name, names)
        if (is_msvc_name(name) && map_add(arena, known, name))
            vec_push(arena, &wanted, name);
    Strings readable = demangle_all(arena, wanted);
    for (size_t i = 0; i < wanted.count; i++)
        map_put(arena, known, wanted.items[i], (void *)readable.items[i]);
}

const char *demangle_known(Arena *arena, const Map *known, const char *name)
{
    if (!is_msvc_name(name))
        return demangle(arena, name);
    const char *readable = map_get(known, name);
    return readable ? readable : demangle_all(arena, STRINGS(name)).items[0];
}

// `C2` and `D0` may also be part of an identifier. They mark a variant only if changing the digit
// leaves the readable name the same.
const char *demangle_fold_variant(Arena *arena, const char *name)
{
    if (!text_starts(name, "_Z"))
        return name;
    for (const char *mark = name; (mark = strpbrk(mark + 1, "CD"));) {
        bool inherits = text_starts(mark, "CI");
        const char *digit = mark + (inherits ? 2 : 1);
        if (!*digit || !strchr("02345", *digit) || (!inherits && !strchr("EIB", digit[1])))
            continue;
        char *folded = text_copy(arena, name);
        folded[digit - name] = '1';
        if (text_equal(demangle(arena, folded), demangle(arena, name)))
            return folded;
    }
    return name;
}
