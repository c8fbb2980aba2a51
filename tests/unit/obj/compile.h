// Making objects with the real compilers, and asking about their symbols.
#pragma once

#include "../unit.h"
#include "base/process.h"
#include "obj/object.h"

#define MINGW "x86_64-w64-mingw32-"
#define MSVC "clang++ -target x86_64-windows-msvc"
#define APPLE "clang++ -target arm64-apple-macos11 -Wno-stdlibcxx-not-found"
#define APPLE_X86 "clang++ -target x86_64-apple-macos11 -Wno-stdlibcxx-not-found"

// Skips the test if the program is not installed.
static inline int status_of(Arena *arena, const char *command)
{
    Process process = {text_split(arena, command, " "), .output = STREAM_JOIN,
                       .errors = STREAM_CAPTURE};
    ProcessResult result;
    if (!process_run(arena, &process, &result, NULL)) {
        print_message("needs %s\n", process.command.items[0]);
        skip();
    }
    return result.status;
}

static inline void must_run(Arena *arena, const char *command)
{
    if (status_of(arena, command))
        fail_msg("failed: %s", command);
}

static inline Objects read_all(Arena *arena, const char *path)
{
    Objects objects = {0};
    Diags diags = {.arena = arena};
    if (!object_read(arena, path, &objects, &diags))
        fail_msg("%s", printed(&diags));
    return objects;
}

// Leaves the object in a.o.
static inline Object *compile(Arena *arena, const char *compiler, const char *source)
{
    put_file("a.cpp", source, strlen(source));
    must_run(arena, text_concat(arena, compiler, " -c a.cpp -o a.o"));
    return read_all(arena, "a.o").items;
}

// NULL if there is none. `device` is SYMBOL_DEVICE or 0.
static inline const Symbol *find_symbol(const Object *object, const char *name, unsigned device)
{
    EACH_REF (symbol, object->symbols)
        if (text_equal(symbol->name, name) && (symbol->flags & SYMBOL_DEVICE) == device)
            return symbol;
    return NULL;
}

// The symbol in words, such as "weak data defined writable"; or "absent".
static inline const char *facts_of(Arena *arena, const Object *object, const char *name)
{
    static const char *const bindings[] = {"strong", "weak", "common", "local"};
    static const char *const kinds[] = {"", " function", " data", " thread"};
    static const char *const flags[] = {"defined",   "exported", "writable", "dllimport",
                                        "used",      "",         "internal", "",
                                        "synthetic", "kernel",   "old",      "copied"};
    const Symbol *symbol = find_symbol(object, name, 0);
    if (!symbol)
        return "absent";
    Buffer words = {.arena = arena};
    buffer_printf(&words, "%s%s", bindings[symbol->binding],
                  symbol->flags & SYMBOL_DEFINED ? kinds[symbol->kind] : "");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (symbol->flags >> i & 1 && *flags[i])
            buffer_printf(&words, " %s", flags[i]);
    return buffer_text(&words);
}

#define assert_facts(object, name, expected) \
    assert_string_equal(facts_of(arena, object, name), expected)
