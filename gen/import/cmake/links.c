// Link commands, put together from the File API's fragments, and the links that they leave out.
#include "import/cmake/project.h"

// An executable's fragments open with its language's flags, which a host linker is not given.
static Strings linker_fragments(const CmakeTarget *target, const Compiler *compiler)
{
    Strings all = target->link_fragments;
    if (target->kind != KIND_EXECUTABLE || !compiler->host_linker.count || !all.count)
        return all;
    const char *first = all.items[0] + strspn(all.items[0], " ");
    bool is_for_linker = first[0] != '-' || text_starts(first, "-Wl,") ||
                         text_starts(first, "-l") || text_starts(first, "-L");
    return is_for_linker ? all : vec_from(all, 1);
}

static bool add_link_command(Project *project, const CmakeTarget *target)
{
    Arena *arena = project->build->arena;
    const Compiler *compiler = project_compiler(project, target->link_language);
    if (!compiler)
        return false;
    Strings arguments = {0};
    vec_append(arena, &arguments, target->link_flags);
    if (target->kind != KIND_EXECUTABLE && !text_equal(compiler->family, "clang-cl"))
        vec_push(arena, &arguments, "-shared");
    EACH_REF (source, target->sources)
        if (text_ends(source->path, ".def") && model_rules(project->build->model)->has_def_files)
            vec_push(arena, &arguments,
                     text_concat(arena, text_equal(compiler->family, "clang-cl") ? "/def:" : "",
                                 source->path));
    vec_append(arena, &arguments, codemodel_words(arena, linker_fragments(target, compiler)));
    build_link(project->build, project->images[target->index],
               compiler->host_linker.count ? compiler->host_linker : compiler->command, arguments);
    return true;
}

static bool exports_to_modules(const CmakeTarget *executable)
{
    EACH (fragment, executable->link_fragments)
        if (strstr(fragment, "--export-dynamic"))
            return true;
    return false;
}

// An archive has no link command: it takes the libraries that are built before it. And on ELF, a
// module that links an executable has nothing in its command to show for it.
static void add_implied_links(Project *project, const CmakeTarget *target, Image *image)
{
    EACH (dependency, target->dependencies) {
        const BuildImage *other = project->images[dependency->index];
        bool is_library = other && target_is_library(other->image->target);
        bool is_host =
            other && dependency->kind == KIND_EXECUTABLE && exports_to_modules(dependency);
        if ((target->kind == KIND_STATIC && is_library) || (target->kind == KIND_MODULE && is_host))
            build_add_link(project->build, image, (Link){.image = other->image, .keep = is_host});
    }
}

bool project_add_links(Project *project)
{
    EACH (target, project->codemodel.targets) {
        if (target->is_object_library)
            continue;
        add_implied_links(project, target, project->images[target->index]->image);
        if (target->kind != KIND_STATIC && !add_link_command(project, target))
            return false;
    }
    return true;
}
