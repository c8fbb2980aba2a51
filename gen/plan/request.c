#include "plan/request.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "check/code.h"
#include "check/limits.h"
#include "check/relations.h"
#include "graph/exposure.h"
#include "graph/reach.h"
#include "import/files.h"
#include "plan/print.h"

// One export is held back, for the anchor by which the umbrella loads a part.
static Budget default_limits(const Platform *platform, LinkerKind linker)
{
    Budget limits = limits_of_platform(platform, linker);
    limits.exports -= limits.exports > 0;
    return limits;
}

static bool is_big(const PlanRequest *request, uint64_t size)
{
    return size > request->platform.size / 4;
}

static uint64_t total_size(const PlanRequest *request)
{
    uint64_t total = 0;
    EACH_REF (member, request->members)
        total += member_size(member);
    return total;
}

// A plan weighs whole members, but the platform limits only the span, which may leave out GPU code
// and large data, and may take in a device link. `nodes` are what the members are linked into.
static void allow_for_layout(const Graph *graph, Nodes nodes, PlanRequest *request)
{
    uint64_t total = total_size(request), span = 0, *limit = &request->platform.size;
    if (!is_big(request, total))
        return;
    EACH (node, nodes) {
        Span own = span_measure(graph, node);
        bool moves = node->image->moves_gpu_code && span_can_move_gpu_code(graph, node);
        span += own.bytes - (moves ? own.gpu_within : 0);
    }
    if (span <= *limit)
        *limit = total + (*limit - span);
    else if (span > total)
        *limit = (uint64_t)((double)*limit * (double)total / (double)span);
}

static bool is_unlinked(const char *path, Objects objects, Diags *diags)
{
    if (!vec_any(objects, object, object.kind != OBJECT_RELOCATABLE))
        return true;
    diag_error(diags, IN_FILE(path), "this is already linked, and cannot be split");
    diag_help(diags, "name the archives or objects that it was linked from");
    return false;
}

static Strings distinct_files(Arena *arena, Strings paths)
{
    Strings distinct = {0};
    Map seen = {0};
    EACH (path, paths) {
        const char *real = file_real_path(arena, path);
        if (map_add(arena, &seen, real ? real : path))
            vec_push(arena, &distinct, path);
    }
    return distinct;
}

// Patterns are for a manifest in `folder`, the current one.
static Member bare_member(Arena *arena, const char *folder, const Object *object)
{
    if (!object->member) {
        const char *file = path_join(arena, folder, object->path);
        return (Member){object->path, path_relative(arena, folder, file), file, object,
                        .prebuilt = true};
    }
    const char *name = files_label(arena, object);
    // With no link to go by, a member with an initialiser or an export is assumed to be linked
    // whole.
    bool is_inert = !object->has_initializer &&
                    !vec_any(object->symbols, symbol,
                             (symbol.flags & SYMBOL_EXPORTED) && (symbol.flags & SYMBOL_DEFINED) &&
                                 !symbol_is_inline(&symbol));
    return (Member){name, name, name, object, .prebuilt = true, .is_taken_by_need = is_inert};
}

// A plan that rested on unknown sizes would claim to meet limits that it cannot see.
static bool check_members(const PlanRequest *request, Diags *diags)
{
    if (!request->members.count)
        return diag_error(diags, NOWHERE, "there are no objects to split");
    const Member *first = &request->members.items[0];
    EACH_REF (member, request->members) {
        const Object *object = member->object;
        if (object->unread && !object->sizes[SECTION_GPU]) {
            diag_error(diags, IN_FILE(member->name), "its size is not known: %s", object->unread);
            if (object->has_lto_code)
                diag_help(diags,
                          "plan from objects that hold machine code: build without -flto, or "
                          "with -ffat-lto-objects");
            return false;
        }
        if (object->format != first->object->format ||
            !text_equal(object->arch, first->object->arch))
            return diag_error(diags, IN_FILE(member->name), "this is for another platform than %s",
                              first->name);
    }
    return true;
}

