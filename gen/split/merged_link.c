#include "split/merged_link.h"

#include "base/glob.h"
#include "base/path.h"
#include "graph/span.h"
#include "model/compile_line.h"
#include "model/language.h"
#include "model/runtime_library.h"
#include "obj/demangle.h"
#include "split/flag_rules.h"
#include "split/lld_order.h"

// After a launcher such as ccache, the real driver is the first argument.
static Strings compiler_of(Arena *arena, const LinkLine *line)
{
    Strings words = {0};
    vec_push(arena, &words, line->program);
    bool is_launched = true;
    EACH_REF (argument, line->arguments) {
        is_launched &= argument->kind == ARGUMENT_OTHER && **argument->words.items != '-';
        if (is_launched)
            vec_append(arena, &words, argument->words);
        else
            compile_add_machine_flags(arena, &words, argument->words, CHOOSES_TOOLS);
    }
    return words;
}

MergedLink merged_link_parse(Arena *arena, Strings command, const char *folder)
{
    MergedLink link = {command, folder, link_line_parse(arena, command, folder), .output = "a.out"};
    EACH_REF (argument, link.line.arguments)
        if (argument->kind == ARGUMENT_OUTPUT)
            link.output = argument->value;
    link.is_microsoft = link_program_is_microsoft(link.line.program);
    link.name = path_base(link.line.soname ? link.line.soname : link.output);
    link.compiler = compiler_of(arena, &link.line);
    return link;
}

static bool ask_platform(Arena *arena, const MergedLink *link, Platform *platform, Diags *diags)
{
    const char *triple;
    if (link->is_microsoft) {
        *platform = (Platform){.arch = "x86_64", .compiler = "clang-cl", .format = FORMAT_COFF};
        return true;
    }
    if (!driver_run(arena, (DriverQuestion){link->compiler, link->folder, NULL},
                    STRINGS("-dumpmachine"), &triple)) {
        diag_error(diags, NOWHERE, "%s would not say which machine it is for", link->line.program);
        diag_help(diags, "link through a compiler driver, such as cc or c++");
        return false;
    }
    *platform =
        (Platform){.arch = text_until(arena, triple, "-"),
                   .format = strstr(triple, "mingw") || strstr(triple, "windows") ? FORMAT_COFF
                             : strstr(triple, "apple")                            ? FORMAT_MACHO
                                                                                  : FORMAT_ELF};
    return true;
}

// Each part links its own start files and compiler helpers. Any other archive may hold state, so
// the split takes it apart like the user's own.
static bool may_be_carried(const LinkInput *input)
{
    return !runtime_library_is_per_image(input->path) &&
           (!input->is_toolchain || text_ends(input->path, ".a"));
}

static void note_real_members(Arena *arena, MergedLink *link, const Objects *objects)
{
    EACH_REF (object, *objects)
        EACH_REF (symbol, object->symbols)
            if (object->kind == OBJECT_RELOCATABLE && symbol->flags & SYMBOL_DEFINED)
                map_add(arena, &link->beside_imports, symbol->name);
}

static bool read_inputs(Arena *arena, MergedLink *link, unsigned threads, Diags *diags)
{
    Strings paths = {0};
    Objects *by_path = NEW_ARRAY(arena, Objects, link->inputs.files.count);
    Map known = {0};
    // Wherever it stands, this flag is for every archive.
    bool loads_all =
        vec_any(link->line.arguments, argument, text_ends(vec_last(argument.words), "-all_load"));
    EACH_REF (input, link->inputs.files) {
        input->is_toolchain = !may_be_carried(input);
        if (input->is_toolchain)
            continue;
        input->mode.whole_archive |= loads_all;
        // Only gold lets --whole-archive override --start-lib.
        input->mode.is_member &= !input->mode.whole_archive || link->inputs.linker != LINKER_GOLD;
        Objects **objects = (Objects **)map_slot(arena, &known, input->path);
        if (!*objects) {
            *objects = &by_path[paths.count];
            vec_push(arena, &paths, input->path);
        }
        input->objects = *objects;
    }
    if (!object_read_each(arena, paths, READ_FOR_SPLIT, threads, by_path, diags))
        return false;
    EACH_REF (input, link->inputs.files) {
        if (!input->objects)
            continue;
        if (!vec_any(*input->objects, object, object.kind != OBJECT_RELOCATABLE)) {
            if (input->written)
                map_add(arena, &link->carried, input->written);
        } else if (input->objects->count > 1) {
            note_real_members(arena, link, input->objects);
            input->objects = NULL; // an import library, which the graph has its own way to read
        }
    }
    return true;
}

