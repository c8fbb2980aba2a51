// The faults of check/load_time.h, in linked files.
#include "check/load_time.h"

#include "audit/auditor.h"
#include "model/runtime_library.h"

static void audit_stack(const Auditor *auditor, const Binary *root)
{
    const Behaviour *behaviour = &root->image->behaviour;
    if (!behaviour->executable_stack && !behaviour->lacks_stack_note)
        return;
    Finding *finding = findings_add(auditor->findings, CODE_EXECUTABLE_STACK, "", root->name);
    finding->message = text_format(auditor->arena, "%s asks for an executable stack", root->name);
    finding->help =
        "give each assembly file a `.note.GNU-stack` section, or link with `-Wl,-z,noexecstack`";
}

// A shared object with no soname is not for linking, so it is a module. The system's libraries may
// be loaded already.
static void audit_static_tls(const Auditor *auditor, const Load *load, const Binary *root)
{
    if (root->image->kind != OBJECT_SHARED || root->image->soname)
        return;
    uint64_t bytes = 0;
    Strings holders = {0};
    EACH (loaded, load->order) {
        const Behaviour *behaviour = &loaded->binary->image->behaviour;
        if (behaviour->has_static_tls && behaviour->thread_data &&
            runtime_library_kind(loaded->binary->path) == RUNTIME_NONE) {
            bytes += behaviour->thread_data;
            vec_push(auditor->arena, &holders, loaded->binary->name);
        }
    }
    if (bytes > SPARE_STATIC_TLS)
        load_time_report_static_tls(auditor->findings, root->name, bytes, holders);
}

static void audit_shadows(const Auditor *auditor, const Load *load, const Binary *root)
{
    Strings allocators = ALLOCATOR_MARKS, wrappers = WRAPPER_MARKS;
    if (root->image->kind != OBJECT_SHARED || !format_rules(root->format)->has_flat_namespace ||
        runtime_library_kind(root->path) != RUNTIME_NONE || load_is_umbrella(root) ||
        vec_any(
            root->image->symbols, symbol,
            strings_contain(symbol.flags & SYMBOL_DEFINED ? allocators : wrappers, symbol.name)))
        return;
    EACH_REF (symbol, root->image->symbols) {
        if (!binary_is_own_export(symbol) || !load_time_may_shadow(symbol))
            continue;
        EACH (loaded, load->order)
            if (loaded->binary != root &&
                runtime_library_kind(loaded->binary->path) >= RUNTIME_STANDARD &&
                binary_exports(auditor->arena, loaded->binary, symbol->name))
                load_time_describe_shadow(auditor->arena,
                                          findings_add(auditor->findings,
                                                       CODE_SHADOWS_SYSTEM_SYMBOL, symbol->name,
                                                       root->name),
                                          loaded->binary->name);
    }
}

static void audit_copies(const Auditor *auditor, Load *load, const Binary *root)
{
    EACH_REF (symbol, root->image->symbols) {
        const Loaded *provider = symbol->flags & SYMBOL_COPIED
                                     ? load_look_up(load, load->order.items[0], symbol).provider
                                     : NULL;
        if (!provider || !provider->binary->image->behaviour.is_symbolic)
            continue;
        const VersionedExport *original =
            binary_exports(auditor->arena, provider->binary, symbol->name);
        if (!original || !(original->symbol->flags & SYMBOL_WRITABLE))
            continue;
        Finding *finding = findings_add(auditor->findings, CODE_DUPLICATE_STATE, symbol->name,
                                        provider->binary->name);
        finding_add_user(auditor->findings, finding, root->name, NULL);
        load_time_describe_copy(auditor->arena, finding, root->name);
    }
}

void audit_load_time(const Auditor *auditor, Load *load)
{
    const Binary *root = load->order.items[0]->binary;
    audit_stack(auditor, root);
    audit_static_tls(auditor, load, root);
    audit_shadows(auditor, load, root);
    audit_copies(auditor, load, root);
}