static bool finish_bare(PlanRequest *request, LinkerKind linker, Diags *diags)
{
    if (!check_members(request, diags))
        return false;
    const Object *first = request->members.items[0].object;
    request->format = first->format;
    request->limits = request->platform =
        default_limits(&(Platform){.arch = first->arch, .format = first->format}, linker);
    return true;
}

bool request_from_files(Arena *arena, Strings paths, PlanRequest *request, Diags *diags)
{
    const char *folder = file_real_path(arena, ".");
    if (!folder)
        return diag_errno(diags, ".", "find the current folder");
    bool is_marked = request->boundary == BOUNDARY_MARKED;
    ReadOptions options = {.links_only = !is_marked, .digests = is_marked, .debug_info = is_marked};
    paths = distinct_files(arena, paths);
    Objects *objects = NEW_ARRAY(arena, Objects, paths.count);
    bool is_sound = object_read_each(arena, paths, options, request->threads, objects, diags);
    for (size_t i = 0; i < paths.count; i++)
        is_sound &= is_unlinked(paths.items[i], objects[i], diags);
    if (!is_sound)
        return false;
    for (size_t i = 0; i < paths.count; i++)
        EACH_REF (object, objects[i])
            vec_push(arena, &request->members, bare_member(arena, folder, object));
    return finish_bare(request, LINKER_BFD, diags);
}

bool request_from_link(Arena *arena, const Graph *graph, Units units, PlanRequest *request,
                       Diags *diags)
{
    EACH (unit, units) {
        Member member = bare_member(arena, graph->model->build_dir, unit->object);
        member.name = member.match_path;
        vec_push(arena, &request->members, member);
    }
    request->linker = graph->nodes.items[0]->linker;
    if (!finish_bare(request, request->linker, diags))
        return false;
    allow_for_layout(graph, graph->nodes, request);
    request->limits = request->platform;
    return true;
}

// A marked part exports what it did not, and any image that loads with it may have the same name.
Images request_needs(Arena *arena, const Model *model, const Target *target, BoundaryKind boundary)
{
    if (target->visibility == VISIBILITY_COMPUTED)
        return model->images;
    bool minds_users = boundary == BOUNDARY_MARKED && model_rules(model)->has_flat_namespace;
    bool *is_root = NEW_ARRAY(arena, bool, model->images.count);
    Images roots = {0};
    EACH (image, model->images) {
        is_root[image->index] =
            image->target == target ||
            (minds_users && vec_any(image->links, link, is_root[link.image->index]));
        if (is_root[image->index])
            vec_push(arena, &roots, image);
    }
    return model_closure(arena, model, roots);
}

static Member source_member(Arena *arena, const Model *model, const Unit *unit, const char *path)
{
    const Source *source = unit->source;
    const Target *target = unit->home->image->target;
    // The order of initialisers is worked out from the file, and not from its summary alone.
    Object *object = NEW(arena, Object);
    *object = *unit->object;
    object->path = model_build_path(arena, model, object->path);
    Member member = {path, path, path, object, .prebuilt = !source->compile};
    if (target->parts.count > 1)
        member.home = source->part->name;
    if (member.prebuilt && text_ends(path, ")"))
        return member;
    member.file = model_source_path(arena, model, path);
    const char *output =
        model->generated_dir ? path_below(model->generated_dir, member.file) : NULL;
    const char *folder = model_source_path(arena, model, target->folder ? target->folder : ".");
    member.match_path = output ? output : path_relative(arena, folder, member.file);
    if (model->plans_name_objects) {
        member.source_path = member.match_path;
        member.match_path = files_lasting_name(arena, source_imported(source).link_name);
    }
    const char *listed_as = source_imported(source).listed_as;
    member.file = listed_as ? listed_as : plan_cmake_file(arena, model, member.file);
    return member;
}

