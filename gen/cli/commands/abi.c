#include "abi/abi_file.h"
#include "abi/binaries.h"
#include "abi/compare.h"
#include "abi/project.h"
#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "check/suppressions.h"
#include "cli/verdict.h"
#include "cli/workspace.h"

// The baseline is beside the manifest or the top CMakeLists.txt, unless one is named.
static const char *baseline_path(const Workspace *workspace)
{
    Invocation *invocation = workspace->invocation;
    if (invocation->operands.count > 1)
        return invocation->operands.items[1];
    const char *path = model_source_path(invocation->arena, workspace->model, "cleave.abi");
    return path_shorten(file_real_path(invocation->arena, "."), path);
}

// An archive's members are part of the libraries that take them in.
static const char *describe_gaps(Arena *arena, const Image *image)
{
    const char *gaps = image_describe_gaps(arena, image);
    EACH (link, image->links)
        if (!gaps && link.image->kind == KIND_STATIC)
            gaps = image_describe_gaps(arena, link.image);
    return gaps;
}

static Status read_project(Workspace *workspace, const Abi *old, Abi *abi)
{
    Arena *arena = workspace->invocation->arena;
    Diags *diags = workspace->invocation->diags;
    const Model *model = workspace->model;
    Images images = abi_images(arena, model);
    Status status = workspace_refresh(workspace, model_closure(arena, model, images));
    if (status != STATUS_OK)
        return status;
    const Graph *graph = graph_load(arena, model, images,
                                    (GraphOptions){.outside = true, .is_thorough = true}, diags);
    if (!graph)
        return STATUS_TROUBLE;
    *abi = abi_from_graph(arena, graph, old);
    EACH_REF (member, abi->members) {
        const Image *image = model_find_image(model, member->name);
        const char *gaps = image ? describe_gaps(arena, image) : NULL;
        member->not_read = gaps ? gaps : member->not_read;
    }
    return STATUS_OK;
}

static bool require_one_platform(const Abi *old, const char *old_path, const Abi *now, Diags *diags)
{
    if (abi_same_platform(old, now))
        return true;
    diag_error(diags, IN_FILE(old_path), "these exports are for %s, and the new ones are for %s",
               old->platform, now->platform);
    diag_help(diags,
              "names and sizes differ between platforms: keep a baseline for each, as in "
              "`cleave abi update %s.abi`",
              now->platform);
    return false;
}

// Copies of inline code are not counted, since they may go at any time.
static void print_count(Buffer *out, const Abi *abi)
{
    size_t promised = 0;
    EACH_REF (export, abi->exports)
        promised += !export->is_copy;
    buffer_printf(out, "%zu export%s", promised, text_plural(promised));
}

static Status deliver(Invocation *invocation, const Abi *old, const Abi *now, const Model *model,
                      const char *baseline)
{
    Arena *arena = invocation->arena;
    Findings findings = {.arena = arena,
                         .root = model ? model->source_dir : NULL,
                         .subject = file_real_path(arena, baseline)};
    AbiDrift drift = abi_compare(old, now, &findings);
    CodeSet searched = CODE_BIT(CODE_REMOVED_EXPORT) | CODE_BIT(CODE_CHANGED_EXPORT);
    if (model && !suppressions_apply(model, searched, &findings, invocation->diags))
        return STATUS_TROUBLE;

    Buffer checked = {.arena = arena};
    print_count(&checked, old);
    if (drift.moved)
        buffer_printf(&checked, "; %zu moved", drift.moved);
    if (drift.added)
        buffer_printf(&checked, "; %zu added", drift.added);
    return verdict_deliver(invocation, &findings, buffer_text(&checked));
}

static Status run_check(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const char *path = baseline_path(&workspace);
    if (!file_exists(path)) {
        diag_error(invocation->diags, IN_FILE(path), "there is no export baseline");
        diag_help(invocation->diags, "run `cleave abi update` on a build that you mean to keep to");
        return STATUS_TROUBLE;
    }
    Abi old, now;
    if (!abi_file_read(invocation->arena, path, &old, invocation->diags))
        return STATUS_TROUBLE;
    Status status = read_project(&workspace, &old, &now);
    if (status != STATUS_OK)
        return status;
    if (!require_one_platform(&old, path, &now, invocation->diags))
        return STATUS_TROUBLE;
    return deliver(invocation, &old, &now, workspace.model, path);
}

// Reads what an update is about to replace. Only a sound baseline for this platform may go.
static bool read_replaced(Invocation *invocation, const char *path, const Abi *now, Abi *old)
{
    *old = (Abi){0};
    if (!file_stamp(path).size)
        return true;
    if (abi_file_read(invocation->arena, path, old, invocation->diags))
        return require_one_platform(old, path, now, invocation->diags);
    diag_note(invocation->diags, "it was left as it is; delete it to start afresh");
    return false;
}

// Whether an export that was not seen may have moved to `unread`, as it does in a split.
static bool may_have_moved(const Abi *now, const Export *export, const AbiLibrary *unread)
{
    const AbiLibrary *home = abi_member(now, export->library, NULL);
    return !unread->is_module && !map_get(&now->withheld, export->name) &&
           (!home || strings_contain(home->loads, unread->name));
}

