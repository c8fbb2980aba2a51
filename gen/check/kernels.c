// Host code launches a GPU kernel through a stub, and each image registers its own kernel under the
// stub's address. If the loader unifies two stubs, or two inline functions that launch through
// private ones, one image runs the other's kernel.
#include "check/checker.h"
#include "check/load_time.h"

// The flags that choose GPUs, joined. "" if they are not known.
static const char *architectures_of(Arena *arena, const Unit *unit)
{
    Strings chosen = {0};
    if (unit_compile(unit)) {
        EACH (flag, unit->source->compile->flags)
            if (strstr(flag, "sm_") || strstr(flag, "compute_") || strstr(flag, "gfx"))
                vec_push(arena, &chosen, flag);
    }
    strings_sort_unique(&chosen);
    return strings_join(arena, chosen, " ");
}

// Where both images hold the same code, a shared launcher does no harm.
static bool collides(const Checker *checker, const Definition *first, const Definition *second)
{
    if (!node_is_linked(second->node) || second->exposure != EXPORTED ||
        !(second->symbol->flags & (SYMBOL_KERNEL | SYMBOL_LAUNCHER)) ||
        !nodes_load_together(checker->reach, first->node, second->node))
        return false;
    return (first->symbol->flags & SYMBOL_KERNEL) ||
           !text_equal(architectures_of(checker->arena, first->unit),
                       architectures_of(checker->arena, second->unit));
}

static void report(const Checker *checker, const Definition *first, const Definition *second)
{
    Finding *finding = findings_add_about(checker->findings, CODE_DUPLICATE_KERNEL, first);
    finding_add_user(checker->findings, finding, second->node->name, second->unit->label);
    if (!finding->message)
        load_time_describe_kernel(checker->arena, finding, second->node->name,
                                  first->symbol->flags & SYMBOL_KERNEL);
}

void check_kernels(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (!node_is_shared(node) || !node->sizes[SECTION_GPU])
            continue;
        EACH (definition, node->definitions) {
            const Symbol *symbol = definition->symbol;
            if (symbol->binding != BINDING_WEAK ||
                !(symbol->flags & (SYMBOL_KERNEL | SYMBOL_LAUNCHER)) ||
                (symbol->flags & SYMBOL_SYNTHETIC) ||
                !definition_is_interposable(checker->graph, definition))
                continue;
            for (const Definition *other = definition->name->definitions; other != definition;
                 other = other->next)
                if (collides(checker, definition, other))
                    report(checker, definition, other);
        }
    }
}
