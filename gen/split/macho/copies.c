#include "split/macho/library.h"

#include <inttypes.h>

#include "base/embedded.h"
#include "split/signature.h"

// A name that the library defines.
typedef struct {
    const Symbol *winner;
    uint32_t part;
    bool is_exported; // by the merged link
    bool crosses;
} MachoEntity;

typedef struct {
    const Job *job;
    const MachoEntity *entities; // by Definition.position
    const char *suffix;          // of every private name
    uint32_t part;               // of the member at hand
    uint64_t *signature;         // that part's
} Copier;

// A strong definition that is hidden hides the name, whatever the weak ones say.
static bool is_exported(const Job *job, const Definition *definition)
{
    const MergedLink *link = job->link;
    const Definition *merged =
        graph_definition(graph_find(link->graph, definition->name->text), link->node);
    const Symbol *winner = definition->symbol;
    return merged && merged->exposure == EXPORTED &&
           (winner->binding == BINDING_WEAK || winner->flags & SYMBOL_EXPORTED);
}

static const MachoEntity *find_entities(const Job *job)
{
    const Node *node = job->merged->nodes.items[0];
    MachoEntity *entities = NEW_ARRAY(job->arena, MachoEntity, node->definitions.count);
    EACH (definition, node->definitions)
        entities[definition->position] =
            (MachoEntity){definition->symbol, job->part_of[definition->unit->position],
                          .is_exported = is_exported(job, definition)};
    EACH_REF (mention, node->mentions) {
        MachoEntity *entity = &entities[mention->definition->position];
        const Symbol *symbol = mention->use.symbol;
        if (symbol->binding == BINDING_COMMON && entity->winner->binding == BINDING_COMMON &&
            symbol->size > entity->winner->size) {
            entity->winner = symbol;
            entity->part = job->part_of[mention->use.unit->position];
        }
    }
    EACH_REF (mention, node->mentions) {
        MachoEntity *entity = &entities[mention->definition->position];
        entity->crosses |= job->part_of[mention->use.unit->position] != entity->part;
    }
    return entities;
}

static Fate fate_of(const void *context, const char *name)
{
    const Copier *copier = context;
    const Definition *definition = job_definition(copier->job, name);
    if (!definition)
        return (Fate){0};
    const MachoEntity *entity = &copier->entities[definition->position];
    const char *suffix = entity->crosses && !entity->is_exported ? copier->suffix : NULL;
    if (entity->part == copier->part)
        return (Fate){entity->crosses || entity->is_exported ? FATE_EXPORT : FATE_HIDE, suffix};
    uint32_t facts[] = {entity->part, entity->winner->binding, entity->winner->kind};
    signature_add(copier->signature, facts, sizeof facts);
    return (Fate){FATE_IMPORT, suffix};
}

static const char *write_runtime(const MachoRewrite *rewrite)
{
    Buffer declarations = {.arena = rewrite->arena}, tables[] = {declarations, declarations};
    for (size_t i = 0; i < rewrite->hooks.count; i++) {
        const HookList *list = &rewrite->hooks.items[i];
        buffer_printf(&declarations, "extern Hook *const list%zu[] __asm__(\"%s\");\n", i,
                      list->name);
        buffer_printf(&tables[list->finalizes], "    {list%zu, %" PRIu64 "},\n", i, list->count);
    }
    return embedded_fill(rewrite->arena, "templates/split/dylib.c.in",
                         STRINGS("DECLARATIONS", buffer_text(&declarations), "INITIALIZERS",
                                 buffer_text(&tables[0]), "FINALIZERS", buffer_text(&tables[1]),
                                 "HAS_INITIALIZERS", tables[0].size ? "1" : "0", "HAS_FINALIZERS",
                                 tables[1].size ? "1" : "0"));
}

bool dylib_copy_members(Dylib *dylib)
{
    const Job *job = dylib->job;
    Arena *arena = job->arena;
    const char *name = job->link->name;
    Copier copier = {job, find_entities(job),
                     .suffix = text_format(arena, PRIVATE_NAME_MARK "%" PRIu32,
                                           (uint32_t)text_hash(name, strlen(name)))};
    MachoRewrite rewrite = {arena, fate_of, .context = &copier};
    for (size_t i = 0; i < job->link->units.count; i++) {
        const Unit *unit = job->link->units.items[i];
        DylibPart *part = &dylib->parts[copier.part = job->part_of[i]];
        Buffer copy = {.arena = arena};
        copier.signature = &part->signature;
        rewrite.stub = &part->stub;
        rewrite.hook_prefix = text_format(arena, "_hooks_%zu%s", i, copier.suffix);
        if (!macho_rewrite(&copy, unit->label, unit->object->bytes, &rewrite, job->diags))
            return false;
        signature_add(&part->signature, copy.data, copy.size);
        vec_push(arena, &part->copies, buffer_bytes(&copy));
    }
    dylib->runtime = write_runtime(&rewrite);
    return true;
}
