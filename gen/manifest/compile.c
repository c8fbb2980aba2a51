// Nothing here depends on `split` for ELF with generated headers, so a flip compiles nothing.
#include "manifest/compile.h"

#include "base/buffer.h"
#include "base/path.h"
#include "manifest/declaration.h"
#include "manifest/layout.h"
#include "manifest/outside.h"
#include "manifest/usage.h"
#include "manifest/views.h"
#include "model/compile_line.h"
#include "model/language.h"

// A compile command being put together.
typedef struct {
    Arena *arena, *scratch;
    const Spec *spec;
    Compile *compile;
} CompileBuilder;

// The commands that one target has needed so far, by part, language and matching `file_flags`.
typedef struct {
    Arena *arena, *scratch;
    Walker *walker;
    Target *target;
    Diags *diags;
    Map compiles;
    Buffer key;
    bool missing[LANGUAGE_COUNT];
} CompileCache;

static void add(const CompileBuilder *builder, const char *name, const char *value)
{
    Compile *compile = builder->compile;
    Strings words = toolchain_compile_words(&builder->spec->toolchain, compile->language, name);
    toolchain_fill(builder->arena, &compile->flags, words, value);
}

static void add_words(const CompileBuilder *builder, Strings words)
{
    vec_append(builder->arena, &builder->compile->flags, words);
}

// nvcc splits a value at commas, then hands it to a shell inside double quotes.
static void add_value(const CompileBuilder *builder, const char *name, const char *value)
{
    if (builder->compile->language == LANGUAGE_CUDA)
        value = text_escape(builder->arena, text_escape(builder->scratch, value, "\\$`"), "\\,");
    add(builder, name, value);
}

// nvcc has -O and -W flags of its own, with other meanings, so these must bypass it.
static void add_common_flags(const CompileBuilder *builder, Strings flags)
{
    EACH (flag, flags) {
        if (builder->compile->language == LANGUAGE_CUDA &&
            (text_starts(flag, "-O") || text_starts(flag, "-W")))
            add(builder, "host_flag", text_escape(builder->arena, flag, ","));
        else
            vec_push(builder->arena, &builder->compile->flags, flag);
    }
}

static CompileBuilder start(Arena *arena, Arena *scratch, const Spec *spec, Language language)
{
    CompileBuilder builder = {arena, scratch, spec,
                              model_add_compile(arena, spec->model, language)};
    builder.compile->compiler = toolchain_compiler(&spec->toolchain, language);
    builder.compile->folder = spec->model->build_dir;
    add(&builder, "always", NULL);
    return builder;
}

static void add_target_flags(const CompileBuilder *builder, const Target *target)
{
    const TargetSpec *declared = spec_target(builder->spec, target);
    Language language = builder->compile->language;
    const char *buildtype = settings_get(builder->spec->settings->general, "buildtype");
    add(builder, buildtype ? buildtype : "debug", NULL);
    if (declared->standards[language])
        add(builder, "std", declared->standards[language]);
    if (target->kind != KIND_EXECUTABLE)
        add(builder, "pic", NULL);
    add(builder, target->visibility == VISIBILITY_HIDDEN ? "hidden" : "visible", NULL);
    if (target->visibility == VISIBILITY_COMPUTED)
        add(builder, "computed", NULL);
    if (target->rdc)
        add(builder, "rdc", NULL);
    add_words(builder, declared->architectures[language]);
    if (declared->languages[LANGUAGE_CUDA])
        add(builder, "beside_cuda", NULL);
}

static void add_build_defines(const CompileBuilder *builder, const Part *part)
{
    const Target *target = part->target;
    const TargetSpec *declared = spec_target(builder->spec, target);
    if (!target->api.define)
        return;
    // A project's own header, like PyTorch's, tells a split from a merge by which define it sees.
    if (target->api.header || !declared->split)
        add(builder, "define", target->api.define);
    if (!declared->declares_parts)
        return;
    bool one_dll = !declared->split && model_rules(builder->spec->model)->needs_dllimport;
    EACH (each, target->parts)
        if ((each == part || one_dll) && (each->api.header || declared->split))
            add(builder, "define", each->api.define);
}

static void add_include(const CompileBuilder *builder, Map *seen, const char *folder)
{
    if (folder && map_add(builder->scratch, seen, folder))
        add_value(builder, "include", folder);
}

