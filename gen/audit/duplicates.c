// The system's own libraries are left out: they overlap on purpose, and are not the user's to mend.
#include "audit/auditor.h"

#include "check/shared_name.h"
#include "model/runtime_library.h"

static bool can_clash(const Binary *binary, const Symbol *symbol)
{
    return binary_is_own_export(symbol) && symbol->binding == BINDING_STRONG && !symbol->library &&
           !(symbol->flags & SYMBOL_OLD_VERSION) &&
           !shared_name_is_meant(format_rules(binary->format), symbol->name);
}

// Different versions keep two definitions apart.
static bool clashes_with(Arena *arena, Binary *other, const Symbol *symbol)
{
    for (const VersionedExport *at = binary_exports(arena, other, symbol->name); at;
         at = at->next) {
        const char *version = at->symbol->version;
        if (can_clash(other, at->symbol) &&
            (!version || !symbol->version || text_equal(version, symbol->version)))
            return true;
    }
    return false;
}

static bool has_trampolines_for(const Binary *binary, const Binary *part)
{
    return vec_any(binary->image->lazy_parts, name, finder_answers_to(part, name));
}

static void report(const Auditor *auditor, const Load *load, const Symbol *symbol,
                   const Binary *first, const Binary *second)
{
    Findings *findings = auditor->findings;
    if (findings_find(findings, CODE_DUPLICATE_SYMBOL, symbol->name, first->name))
        return; // another program loads the two in the other order
    Finding *finding = findings_add(findings, CODE_DUPLICATE_SYMBOL, symbol->name, second->name);
    if (finding->message)
        return;
    const Binary *root = load->order.items[0]->binary;
    finding->message = text_format(auditor->arena, "%s and %s both export %s", first->name,
                                   second->name, finding->name);
    finding->cause = first->name;
    finding->defined_in = text_format(auditor->arena, "%s and %s", first->path, second->path);
    finding_add_user(findings, finding, root->name, NULL);
    if (format_rules(root->format)->has_flat_namespace)
        finding_note(findings, finding, "when %s loads, every use gets the one in %s", root->name,
                     first->name);
    finding->help = "define it in one library, or hide or rename one of the two";
}

void audit_duplicates(const Auditor *auditor, const Load *load)
{
    Arena scratch = {0};
    Map first = {0};
    EACH (loaded, load->order) {
        Binary *binary = loaded->binary;
        if (binary->is_system || binary->image->parts.count ||
            runtime_library_kind(binary->path) == RUNTIME_IMPLICIT)
            continue;
        EACH_REF (symbol, binary->image->symbols) {
            if (!can_clash(binary, symbol))
                continue;
            void **slot = map_slot(&scratch, &first, symbol->name);
            if (!*slot)
                *slot = binary;
            else if (*slot != binary && !has_trampolines_for(*slot, binary) &&
                     !has_trampolines_for(binary, *slot) &&
                     clashes_with(auditor->arena, *slot, symbol))
                report(auditor, load, symbol, *slot, binary);
        }
    }
    arena_free(&scratch);
}
