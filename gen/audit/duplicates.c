// The system's own libraries are left out: they overlap on purpose, and are not the user's to mend.
#include "audit/auditor.h"

#include "base/glob.h"

// Windows calls these in each DLL, and its compilers copy class data with no mark that it is a
// copy.
static bool is_per_dll(const char *name)
{
    return glob_match_any(STRINGS("#*", "Dll*", "_ZT*"), name) || text_starts(name, "??_");
}

// The language lets a program replace the global `operator new` and `operator delete`.
static bool is_replaceable(const char *name)
{
    return text_starts(name, "_Znw") || text_starts(name, "_Zna") || text_starts(name, "_Zdl") ||
           text_starts(name, "_Zda");
}

// Java looks these up in each library by itself.
static bool is_entry_point(const char *name)
{
    return text_starts(name, "JNI_On") || text_starts(name, "Agent_On");
}

static bool can_clash(const Binary *binary, const Symbol *symbol)
{
    return binary_is_own_export(symbol) && symbol->binding == BINDING_STRONG && !symbol->library &&
           !(symbol->flags & SYMBOL_OLD_VERSION) && !is_replaceable(symbol->name) &&
           !is_entry_point(symbol->name) &&
           !(binary->format == FORMAT_COFF && is_per_dll(symbol->name));
}

// Different versions keep two definitions apart.
static bool clashes_with(Arena *arena, Binary *other, const Symbol *symbol)
{
    for (const Export *at = binary_exports(arena, other, symbol->name); at; at = at->next) {
        const char *version = at->symbol->version;
        if (can_clash(other, at->symbol) &&
            (!version || !symbol->version || text_equal(version, symbol->version)))
            return true;
    }
    return false;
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
    finding->defined_in = text_format(auditor->arena, "%s and %s", first->path, second->path);
    finding_add_user(findings, finding, root->name, NULL);
    if (root->format == FORMAT_ELF)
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
        if (binary->is_system || binary_is_c_runtime(binary->path))
            continue;
        EACH_REF (symbol, binary->image->symbols) {
            if (!can_clash(binary, symbol))
                continue;
            void **slot = map_slot(&scratch, &first, symbol->name);
            if (!*slot)
                *slot = binary;
            else if (*slot != binary && clashes_with(auditor->arena, *slot, symbol))
                report(auditor, load, symbol, *slot, binary);
        }
    }
    arena_free(&scratch);
}
