// Findings with one cause are printed as one entry: the first in full, and the others by name.
#include "check/finding.h"

enum {
    MOST_NAMED = 7,
    MOST_REASONS = 10,
    FEWEST_ALIKE = 5, // this many that differ only in their symbol are taken to have one cause
};

typedef VEC(const Finding *) FindingGroup;

static void print_users(Buffer *out, const Finding *finding)
{
    if (!finding->used_by.count)
        return;
    User first = finding->used_by.items[0];
    buffer_printf(out, "  used by     %s", *first.source ? first.source : first.image);
    if (finding->used_by.count > 1)
        buffer_printf(out, " (and %zu more)", finding->used_by.count - 1);
    buffer_add_char(out, '\n');
}

static void print_place(Buffer *out, Place place)
{
    buffer_add(out, place.file);
    if (place.line)
        buffer_printf(out, ":%u", place.line);
}

static void print_others(Buffer *out, FindingGroup group)
{
    if (group.count > 1)
        buffer_printf(out, "  the same for %zu more, %zu in all:\n", group.count - 1, group.count);
    for (size_t i = 1; i < group.count && i <= MOST_NAMED; i++) {
        const Finding *other = group.items[i];
        buffer_printf(out, "    %s", *other->name ? other->name : other->image);
        if (other->location.file) {
            buffer_add(out, ", at ");
            print_place(out, other->location);
        }
        buffer_add_char(out, '\n');
    }
    if (group.count > MOST_NAMED + 1)
        buffer_add(out, "    ... `--format json` lists them all\n");
}

static void print_entry(Buffer *out, FindingGroup group, const char *help, Palette palette)
{
    const Finding *finding = group.items[0];
    const char *colours[] = {
        [LEVEL_ERROR] = palette.error,
        [LEVEL_WARNING] = palette.warning,
        [LEVEL_NOTE] = palette.note,
    };
    buffer_printf(out, "%s%s[%s]%s: %s%s%s\n", colours[finding->level], level_name(finding->level),
                  code_table[finding->code].name, palette.reset, palette.bold, finding->message,
                  palette.reset);
    print_users(out, finding);
    if (finding->defined_in)
        buffer_printf(out, "  defined in  %s\n", finding->defined_in);
    if (finding->location.file) {
        buffer_add(out, "  declared at ");
        print_place(out, finding->location);
        buffer_add_char(out, '\n');
    }
    EACH (note, finding->notes)
        buffer_printf(out, "  note: %s\n", note);
    print_others(out, group);
    if (help)
        buffer_printf(out, "  %shelp%s: %s\n", palette.note, palette.reset, help);
    buffer_add_char(out, '\n');
}

// What a finding says apart from its symbol.
static const char *claim_of(Arena *arena, const Finding *finding)
{
    // The name may also be part of another word, so only the first whole one goes.
    const char *text = finding->message, *at = text;
    size_t length = strlen(finding->name);
    while (length && (at = strstr(at, finding->name)) &&
           ((at > text && at[-1] != ' ') || text_is_word_character(at[length])))
        at++;
    return at ? text_format(arena, "%.*s%s", (int)(at - text), text, at + length) : text;
}

static FindingGroup *join_group(const Findings *findings, Map *groups, const Finding *finding,
                                const char *reason)
{
    Arena *arena = findings->arena;
    const char *key = text_format(arena, "%d %d %s\n%s", (int)finding->code, (int)finding->level,
                                  finding->image, reason);
    FindingGroup *group = MAP_VALUE(arena, groups, key, FindingGroup);
    vec_push(arena, group, finding);
    return group;
}

// Checks with one reason share a line, and the reasons of one check share a heading.
static void print_skips(Buffer *out, const Findings *findings, Palette palette)
{
    Arena *arena = findings->arena;
    Strings reasons = {0}, headings = {0};
    Map checks = {0}, by_heading = {0};
    EACH (skip, findings->skipped) {
        Strings *own = MAP_VALUE(arena, &checks, skip.reason, Strings);
        if (!own->count)
            vec_push(arena, &reasons, skip.reason);
        vec_push(arena, own, skip.check);
    }
    EACH (reason, reasons) {
        const char *heading = strings_list(arena, *(Strings *)map_get(&checks, reason), MOST_NAMED);
        Strings *own = MAP_VALUE(arena, &by_heading, heading, Strings);
        strings_add(arena, &headings, heading);
        vec_push(arena, own, reason);
    }
    EACH (heading, headings) {
        Strings own = *(Strings *)map_get(&by_heading, heading);
        buffer_printf(out, "%sskipped%s %s:", palette.warning, palette.reset, heading);
        for (size_t i = 0; i < own.count && i < MOST_REASONS; i++)
            buffer_printf(out, "%s%s", own.count > 1 ? "\n  " : " ", own.items[i]);
        if (own.count > MOST_REASONS)
            buffer_printf(out, "\n  ... and %zu more; `--format json` lists them all",
                          own.count - MOST_REASONS);
        buffer_add_char(out, '\n');
    }
}

void findings_print_text(Buffer *out, const Findings *findings, Palette palette)
{
    Arena *arena = findings->arena;
    size_t count = findings->list.count;
    Map by_claim = {0}, by_cause = {0};
    FindingGroup **groups = NEW_ARRAY(arena, FindingGroup *, count);
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = findings->list.items[i];
        const char *help = finding_help(findings, finding);
        groups[i] = join_group(findings, &by_claim, finding,
                               text_concat(arena, claim_of(arena, finding), help ? help : ""));
    }
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = findings->list.items[i];
        if (groups[i]->count < FEWEST_ALIKE)
            groups[i] =
                finding->cause ? join_group(findings, &by_cause, finding, finding->cause) : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = findings->list.items[i];
        if (!groups[i] || groups[i]->items[0] == finding)
            print_entry(out, groups[i] ? *groups[i] : (FindingGroup){&finding, 1, 0},
                        finding_help(findings, finding), palette);
    }
    print_skips(out, findings, palette);
}