// Nearer folders are searched first, so that a library's own header beats another's of that name.
static void add_includes(const CompileBuilder *builder, const Part *part, Usages usages)
{
    const Spec *spec = builder->spec;
    Map seen = {0};
    add_include(builder, &seen, LAYOUT_HEADERS);
    add_include(builder, &seen, spec_target(spec, part->target)->shared.view);
    add_include(builder, &seen, spec->common_view);
    for (size_t i = usages.count; i--;) {
        add_include(builder, &seen, usages.items[i]->view);
        EACH (folder, usages.items[i]->include_dirs)
            add_include(builder, &seen, layout_from_build(builder->scratch, spec->paths, folder));
    }
    Strings views = views_below(builder->scratch, spec, part);
    EACH (view, views)
        add_include(builder, &seen, view);
}

// Nearer flags come last, so that the nearest setting wins.
static void add_usages(const CompileBuilder *builder, const Part *part, Usages usages)
{
    static const char *const VARIABLES[LANGUAGE_COUNT] = {
        [LANGUAGE_C] = "CFLAGS", [LANGUAGE_CXX] = "CXXFLAGS"};
    const Spec *spec = builder->spec;
    Language language = builder->compile->language;
    add_includes(builder, part, usages);
    add_words(builder, settings_words(builder->arena, spec->settings->variables, "CPPFLAGS"));
    add_words(builder,
              settings_words(builder->arena, spec->settings->variables, VARIABLES[language]));
    EACH (usage, usages) {
        EACH_REF (package, usage->packages)
            add_common_flags(builder, package->cflags);
        EACH (define, usage->defines)
            add_value(builder, "define", define);
        add_common_flags(builder, usage->flags);
        add_words(builder, usage->language_flags[language]);
    }
}

static void check_compiler(CompileCache *cache, const Input *input)
{
    const Toolchain *toolchain = &cache->walker->spec->toolchain;
    const char *key =
        text_concat(cache->scratch, "missing.",
                    language_key(input->language == LANGUAGE_ASM ? LANGUAGE_C : input->language));
    const char *reason = toolchain_word(toolchain, key);
    if (!reason || cache->missing[input->language])
        return;
    cache->missing[input->language] = true;
    declaration_error(cache->diags, declaration_of_target(cache->target), "sources",
                      "'%s' needs a %s compiler, but %s", input->path,
                      language_title(input->language), reason);
    diag_help(cache->diags, "install one, or list such sources only if `has_language \"%s\"`",
              language_key(input->language));
}

static const Compile *compile_input(CompileCache *cache, const Part *part, const Input *input)
{
    const Spec *spec = cache->walker->spec;
    const TargetSpec *declared = spec_target(spec, cache->target);
    cache->key.size = 0;
    buffer_add_char(&cache->key, (char)('0' + input->language));
    EACH_REF (entry, declared->file_flags)
        buffer_add_char(&cache->key, glob_set_match(&entry->match, input->name) ? 'y' : 'n');
    buffer_add(&cache->key, part->name);
    const char *key = buffer_text(&cache->key);
    const Compile *known = map_get(&cache->compiles, key);
    if (known)
        return known;

    check_compiler(cache, input);
    CompileBuilder builder = start(cache->arena, cache->scratch, spec, input->language);
    add_target_flags(&builder, cache->target);
    add_build_defines(&builder, part);
    add_usages(&builder, part, usage_for_compiling(cache->scratch, cache->walker, part));
    for (size_t i = 0; i < declared->file_flags.count; i++)
        if (key[i + 1] == 'y')
            add_words(&builder, declared->file_flags.items[i].flags);
    map_put(cache->scratch, &cache->compiles, text_copy(cache->scratch, key), builder.compile);
    return builder.compile;
}

static void add_header_compiles(const CompileCache *cache)
{
    Usages usages = usage_for_dependents(cache->scratch, cache->walker, cache->target);
    bool has_cuda = spec_target(cache->walker->spec, cache->target)->languages[LANGUAGE_CUDA];
    for (Language language = 0; language <= (has_cuda ? LANGUAGE_CUDA : LANGUAGE_CXX); language++) {
        CompileBuilder builder = start(cache->arena, cache->scratch, cache->walker->spec, language);
        add_target_flags(&builder, cache->target);
        add_usages(&builder, cache->target->parts.items[0], usages);
        cache->target->header_compiles[language] = builder.compile;
    }
}