// A unity file goes when its target does, so the sources that it includes stand for it. They stay
// together, and the first carries the object.
static void add_unit(Arena *arena, const Model *model, const CodeGeneration *generations,
                     const Unit *unit, PlanRequest *request)
{
    const Source *source = unit->source;
    Strings members = source_imported(source).members;
    Strings paths = members.count ? members : STRINGS(source->path);
    Numbers added = {0};
    EACH (path, paths) {
        Member member = source_member(arena, model, unit, path);
        if (source->compile)
            member.generation = generations[source->compile->index];
        if (added.count) {
            Object *empty = NEW(arena, Object);
            *empty = (Object){.format = unit->object->format, .arch = unit->object->arch};
            member.object = empty;
        }
        vec_push(arena, &added, (uint32_t)request->members.count);
        vec_push(arena, &request->members, member);
    }
    if (added.count > 1)
        vec_push(arena, &request->together, added);
}

// What a computed image exports for the sake of `exports` or of other targets.
static void add_needed_exports(Arena *arena, const Node *node, Map *exported)
{
    const Target *target = node->image->target;
    const bool *listed = exposure_listed(arena, node);
    for (size_t i = 0; i < node->definitions.count; i++) {
        const Definition *definition = node->definitions.items[i];
        if (definition->exposure != EXPORTED)
            continue;
        const Name *name = definition->name;
        bool is_needed = !definition->imported || listed[i];
        for (const Import *import = name->imports; import; import = import->next)
            is_needed |= import->provider == definition && import->node->image->target != target;
        if (is_needed)
            map_add(arena, exported, name->text);
    }
}

// Whether a part that lacks the name might get this definition, in place of its sibling's.
static bool is_rival(const Graph *graph, const Reach *reach, const Node *node,
                     const Definition *other)
{
    const Node *holder = other->node;
    if (holder->is_archive)
        return vec_any(node->links, edge, edge.node == holder);
    return model_rules(graph->model)->has_flat_namespace && other->exposure == EXPORTED &&
           (!holder->image || holder->image->target != node->image->target) &&
           nodes_load_together(reach, node, holder);
}

// Any copy of an inline function is as good as another.
static void add_rivals(Arena *arena, const Graph *graph, const Reach *reach, const Node *node,
                       Map *rivals)
{
    EACH (definition, node->definitions) {
        const Symbol *symbol = definition->symbol;
        if (definition->unit->home != node || (symbol->flags & SYMBOL_SYNTHETIC) ||
            (symbol->binding == BINDING_WEAK && !(symbol->flags & SYMBOL_DECLARED_WEAK)))
            continue;
        for (const Definition *other = definition->name->definitions; other; other = other->next)
            if (is_rival(graph, reach, node, other))
                map_put(arena, rivals, symbol->name, (void *)other->node);
    }
}

static uint64_t tighter(uint64_t a, uint64_t b)
{
    return !a || (b && b < a) ? b : a;
}

// Today's parts keep their budgets, and a new part gets the loosest of them.
static void set_limits(Arena *arena, const Target *target, PlanRequest *request)
{
    Budget platform = request->platform;
    bool exports_unlimited = false;
    EACH (image, target->images) {
        Budget limits = {tighter(image->budget.size, platform.size),
                         tighter(image->budget.exports, platform.exports)};
        EACH (part, image->parts) {
            Budget own = {tighter(part->budget.size, platform.size),
                          tighter(part->budget.exports, platform.exports)};
            if (target->parts.count > 1)
                vec_push(arena, &request->homes, (Home){part->name, part->file ? own : limits});
        }
        if (limits.size > request->limits.size)
            request->limits.size = limits.size;
        if (limits.exports > request->limits.exports)
            request->limits.exports = limits.exports;
        exports_unlimited |= !limits.exports;
    }
    if (exports_unlimited)
        request->limits.exports = 0;
}