// A library that was never compiled keeps its lines. One that is half built would lose some.
static bool carry_over_unbuilt(const Workspace *workspace, const Abi *old, Abi *now)
{
    Invocation *invocation = workspace->invocation;
    Map seen = {0};
    EACH_REF (export, now->exports)
        map_add(invocation->arena, &seen, export->name);
    EACH_REF (member, now->members) {
        if (!member->not_read)
            continue;
        const Image *image = model_find_image(workspace->model, member->name);
        if (!image || image->sources.count) {
            diag_error(invocation->diags, NOWHERE, "%s", member->not_read);
            diag_help(invocation->diags, "build it, then update the baseline");
            return false;
        }
        diag_warning(invocation->diags, NOWHERE, "%s", member->not_read);
        diag_note(invocation->diags, "its lines in the baseline stay as they were");
        EACH (export, old->exports)
            if (text_equal(export.library, member->name) ||
                (!map_get(&seen, export.name) && may_have_moved(now, &export, member)))
                vec_push(invocation->arena, &now->exports, export);
        EACH (demand, old->demands)
            if (text_equal(demand.library, member->name))
                vec_push(invocation->arena, &now->demands, demand);
    }
    abi_sort(now);
    return true;
}

static Status run_update(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace))
        return STATUS_TROUBLE;
    const char *path = baseline_path(&workspace);
    Abi old, now;
    Status status = read_project(&workspace, NULL, &now);
    if (status != STATUS_OK)
        return status;
    if (!now.members.count) {
        diag_error(invocation->diags, NOWHERE, "the project has no shared library or module");
        return STATUS_TROUBLE;
    }
    if (!read_replaced(invocation, path, &now, &old) || !carry_over_unbuilt(&workspace, &old, &now))
        return STATUS_TROUBLE;

    Buffer text = {.arena = invocation->arena}, out = {.arena = invocation->arena};
    abi_file_print(&text, &now);
    if (!output_replace_precious(path, text.data, text.size, invocation->diags))
        return STATUS_TROUBLE;
    Findings breaks = {.arena = invocation->arena};
    abi_compare(&old, &now, &breaks);
    buffer_printf(&out, "%s: ", path);
    print_count(&out, &now);
    if (breaks.list.count)
        buffer_printf(&out, "; accepted %zu break%s", breaks.list.count,
                      text_plural(breaks.list.count));
    buffer_add_char(&out, '\n');
    verdict_announce(invocation, &out);
    // A program that asked for a document gets one, with no findings.
    return verdict_is_text(invocation)
               ? STATUS_OK
               : verdict_deliver(invocation, &(Findings){.arena = invocation->arena}, NULL);
}

static Status run_diff(Invocation *invocation)
{
    const char *flag = front_end_chosen(invocation)->flag.name;
    if (flag)
        return command_misused(invocation, "`abi diff` compares files, and takes no %s", flag);
    const char *old_path = invocation->operands.items[1], *new_path = invocation->operands.items[2];
    Abi old, now;
    if (!abi_from_path(invocation->arena, old_path, false, &old, invocation->diags) ||
        !abi_from_path(invocation->arena, new_path, true, &now, invocation->diags) ||
        !require_one_platform(&old, old_path, &now, invocation->diags))
        return STATUS_TROUBLE;
    return deliver(invocation, &old, &now, NULL, old_path);
}

static Status run(Invocation *invocation)
{
    Strings operands = invocation->operands;
    const char *action = operands.count ? operands.items[0] : "";
    if (text_equal(action, "diff"))
        return operands.count == 3 ? run_diff(invocation)
                                   : command_misused(invocation, "`abi diff` takes OLD and NEW");
    if (!text_equal(action, "update") && !text_equal(action, "check"))
        return command_misused(invocation, "`abi` needs one of update, check and diff%s%s",
                               *action ? ", not " : "", action);
    if (text_equal(action, "update") && flag_given(invocation, &flag_update_baseline))
        return command_misused(invocation, "--update-baseline is for the findings of `abi check`");
    if (operands.count > 2)
        return command_misused(invocation, "`abi %s` takes one baseline at most", action);
    return text_equal(action, "update") ? run_update(invocation) : run_check(invocation);
}

const Command command_abi = {
    .name = "abi",
    .operands = "update [FILE] | check [FILE] | diff OLD NEW",
    .summary = "Guard the libraries' exports with a baseline",
    .description =
        "`update` writes every export of the project's shared libraries and modules to\n"
        "FILE, by default cleave.abi in the source folder. `check` reports those that\n"
        "have since gone or changed. Both compile what they must, and link nothing.\n"
        "\n"
        "`diff` compares two builds, with no project. OLD and NEW are each a library, a\n"
        "folder of them or a baseline.\n"
        "\n"
        "A symbol that moved to a library which its old one loads is no break, nor is a copy\n"
        "of inline or template code that is no longer emitted.",
    .flags = FLAGS(VERDICT_FLAGS),
    .uses_build_folder = true,
    .takes_any_front_end = true,
    .rank = 130,
    .run = run,
};