static void refuse_lto(const Image *image, Diags *diags)
{
    const Compile *latest = NULL;
    EACH_REF (source, image->sources) {
        if (!source->compile || source->compile == latest)
            continue;
        latest = source->compile;
        const char *lto = NULL;
        EACH (flag, latest->flags)
            lto = text_equal(flag, "-fno-lto") ? NULL : text_starts(flag, "-flto") ? flag : lto;
        if (!lto || strings_contain(latest->flags, "-ffat-lto-objects"))
            continue;
        declaration_error(diags, declaration_of_target(image->target), "boundary",
                          "an automatic boundary cannot split LTO objects, and '%s' is compiled "
                          "with %s",
                          source->path, lto);
        diag_help(diags, "add -fno-lto to the `flags` of '%s', or set split = false", image->name);
        return;
    }
}

static void compile_target(Arena *arena, Walker *walker, Target *target, Diags *diags)
{
    Arena scratch = {0};
    const TargetSpec *declared = spec_target(walker->spec, target);
    CompileCache cache = {.arena = arena,
                          .scratch = &scratch,
                          .walker = walker,
                          .target = target,
                          .diags = diags,
                          .key = {.arena = &scratch}};
    if (target->images.count == 1)
        vec_reserve(arena, &target->images.items[0]->sources, declared->inputs.count);

    const char *ending = toolchain_word(&walker->spec->toolchain, "files.object");
    const char *folder = layout_object_folder(&scratch, target);
    const char *build_dir = walker->spec->paths.build_dir;
    bool has_plain_objects = path_is_plain(text_concat(&scratch, folder, ending));
    Source latest = {0};
    EACH_REF (input, declared->inputs) {
        Source source = {.path = input->path,
                         .object = input->prebuilt,
                         .part = input->part,
                         .position = (size_t)(input - declared->inputs.items),
                         .generated = input->generated};
        if (!input->prebuilt) {
            source.object = layout_object(arena, folder, input->path, ending);
            source.is_plain =
                has_plain_objects && input->has_plain_path && !path_below(build_dir, input->path);
            bool as_before = latest.compile && !declared->file_flags.count &&
                             source.part == latest.part &&
                             input->language == latest.compile->language;
            source.compile = as_before ? latest.compile : compile_input(&cache, source.part, input);
            latest = source;
        }
        vec_push(arena, &source.part->image->sources, source);
    }
    if (declared->is_divided && target->images.count && target->images.items[0]->parts.count > 1)
        refuse_lto(target->images.items[0], diags);
    if (target->headers.count)
        add_header_compiles(&cache);
    arena_free(&scratch);
}

Strings compile_machine_flags(Arena *arena, const Spec *spec)
{
    Strings given = settings_words(arena, spec->settings->variables, "CFLAGS"), kept = {0};
    vec_append(arena, &given, spec->usage.flags);
    vec_append(arena, &given, spec->usage.language_flags[LANGUAGE_C]);
    compile_add_machine_flags(arena, &kept, given, CHOOSES_ABI);
    return kept;
}

// For the C files that cleave writes: plain objects that any consumer can link.
static Compile *support_compile(Arena *arena, const Spec *spec)
{
    CompileBuilder builder = start(arena, arena, spec, LANGUAGE_C);
    add(&builder, "pic", NULL);
    add(&builder, "quiet", NULL);
    add_words(&builder, compile_machine_flags(arena, spec));
    return builder.compile;
}

// An object that knew nothing of the library's float ABI would not link with it, and one without
// its branch protection would turn that off.
static const Compile *start_compile(Arena *arena, const Spec *spec, const Target *library)
{
    Compile *compile = support_compile(arena, spec);
    const Compile *first = NULL; // the same one, split or merged
    EACH (image, library->images)
        EACH_REF (source, image->sources)
            if (source->compile && source->compile->language <= LANGUAGE_CXX &&
                (!first || source->compile->index < first->index))
                first = source->compile;
    if (first)
        compile_add_machine_flags(arena, &compile->flags, first->flags, CHOOSES_INSTRUCTIONS);
    return compile;
}

void compile_plan(Arena *arena, Spec *spec, Diags *diags)
{
    Walker walker = usage_walker(arena, spec);
    EACH (target, spec->model->targets)
        compile_target(arena, &walker, target, diags);
    spec->support_compile = support_compile(arena, spec);
    EACH (target, spec->model->targets) {
        TargetSpec *declared = spec_target(spec, target);
        if (model_rules(spec->model)->has_filters && target->kind == KIND_SHARED &&
            declared->declares_parts && target->boundary == BOUNDARY_MARKED)
            declared->start_compile = start_compile(arena, spec, target);
    }
    EACH (compile, spec->model->compiles)
        vec_push(arena, &spec->compile_states, outside_compile_state(arena, spec, compile));
}