// A script that brings objects or versions cannot go to every part's link, as other scripts do. One
// that does only that is handled like the objects or a version script; any other is refused.
static void sort_script(Arena *arena, MergedLink *link, ScriptArgument script)
{
    bool brings_objects = false, brings_libraries = false;
    for (size_t i = 0; i < script.count; i++) {
        const LinkInput *input = &link->inputs.files.items[script.first + i];
        Objects objects = input->objects ? *input->objects : (Objects){0};
        bool is_carried = objects.count && objects.items->kind == OBJECT_RELOCATABLE;
        brings_objects |= is_carried && (input->mode.whole_archive || !objects.items->member);
        brings_libraries |= !is_carried;
    }
    if (!brings_objects && !script.has_versions)
        return;
    if (script.lays_out || brings_libraries || (script.has_versions && script.count))
        vec_push(arena, &link->mixed_scripts, script.written);
    else
        map_add(arena, script.has_versions ? &link->versioning : &link->carried, script.written);
}

static Units order_units(Arena *arena, const MergedLink *link)
{
    Format format = link->graph->model->platform.format;
    if (format == FORMAT_MACHO &&
        vec_any(link->command, word, glob_match_name("-*ld*=*lld*", word)))
        return lld_order_macho(arena, link->graph, link->node);
    return link->node->units;
}

static bool check_compiled(const MergedLink *link, Diags *diags)
{
    if (strings_contain(flag_rules_values(diags->arena, link, "b"), "binary") ||
        strings_contain(flag_rules_values(diags->arena, link, "format"), "binary")) {
        diag_error(diags, NOWHERE, "a split takes objects, not the raw files of -b binary");
        diag_help(diags, "make an object of each first, with `ld -r -b binary -z noexecstack`");
        return false;
    }
    EACH_REF (argument, link->line.arguments) {
        Language language;
        if (argument->kind == ARGUMENT_FILE && language_of(argument->value, &language)) {
            diag_error(diags, IN_FILE(argument->value),
                       "the driver would not say how it compiles this");
            diag_help(diags, "compile it first, with -c");
            return false;
        }
    }
    return true;
}

bool merged_link_find_inputs(Arena *arena, MergedLink *link, Diags *diags)
{
    Model *model = NEW(arena, Model);
    model->source_dir = model->build_dir = link->folder;
    if (!check_compiled(link, diags) || !ask_platform(arena, link, &model->platform, diags))
        return false;
    Target *target = model_add_target(arena, model, link->name, KIND_SHARED);
    Image *image = model_add_image(arena, model, target, link->name);
    target->visibility = VISIBILITY_HIDDEN;
    vec_append(arena, &image->link_command, link->command);
    // The startup code asks for this, which may lie in an archive.
    if (model->platform.format == FORMAT_COFF && !link->line.policy.no_default_libraries)
        vec_push(arena, &image->link_command,
                 link->is_microsoft ? "/include:DllMain" : "-uDllMain");
    image->link_folder = link->folder;
    image->moves_gpu_code = true;

    DriverQuestion question = driver_question(arena, &link->line, link->folder);
    link->inputs = link_inputs_find(arena, model, question, &(Map){0});
    if (!model_rules(model)->looks_back)
        link->inputs.linker = driver_linker(arena, model, question);
    vec_filter(&link->inputs.unknown, reason, !strings_contain(link->inputs.opaque, reason));
    EACH (reason, link->inputs.unknown)
        diag_error(diags, NOWHERE, "%s", reason);
    link->model = link->inputs.unknown.count ? NULL : model;
    return link->model;
}

static bool load_graph(Arena *arena, MergedLink *link, Diags *diags)
{
    GraphOptions options = {.outside = true, .inputs = &link->inputs};
    link->graph = graph_load(arena, link->model, link->model->images, options, diags);
    if (!link->graph)
        return false;
    link->node = link->graph->nodes.items[0];
    EACH (reason, link->node->unknown)
        diag_error(diags, NOWHERE, "%s", reason);
    link->units = order_units(arena, link);
    return !link->node->unknown.count;
}

