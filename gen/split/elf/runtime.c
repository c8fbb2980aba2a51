// The loader would run each part's initialisers by themselves, in an order that depends on which
// part was asked for first. So it is given none of them. The last eager part, the hub, has a table
// of all the lists in the merged order, and runs them once every part has reported to it.
#include "split/elf/library.h"

#include "base/embedded.h"
#include "obj/synthetic.h"
#include "split/elf/flags.h"
#include "split/elf/umbrella.h"

typedef struct {
    uint32_t priority, order, count;
    const char *name;
    bool is_function; // and not a list of them
} Hook;

typedef VEC(Hook) Hooks;

static int compare_hooks(const void *first, const void *second)
{
    const Hook *a = first, *b = second;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

const char *runtime_loader_hook(const Job *job, const char *flag)
{
    const char *name = flag_rules_value(job->arena, job->link, flag);
    return name ? name : text_concat(job->arena, "_", flag);
}

static const char *take_loader_hook(ElfLibrary *library, const char *flag)
{
    const Job *job = library->job;
    const char *name = runtime_loader_hook(job, flag);
    ElfEntity *entity = library_entity(library, name);
    if (entity || !text_equal(name, text_concat(job->arena, "_", flag)))
        for (size_t part = 0; part < job->parts.count; part++)
            vec_push(job->arena, &library->parts[part].flags,
                     text_format(job->arena, "--%s=" NO_FUNCTION, flag));
    return entity ? crossings_alias(library, entity) : NULL;
}

void runtime_take_loader_hooks(ElfLibrary *library)
{
    library->init = take_loader_hook(library, "init");
    library->fini = take_loader_hook(library, "fini");
}

// A sanitizer's constructor registers its own file's tables, so it must stay with its part.
static bool is_per_image(const Outline *outline, const HookArray *array)
{
    uint32_t group = outline->group_of[array->section];
    return group != NONE && synthetic_is_per_image(outline->groups.items[group].signature);
}

static Hooks take_hooks(ElfLibrary *library, bool finalizers)
{
    Arena *arena = library->job->arena;
    Hooks hooks = {0};
    const char *end = finalizers ? library->fini : library->init;
    if (end)
        vec_push(arena, &hooks, (Hook){.count = 1, end, .is_function = true});
    EACH_REF (member, library->members) {
        EACH_REF (array, member->outline.hooks) {
            if (array->finalizes != finalizers ||
                job_is_lazy(library->job, library_part_of(library, member)) ||
                member_drops(member, array->section) || is_per_image(&member->outline, array))
                continue;
            const char *name =
                text_format(arena, "hooks_%td_%td%s", member - library->members.items,
                            array - member->outline.hooks.items, library->suffix);
            vec_push(arena, &hooks,
                     (Hook){array->priority, (uint32_t)hooks.count, array->count, .name = name});
            vec_push(arena, &member->changes,
                     (Change){CHANGE_EXPORT_HOOKS, array->section, .name = name});
            vec_push(arena, &library->parts[library_part_of(library, member)].stub.symbols,
                     placeholder_like(NULL, name));
        }
    }
    vec_sort(&hooks, compare_hooks);
    return hooks;
}

static const char *declare(Arena *arena, Hooks hooks, const char *prefix)
{
    Buffer text = {.arena = arena};
    EACH (hook, hooks) {
        const char *list = text_format(arena, "%s%u", prefix, hook.order),
                   *name = text_c_literal(arena, hook.name);
        if (hook.is_function)
            buffer_printf(&text, "Hook %s_f __asm__(%s);\nstatic Hook *const %s[] = {%s_f};\n",
                          list, name, list, list);
        else
            buffer_printf(&text, "extern Hook *const %s[] __asm__(%s);\n", list, name);
    }
    return buffer_text(&text);
}

static const char *tabulate(Arena *arena, Hooks hooks, const char *prefix)
{
    Buffer text = {.arena = arena};
    EACH (hook, hooks)
        buffer_printf(&text, "    {%s%u, %u, %d},\n", prefix, hook.order, hook.count,
                      hook.priority != PRIORITY_DEFAULT);
    return buffer_text(&text);
}

static bool imports(const Job *job, const char *text)
{
    const Name *name = graph_find(job->merged, text);
    return name && name->imports;
}

// Returns "1" if the parts are to call `function` through the runtime, and otherwise "0".
static const char *stand_in_for(ElfLibrary *library, const char *function, bool is_needed)
{
    const Job *job = library->job;
    if (!is_needed)
        return "0";
    const Name *name = graph_find(job->merged, function);
    if ((name && name->definitions) || strings_contain(job->link->node->policy.wrapped, function))
        diag_error(job->diags, NOWHERE, "a split must wrap %s, but this link already replaces it",
                   function);
    vec_push(job->arena, &library->wrapped, function);
    return "1";
}

static void offer(ElfLibrary *library, size_t part, const char *function)
{
    Arena *arena = library->job->arena;
    vec_push(arena, &library->parts[part].stub.symbols,
             placeholder_like(NULL, text_concat(arena, function, library->suffix)));
}

static const char *declare_searches(ElfLibrary *library)
{
    Buffer text = {.arena = library->job->arena}, table = {.arena = text.arena};
    for (size_t part = 0; part < library->job->parts.count; part++) {
        const char *name = text_format(text.arena, "search_after_%zu", part);
        buffer_printf(&text, "Search %s PRIVATE(%s);\n", name, name);
        if (job_is_lazy(library->job, part))
            continue;
        buffer_printf(&table, "%s, ", name);
        offer(library, part, name);
    }
    buffer_printf(&text, "static Search *const searches[] = {%s};\n", buffer_text(&table));
    return buffer_text(&text);
}

// The hub's runtime imports these weakly. Linked against glibc they would get symbol versions, and
// an older glibc would refuse the file. Defined in another part's stub, which comes first, they get
// none.
static void spare_versions(ElfLibrary *library)
{
    const Job *job = library->job;
    // A lazy part's loader does need them; and mold would forget that they are optional.
    if (!merged_link_has_filters(job->link) || job->eager_count < job->parts.count ||
        job->link->node->linker == LINKER_MOLD)
        return;
    Strings optional = STRINGS("_dl_find_object", "dlopen", "dlclose");
    EACH (name, optional)
        if (!graph_find(job->merged, name))
            vec_push(job->arena, &library->parts[0].stub.symbols, placeholder_like(NULL, name));
}

static const char *write_hub(ElfLibrary *library, Strings common)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    Hooks initializers = take_hooks(library, false), finalizers = take_hooks(library, true);
    Strings values = {0};
    vec_append(arena, &values, common);
    vec_append(arena, &values,
               STRINGS("DECLARATIONS",
                       text_concat(arena, declare(arena, initializers, "init"),
                                   declare(arena, finalizers, "fini")),
                       "INITIALIZERS", tabulate(arena, initializers, "init"), "FINALIZERS",
                       tabulate(arena, finalizers, "fini"), "UNWINDING",
                       umbrella_unwinding_source(arena, job->parts.items[0].file_name)));
    spare_versions(library);
    Strings entries = STRINGS("part_is_ready", "part_is_leaving", "register_at_exit");
    EACH (entry, entries)
        offer(library, job->eager_count - 1, entry);
    return embedded_fill(arena, "templates/split/hub.c.in", values);
}

