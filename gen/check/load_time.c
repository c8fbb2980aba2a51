#include "check/load_time.h"

#include "base/size.h"
#include "check/advice.h"
#include "check/checker.h"
#include "graph/driver.h"
#include "obj/cxx_name.h"

enum { MOST_NAMED = 4 };

Finding *load_time_report_static_tls(Findings *findings, const char *module, uint64_t bytes,
                                     Strings holders)
{
    Arena *arena = findings->arena;
    Finding *finding = findings_add(findings, CODE_STATIC_TLS, "", module);
    finding->message =
        text_format(arena, "%s needs %s of static TLS, and dlopen can spare only about %s", module,
                    size_format(arena, bytes), size_format(arena, SPARE_STATIC_TLS));
    finding_note(findings, finding, "initial-exec TLS is in %s",
                 strings_list(arena, holders, MOST_NAMED));
    finding->help = "compile that with -fPIC and without `-ftls-model=initial-exec`, or link its "
                    "library into the program";
    return finding;
}

// One variable that is reached in that way puts all its image's thread data in the static block.
static const char *static_tls_user(const Node *node)
{
    EACH (unit, node->units)
        if (unit->object->behaviour.has_static_tls)
            return node->image ? unit->label : node->name;
    EACH (definition, node->definitions) {
        if (definition->symbol->kind != SYMBOL_THREAD_DATA)
            continue;
        if (definition->flags & SYMBOL_STATIC_TLS)
            return node->name;
        for (const Import *import = definition->name->imports; import; import = import->next)
            if (import->provider == definition && (import->flags & SYMBOL_STATIC_TLS) &&
                node_is_shared(import->node))
                return import->uses.items[0].unit->label;
    }
    return NULL;
}

typedef struct {
    const Node *node;
    uint64_t bytes;
    const char *user;
} StaticBlock;

typedef VEC(StaticBlock) StaticBlocks;

// What every host has loaded at its start takes nothing from the spare room.
static void add_static_block(const Checker *checker, const Node *node, StaticBlocks *blocks)
{
    const Reach *reach = checker->reach;
    RootSet hosts = checker->hosting.programs, loaded = reach->loaded[node->index];
    bool is_preloaded = roots_meet(hosts, loaded) && !roots_pick(reach, hosts, hosts, loaded);
    if (node->is_archive || node->is_toolchain || is_preloaded ||
        !roots_meet(loaded, checker->hosting.modules))
        return;
    uint64_t bytes = 0;
    EACH (unit, node->units)
        bytes += unit->object->behaviour.thread_data;
    const char *user = bytes ? static_tls_user(node) : NULL;
    if (user)
        vec_push(checker->arena, blocks, (StaticBlock){node, bytes, user});
}

void check_static_tls(const Checker *checker)
{
    const Reach *reach = checker->reach;
    StaticBlocks blocks = {0};
    EACH (node, checker->graph->nodes)
        add_static_block(checker, node, &blocks);
    EACH (node, checker->graph->outside)
        add_static_block(checker, node, &blocks);
    EACH (module, checker->graph->nodes) {
        if (module->image->kind != KIND_MODULE)
            continue;
        uint64_t bytes = 0;
        Strings holders = {0};
        EACH (block, blocks) {
            if (!roots_meet(reach->loaded[block.node->index], reach->declared[module->index]))
                continue;
            bytes += block.bytes;
            vec_push(checker->arena, &holders, block.user);
        }
        if (bytes > SPARE_STATIC_TLS)
            load_time_report_static_tls(checker->findings, module->name, bytes, holders)->location =
                advice_place(module);
    }
}

// lld and mold pay no heed to what objects ask for.
static bool heeds_stack_notes(const Checker *checker, const Node *node)
{
    DriverQuestion question =
        driver_question(checker->arena, &node->line, node->image->link_folder);
    return driver_linker(checker->arena, checker->graph->model, question) != LINKER_LOOKS_BACK;
}

void check_executable_stack(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        Units asking = {0};
        EACH (unit, node->units)
            if (unit->object->behaviour.executable_stack ||
                unit->object->behaviour.lacks_stack_note)
                vec_push(checker->arena, &asking, unit);
        if (!asking.count || node->is_archive || node->policy.decides_stack ||
            !heeds_stack_notes(checker, node))
            continue;
        const Unit *first = asking.items[0];
        Finding *finding = findings_add(checker->findings, CODE_EXECUTABLE_STACK, "", node->name);
        EACH (unit, asking)
            finding_add_user(checker->findings, finding, node->name, unit->label);
        finding->location = advice_place(node);
        finding->message = text_format(checker->arena, "%s makes %s ask for an executable stack",
                                       first->label, node->name);
        finding->help = first->object->behaviour.lacks_stack_note
                            ? "add `.section .note.GNU-stack,\"\",%progbits` to it, or link with "
                              "`-Wl,-z,noexecstack`"
                            : "do not take the address of a nested function; if it is meant, link "
                              "with `-Wl,-z,execstack`";
    }
}

bool load_time_may_shadow(const Symbol *export)
{
    Strings allocators =
        STRINGS("malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign",
                "posix_memalign", "aligned_alloc", "valloc", "pvalloc", "malloc_usable_size");
    // The C library has defaults for these, and asks its users to define their own.
    bool is_hook = text_starts(export->name, "argp_program_");
    // A name with a leading underscore is replaced on purpose, and one with a version does not
    // clash.
    return export->binding == BINDING_STRONG && export->name[0] != '_' && !export->version &&
           !(export->flags & SYMBOL_SYNTHETIC) && !strings_contain(allocators, export->name) &&
           !is_hook;
}

void load_time_describe_shadow(Arena *arena, Finding *finding, const char *system)
{
    finding->message = text_format(arena, "%s exports %s, and so does %s, which loads with it",
                                   finding->image, finding->name, system);
    finding->help = "every caller gets whichever is loaded first, the library's own too: rename "
                    "it, or stop exporting it";
}

void load_time_describe_copy(Arena *arena, Finding *finding, const char *program)
{
    finding->message =
        text_format(arena, "%s gets a copy of %s, while -Bsymbolic keeps %s on the original",
                    program, finding->name, finding->image);
    finding->help =
        text_format(arena, "link %s with -Bsymbolic-functions instead, or compile %s with -fPIC",
                    finding->image, program);
}

void load_time_describe_kernel(Arena *arena, Finding *finding, const char *other, bool is_stub)
{
    finding->cause = text_concat(arena, is_stub ? "stubs " : "launchers ", other);
    finding->message = text_format(
        arena, "%s and %s both export the %s %s, so one of them will run the other's kernel",
        finding->image, other, is_stub ? "launch stub of" : "launcher", finding->name);
    finding->help =
        is_stub
            ? "hide it: compile with `-static-global-template-stub=true`, or with hidden visibility"
            : "make it `static` or hidden, or build both for the same architectures";
}