// A library's own linker script is found only with the rest of its link line, which takes time.
static bool set_platform(Arena *arena, const Graph *graph, const Target *target,
                         PlanRequest *request, Diags *diags)
{
    const Model *model = graph->model;
    request->platform = default_limits(&model->platform,
                                       graph->nodes.items[target->images.items[0]->index]->linker);
    if (!is_big(request, total_size(request)))
        return true;
    graph = graph_load(arena, model, target->images, (GraphOptions){.outside = true}, diags);
    if (!graph)
        return false;
    Nodes nodes = {0};
    EACH (image, target->images)
        vec_push(arena, &nodes, graph->nodes.items[image->index]);
    allow_for_layout(graph, nodes, request);
    return true;
}

bool request_from_target(Arena *arena, const Model *model, const Target *target,
                         PlanRequest *request, Diags *diags)
{
    Graph *graph =
        graph_load(arena, model, request_needs(arena, model, target, request->boundary),
                   (GraphOptions){.outside = request->boundary == BOUNDARY_MARKED}, diags);
    if (!graph)
        return false;
    Map *exported = target->visibility == VISIBILITY_COMPUTED ? NEW(arena, Map) : NULL;
    Map pulled = {0};
    const CodeGeneration *generations = likeness_describe(arena, model);
    const Reach *reach = reach_compute(arena, graph);
    EACH (image, target->images) {
        const Node *node = graph->nodes.items[image->index];
        EACH (unit, node->units) {
            if (unit->home == node && unit->source)
                add_unit(arena, model, generations, unit, request);
            else if (map_add(arena, &pulled, object_name(arena, unit->object)))
                vec_push(arena, &request->pulled, *unit->object);
        }
        add_rivals(arena, graph, reach, node, &request->rivals);
        request->version_script = node->version_script;
        request->is_symbolic |= node->policy.symbolic;
        request->wrapped = node->policy.wrapped;
        if (exported)
            add_needed_exports(arena, node, exported);
    }
    EACH (other, model->targets)
        vec_push(arena, &request->taken_names, other->name);
    EACH (part, model->parts)
        vec_push(arena, &request->taken_names, part->name);
    EACH (suppression, model->suppressions)
        if (code_find(suppression.code) == CODE_DUPLICATE_STATE)
            vec_push(arena, &request->accepted_state,
                     suppression.symbol ? suppression.symbol : "*");
    EACH (part, target->parts)
        if (part->is_lazy)
            vec_push(arena, &request->lazy, part->name);
    request->library = target->name;
    request->format = model->platform.format;
    request->exported = exported;
    if (!set_platform(arena, graph, target, request, diags))
        return false;
    set_limits(arena, target, request);
    return check_members(request, diags);
}

Strings request_paths(Arena *arena, const PlanRequest *request)
{
    Strings paths = {0};
    EACH_REF (member, request->members)
        vec_push(arena, &paths, member->match_path);
    return paths;
}

void request_set_homes(Arena *arena, PlanRequest *request, Strings parts, const char **homes)
{
    request->homes.count = 0;
    Map occupied = {0};
    EACH_REF (member, request->members)
        if ((member->home = *homes++))
            map_add(arena, &occupied, member->home);
    EACH (name, parts)
        if (map_get(&occupied, name))
            vec_push(arena, &request->homes, (Home){name, request->limits});
}

Numbers request_select(Arena *arena, const PlanRequest *request, const char *glob)
{
    Numbers selected = {0};
    const char *normal = path_join(arena, ".", glob),
               *of_archive = text_concat(arena, path_base(glob), "(*)");
    bool may_be_archive = platform_file_kind(glob) == FILE_ARCHIVE;
    for (uint32_t i = 0; i < request->members.count; i++) {
        const Member *member = &request->members.items[i];
        if (glob_match(glob, member->name) || glob_match(normal, member->match_path) ||
            (may_be_archive && glob_match_name(of_archive, member->name)))
            vec_push(arena, &selected, i);
    }
    return selected;
}