bool runtime_write(ElfLibrary *library)
{
    const Job *job = library->job;
    Arena *arena = job->arena;
    size_t errors = job->diags->errors;
    bool registers = imports(job, "__cxa_atexit") || imports(job, "atexit"),
         searches = imports(job, "dlsym") || imports(job, "dlvsym");
    Strings values = STRINGS("INDEX", "", "SUFFIX", library->suffix, "PART_COUNT",
                             text_format(arena, "%zu", job->eager_count), "HAS_ATEXIT",
                             stand_in_for(library, "__cxa_atexit", registers), "HAS_DLSYM",
                             stand_in_for(library, "dlsym", imports(job, "dlsym")), "HAS_DLVSYM",
                             stand_in_for(library, "dlvsym", imports(job, "dlvsym")), "HAS_FILTERS",
                             merged_link_has_filters(library->job->link) ? "1" : "0", "SEARCHES",
                             searches ? declare_searches(library) : "");
    for (size_t part = 0; part < job->parts.count; part++) {
        values.items[1] = text_format(arena, "%zu", part);
        // A lazy part runs its own hooks, and lazy_write gives it a start of its own.
        const char *source = text_format(
            arena, "%s\n%s\n%s",
            job_is_lazy(job, part) ? "" : embedded_fill(arena, "templates/split/part.c.in", values),
            searches ? embedded_fill(arena, "templates/split/next.c.in", values) : "",
            part + 1 == job->eager_count ? write_hub(library, values) : "");
        vec_push(arena, &library->parts[part].sources, source);
    }
    return job->diags->errors == errors;
}
