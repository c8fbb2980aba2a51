#include "manifest/declaration.h"

#include "base/file.h"
#include "manifest/lua/token.h"

// Each search reads the manifest again, which a flood of mistakes would make slow.
enum { MOST_SEARCHES = 200 };

ManifestCall declaration_of_target(const Target *target)
{
    const char *call = target->kind == KIND_MODULE       ? "module"
                       : target->kind == KIND_EXECUTABLE ? "executable"
                                                         : "library";
    return (ManifestCall){call, target->name, target->place};
}

ManifestCall declaration_of_part(const Part *part)
{
    if (part->name == part->target->name)
        return declaration_of_target(part->target);
    return (ManifestCall){"part", part->name, part->place};
}

static bool token_is(const char *at, const char *end, const char *word)
{
    if (end - at >= 2 && (*at == '"' || *at == '\''))
        at++, end--;
    return (size_t)(end - at) == strlen(word) && text_starts(at, word);
}

// Looks inside the first braces from line `start` on, preferring their own level to a nested one:
// a library's `deps` to those of its parts.
static unsigned find_line(const char *text, unsigned start, const char *word)
{
    unsigned line = 1, depth = 0, found = start, found_depth = ~0U;
    for (const char *newline; line < start && (newline = strchr(text, '\n')); line++)
        text = newline + 1;
    for (const char *end; *text; text = end) {
        end = text + lua_token_length(text);
        line += (unsigned)text_count_newlines(text, (size_t)(end - text));
        depth += *text == '{';
        if (*text == '}' && depth && --depth == 0)
            break;
        if (depth && depth < found_depth && token_is(text, end, word))
            found = line, found_depth = depth;
    }
    return found;
}

static void report(Diags *diags, bool is_error, ManifestCall declaration, const char *word,
                   const char *message)
{
    Place place = declaration.place;
    if (word && place.line && diags->list.count < MOST_SEARCHES) {
        Arena scratch = {0};
        const char *text = file_read(&scratch, place.file, NULL, NULL);
        if (text)
            place.line = find_line(text, place.line, word);
        arena_free(&scratch);
    }
    if (is_error)
        diag_error(diags, place, "%s", message);
    else
        diag_warning(diags, place, "%s", message);
    if (declaration.name)
        diag_note(diags, "in %s \"%s\", declared at %s:%u", declaration.call, declaration.name,
                  place.file, declaration.place.line);
    else if (place.line != declaration.place.line)
        diag_note(diags, "in the call to %s at %s:%u", declaration.call, place.file,
                  declaration.place.line);
}

bool declaration_error(Diags *diags, ManifestCall declaration, const char *word, const char *format,
                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diags, true, declaration, word, text_vformat(diags->arena, format, arguments));
    va_end(arguments);
    return false;
}

void declaration_warning(Diags *diags, ManifestCall declaration, const char *word,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diags, false, declaration, word, text_vformat(diags->arena, format, arguments));
    va_end(arguments);
}
