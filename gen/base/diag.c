#include "base/diag.h"

#include <errno.h>

#include "base/spelling.h"
#include "base/terminal.h"

static void add(Diags *diags, bool is_error, Place place, const char *format, va_list arguments)
{
    if (!diags)
        return;
    if (place.file)
        place.file = text_copy(diags->arena, place.file);
    const char *message = text_vformat(diags->arena, format, arguments);
    vec_push(diags->arena, &diags->list,
             (Diag){.is_error = is_error, .place = place, .message = message});
    diags->errors += is_error;
    diags->warnings += !is_error;
}

bool diag_error(Diags *diags, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(diags, true, place, format, arguments);
    va_end(arguments);
    return false;
}

void diag_warning(Diags *diags, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(diags, false, place, format, arguments);
    va_end(arguments);
}

bool diag_errno(Diags *diags, const char *path, const char *action)
{
    return diag_error(diags, IN_FILE(path), "cannot %s: %s", action, strerror(errno));
}

void diag_note(Diags *diags, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = text_vformat(diags->arena, format, arguments);
    va_end(arguments);
    vec_push(diags->arena, &vec_last(diags->list).notes, note);
}

void diag_help(Diags *diags, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_last(diags->list).help = text_vformat(diags->arena, format, arguments);
    va_end(arguments);
}

bool diag_suggest(Diags *diags, const char *typed, Strings valid)
{
    const char *nearest = spelling_nearest(typed, valid);
    if (nearest)
        diag_help(diags, "did you mean '%s'?", nearest);
    return nearest != NULL;
}

void diags_append(Diags *diags, const Diags *more)
{
    EACH_REF (diag, more->list) {
        if (diag->is_error)
            diag_error(diags, diag->place, "%s", diag->message);
        else
            diag_warning(diags, diag->place, "%s", diag->message);
        EACH (note, diag->notes)
            diag_note(diags, "%s", note);
        if (diag->help)
            diag_help(diags, "%s", diag->help);
    }
}

static void print(const Diag *diag, Palette palette, FILE *stream)
{
    fprintf(stream, "%s%s", palette.bold, diag->place.file ? diag->place.file : "cleave");
    if (diag->place.line)
        fprintf(stream, ":%u", diag->place.line);
    fprintf(stream, ": %s%s:%s %s\n", diag->is_error ? palette.error : palette.warning,
            diag->is_error ? "error" : "warning", palette.reset, diag->message);
    EACH (note, diag->notes)
        fprintf(stream, "  %s\n", note);
    if (diag->help)
        fprintf(stream, "  %shelp:%s %s\n", palette.note, palette.reset, diag->help);
}

void diags_flush(Diags *diags, FILE *stream)
{
    Palette palette = terminal_palette(stream);
    EACH_REF (diag, diags->list)
        print(diag, palette, stream);
    diags->list.count = 0;
}