bool merged_link_resolve(Arena *arena, MergedLink *link, unsigned threads, Diags *diags)
{
    if ((!link->model && !merged_link_find_inputs(arena, link, diags)) ||
        !read_inputs(arena, link, threads, diags))
        return false;
    EACH (script, link->inputs.script_arguments)
        sort_script(arena, link, script);
    return load_graph(arena, link, diags);
}

// A file that is named twice and taken twice has a node for each time.
bool merged_link_note_taken(Arena *arena, const MergedLink *link, InputMember *next,
                            InputMembers *members, Diags *diags)
{
    if (next->input == link->inputs.files.count)
        return diag_error(diags, IN_FILE(link->output),
                          "the linker takes an object more often than the command names it");
    vec_push(arena, members, *next);
    const Node *node = merged_link_edge(link, next->input)->node;
    while (++next->input < link->inputs.files.count) {
        const Edge *edge = merged_link_edge(link, next->input);
        if (edge->keep && text_equal(edge->node->path, node->path))
            break;
    }
    return true;
}

static Unit *unit_of(const MergedLink *link, InputMember member)
{
    return merged_link_edge(link, member.input)->node->units.items[member.position];
}

bool merged_link_foresaw(const MergedLink *link, LinkChoices choices)
{
    bool is_same = choices.members.count == link->units.count;
    for (size_t i = 0; is_same && i < link->units.count; i++)
        is_same = unit_of(link, choices.members.items[i]) == link->units.items[i];
    return is_same;
}

// Another order of the same members changes nothing that the graph is asked.
bool merged_link_adopt(Arena *arena, MergedLink *link, LinkChoices choices, Diags *diags)
{
    link->inputs.choices = choices;
    if (choices.members.count != link->units.count ||
        vec_any(choices.members, member, !unit_of(link, member)->pulled_by.count))
        return load_graph(arena, link, diags);
    link->units = (Units){0};
    EACH (member, choices.members)
        vec_push(arena, &link->units, unit_of(link, member));
    return true;
}

const MergedLink *merged_link_with(Arena *arena, const MergedLink *link, LinkArguments arguments)
{
    MergedLink *copy = NEW(arena, MergedLink);
    *copy = *link;
    copy->line.arguments = arguments;
    return copy;
}

const Map *merged_link_listed_exports(Arena *arena, const MergedLink *link)
{
    if (!model_rules(link->graph->model)->has_def_files)
        return NULL;
    Map *exports = NEW(arena, Map);
    EACH (definition, link->node->definitions)
        if (definition->exposure == EXPORTED && !(definition->flags & SYMBOL_SYNTHETIC))
            map_add(arena, exports, definition->name->text);
    return exports;
}

static bool is_defined(const MergedLink *link, const char *text)
{
    const Name *name = graph_find(link->graph, text);
    return graph_definition(name, link->node) || (name && name->imports && name->imports->linked);
}

bool merged_link_would_succeed(const MergedLink *link, Diags *diags)
{
    size_t errors = diags->errors;
    EACH (clash, link->node->clashes)
        if (!link->node->policy.allows_duplicates)
            diag_error(diags, IN_FILE(clash.second->label),
                       "multiple definition of %s, first in %s",
                       demangle(diags->arena, clash.first->name->text), clash.first->unit->label);
    EACH (argument, link->line.arguments)
        if (argument.value && vec_any(argument.words, word, strstr(word, "-require-defined")) &&
            !is_defined(link, argument.value))
            diag_error(diags, NOWHERE, "the required symbol %s is not defined", argument.value);
    return diags->errors == errors;
}

// The file that places GPU code stays beside the output, because the link's depfile may name it.
bool merged_link_command(Arena *arena, const MergedLink *link, Strings *command, Diags *diags)
{
    *command = link->command;
    if (!link->node || !span_moves_gpu_code(link->graph, link->node))
        return true;
    size_t driver = 1; // how many words it takes, with any launcher
    while (driver < link->command.count && !strchr("-@", *link->command.items[driver]) &&
           link->line.arguments.items[driver - 1].kind == ARGUMENT_OTHER)
        driver++;
    Strings before = {link->command.items, driver, 0}, after = vec_from(link->command, driver);
    const char *stem = text_format(arena, "%s/.%s.cleave-gpu", path_folder(arena, link->output),
                                   path_base(link->output));
    *command = (Strings){0};
    vec_append(arena, command, before);
    bool is_prepared = span_prepare_link(arena, link->node, stem, command, diags);
    vec_append(arena, command, after);
    return is_prepared;
}
