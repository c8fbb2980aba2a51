// Names that the ELF loader resolves otherwise than one link would: it takes the first export that
// it finds, weak or not, and leaves a weak import null rather than fail.
#include "audit/auditor.h"
#include "check/load_time.h"
#include "model/runtime_library.h"

static bool is_users(const Binary *binary)
{
    return !binary->is_system && !binary->image->parts.count &&
           runtime_library_kind(binary->path) == RUNTIME_NONE;
}

// A linked file does not say why a name is weak, and a C++ one may only be inline.
static bool may_be_hook(const Symbol *symbol)
{
    return symbol->binding == BINDING_WEAK && *symbol->name != '_' && !symbol->version &&
           !(symbol->flags & SYMBOL_SYNTHETIC);
}

static Finding *report(const Auditor *auditor, Code code, const Symbol *symbol, const Binary *owner,
                       const Binary *user)
{
    Finding *finding = findings_add(auditor->findings, code, symbol->name, owner->name);
    finding_add_user(auditor->findings, finding, user->name, NULL);
    finding->cause = user->name;
    return finding;
}

// `first` is the first to export the name, and `later` is searched after it.
static void compare_exports(const Auditor *auditor, const Binary *first, const Symbol *earlier,
                            const Binary *later, const Symbol *symbol)
{
    Arena *arena = auditor->arena;
    if ((earlier->flags & symbol->flags & SYMBOL_KERNEL) && symbol->binding == BINDING_WEAK &&
        !(symbol->flags & SYMBOL_PROTECTED) && !later->image->behaviour.is_symbolic &&
        !findings_find(auditor->findings, CODE_DUPLICATE_KERNEL, symbol->name, first->name)) {
        load_time_describe_kernel(
            arena, report(auditor, CODE_DUPLICATE_KERNEL, symbol, later, first), first->name, true);
    } else if (may_be_hook(earlier) && symbol->binding == BINDING_STRONG && !symbol->version &&
               !first->image->is_automatic) {
        Finding *finding = report(auditor, CODE_LOST_OVERRIDE, symbol, later, first);
        finding->message =
            text_format(arena, "%s defines %s, but the loader finds the weak default in %s first",
                        later->name, finding->name, first->name);
        finding->help = text_format(arena, "load %s before %s, or remove the default", later->name,
                                    first->name);
    }
}

static void audit_exports(const Auditor *auditor, const Load *load)
{
    typedef struct {
        const Binary *binary;
        const Symbol *symbol;
    } First;
    Arena scratch = {0};
    Map firsts = {0};
    EACH (loaded, load->order) {
        if (!is_users(loaded->binary))
            continue;
        EACH_REF (symbol, loaded->binary->image->symbols) {
            if (!binary_is_own_export(symbol) ||
                (*symbol->name == '_' && !(symbol->flags & SYMBOL_KERNEL)))
                continue;
            First *first = MAP_VALUE(&scratch, &firsts, symbol->name, First);
            if (!first->binary)
                *first = (First){loaded->binary, symbol};
            else if (first->binary != loaded->binary)
                compare_exports(auditor, first->binary, first->symbol, loaded->binary, symbol);
        }
    }
    arena_free(&scratch);
}

static void audit_weak_imports(const Auditor *auditor, Load *load, const Loaded *user)
{
    EACH_REF (symbol, user->binary->image->symbols) {
        if (!may_be_hook(symbol) || (symbol->flags & SYMBOL_DEFINED))
            continue;
        Resolution lookup = load_look_up(load, user, symbol);
        EACH (other, load->order) {
            Binary *owner = other->binary;
            if (lookup.provider || lookup.is_unknown || !is_users(owner) ||
                !binary_hides(auditor->arena, owner, symbol->name))
                continue;
            Finding *finding = report(auditor, CODE_LOST_OVERRIDE, symbol, owner, user->binary);
            finding->message = text_format(
                auditor->arena, "%s refers weakly to %s, and will not find the one in %s",
                user->binary->name, finding->name, owner->name);
            finding->help = text_format(auditor->arena, "export it from %s", owner->name);
        }
    }
}

void audit_overrides(const Auditor *auditor, Load *load)
{
    if (!format_rules(load->order.items[0]->binary->format)->has_flat_namespace)
        return;
    audit_exports(auditor, load);
    EACH (loaded, load->order)
        if (is_users(loaded->binary))
            audit_weak_imports(auditor, load, loaded);
}
