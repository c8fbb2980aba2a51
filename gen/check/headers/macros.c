// wrong-api-macro, from declarations: on Linux every library's macro means the same, so the fault
// leaves no trace until someone builds for Windows.
#include "base/file.h"
#include "check/checker.h"
#include "check/headers/headers.h"
#include "obj/cxx_name.h"
#include "obj/demangle.h"
#include "source/explicit.h"

const Mark *header_mark(const Declaration *declaration)
{
    if (declaration->mark.macro)
        return &declaration->mark;
    const Declaration *owner = declaration->kind == DECLARED_CLASS ? NULL : declaration->owner;
    return owner && owner->mark.macro ? &owner->mark : NULL;
}

const Part *header_part(const Definition *definition)
{
    return definition->unit->source ? definition->unit->source->part : NULL;
}

bool header_is_thread_local(const Definition *definition)
{
    return definition->symbol->kind == SYMBOL_THREAD_DATA ||
           cxx_name_is_emulated_tls(definition->name->text);
}

static bool is_data_shared_by_parts(const Definition *definition)
{
    if (definition->symbol->kind != SYMBOL_DATA || cxx_name_is_table(definition->name->text))
        return false;
    for (const Import *import = definition->name->imports; import; import = import->next)
        if (import->provider == definition &&
            import->node->image->target == definition->node->image->target)
            return true;
    return false;
}

bool header_macro_suits(const Definition *definition, const char *macro)
{
    const Image *image = definition->node->image;
    const Part *own = header_part(definition);
    if (own && text_equal(own->api.macro, macro))
        return true;
    EACH (part, image->parts)
        if (text_equal(part->api.macro, macro))
            return true;
    // A library's own macro exports from all its parts, so none of them imports.
    return text_equal(image->target->api.macro, macro) && !is_data_shared_by_parts(definition);
}

MacroOwner header_macro_owner(const Model *model, const char *macro)
{
    EACH (target, model->targets) {
        if (text_equal(target->api.macro, macro))
            return (MacroOwner){target->name, target, target->api};
        EACH (part, target->parts)
            if (text_equal(part->api.macro, macro))
                return (MacroOwner){part->name, target, part->api};
    }
    return (MacroOwner){0};
}

const char *header_written_macro(const Index *index, const char *path, const Mark *mark)
{
    const File *file = survey_find(index->survey, path);
    if (file && mark->length)
        EACH (use, file->uses)
            if (use.end == mark->offset + mark->length)
                return use.macro;
    return mark->macro;
}

bool header_is_marked_on_windows(Index *index, const Declaration *declaration)
{
    const Mark *mark = header_mark(declaration);
    const char *written = header_written_macro(index, declaration->file, mark);
    const char *text = index_windows_text(index, declaration, written);
    // A library's own macro may await a define that only a build for Windows sets.
    return text && (*text || (text_equal(written, mark->macro) &&
                              map_get(&index->survey->importing, written)));
}

static bool is_imported_by(const Definition *definition, const Target *target)
{
    for (const Import *import = definition->name->imports; import; import = import->next)
        if (import->node->image && import->node->image->target == target)
            return true;
    return false;
}

// Whether it is known what the macro expands to here, and that the definition should have another.
static bool can_judge(const Index *index, const Definition *definition, MacroOwner owner)
{
    const Target *home = definition->node->image->target;
    // Where a library's own header never imports, its one macro serves all its parts.
    if (home == owner.target)
        return owner.api.header || !text_equal(owner.api.macro, home->api.macro) ||
               map_get(&index->survey->importing, owner.api.macro);
    if (owner.target->kind != KIND_SHARED)
        return home->kind == KIND_SHARED && definition->exposure == HIDDEN_IN_OBJECT;
    const Dialect *dialect = &index->survey->dialects[definition->unit->source->compile->index];
    if (!owner.api.define || dialect_defines(dialect, owner.api.define))
        return false;
    // googlemock has no macro but googletest's, which neither library's define switches.
    const Api *own = &header_part(definition)->api;
    if (home->kind == KIND_SHARED)
        return own->define && own->macro &&
               (map_get(&index->survey->defined, own->macro) ||
                map_get(&index->survey->tested, owner.api.define));
    // A program's entry point, or a hook that the library leaves to its host.
    return !text_equal(definition->name->text, "main") && !is_imported_by(definition, owner.target);
}

// Whether the build file that declares the library names something that the macro's #if tests. It
// may set that for Windows alone.
static bool might_be_switched(const Index *index, const Target *home, const char *macro)
{
    Arena *arena = index->arena;
    const Survey *survey = index->survey;
    const char *path =
        home->place.file ? model_source_path(arena, survey->model, home->place.file) : "";
    const char *text = file_read(arena, path, NULL, NULL);
    const Files *definers = map_get(&survey->defined, macro);
    for (size_t i = 0; text && definers && i < definers->count; i++)
        EACH (define, definers->items[i]->directives.defines)
            for (const Condition *test = define.condition; test && text_equal(define.name, macro);
                 test = test->previous)
                EACH (word, test->words)
                    if (*word != '_' && strchr(word, '_') &&
                        !text_equal(word, "BUILD_SHARED_LIBS") &&
                        !map_get(&survey->defined, word) && strstr(text, word))
                        return true;
    return false;
}

// Whether the macro is dllimport even where the definition is compiled. That of a library which was
// merged into this one is: nothing sets its define any more.
static bool always_imports(Index *index, const Definition *definition, const char *macro)
{
    const Api *own = &header_part(definition)->api;
    const Target *home = definition->node->image->target;
    if (home->kind != KIND_SHARED || !own->macro || !own->define)
        return false;
    const Source *source = definition->unit->source;
    const char *generated_switch = map_get(&index->survey->generated, macro);
    const char *text = index_macro_text(index, source, macro, FOR_WINDOWS);
    bool imports = generated_switch
                       ? text && *text &&
                             !dialect_defines(&index->survey->dialects[source->compile->index],
                                              generated_switch)
                       : text && strstr(text, "dllimport");
    return imports && (model_rules(index->survey->model)->needs_dllimport ||
                       !might_be_switched(index, home, macro));
}

bool header_is_stray_macro(Index *index, const Definition *definition, const char *macro)
{
    if (header_macro_owner(index->survey->model, macro).target)
        return false;
    return definition->node->image->target->parts.count > 1 ||
           !index_macro_text(index, definition->unit->source, macro, FOR_THIS_BUILD) ||
           header_macro_defect(index, definition, macro) ||
           always_imports(index, definition, macro);
}

const char *header_customary_macro(Index *index, const Definition *definition,
                                   const Declaration *declaration, const char *macro)
{
    const File *file = survey_find(index->survey, declaration->file);
    if (!file || !file->uses.count || declaration->mark.macro)
        return macro;
    const char *usual = file->uses.items[0].macro;
    bool serves =
        !vec_any(file->uses, use, !text_equal(use.macro, usual)) &&
        !header_macro_owner(index->survey->model, map_get(&index->survey->marking, usual)).target &&
        !header_is_stray_macro(index, definition, usual);
    return serves ? usual : macro;
}

// A name may be defined in several images, and the macro need suit only one. Returns the one that
// the declaration is about, if it suits none.
static const Definition *misdeclared(const Name *name, const char *macro, bool is_copy)
{
    const Definition *meant = NULL;
    for (const Definition *it = name->definitions; it; it = it->next) {
        if (!it->node->image)
            continue;
        if (header_macro_suits(it, macro))
            return NULL;
        bool is_own = it->unit->home == it->node && unit_compile(it->unit);
        if (is_own && (is_copy || it->symbol->binding != BINDING_WEAK) &&
            (!meant || it->exposure == EXPORTED || meant->exposure != EXPORTED))
            meant = it;
    }
    return meant;
}

static void describe(const Checker *checker, Finding *finding, const char *macro, MacroOwner owner)
{
    Findings *findings = checker->findings;
    Arena *arena = findings->arena;
    const Definition *definition = finding->definition;
    const char *right = header_part(definition)->api.macro;
    if (!owner.target) {
        finding->cause = macro;
        finding->message = text_format(arena,
                                       "%s is defined in %s, but is declared with %s, which no "
                                       "library owns and which always imports",
                                       finding->name, finding->image, macro);
    } else if (text_equal(definition->node->image->target->api.macro, macro)) {
        finding->message = text_format(arena,
                                       "%s is data that other parts of %s use, but is declared "
                                       "with %s, which exports from all of them",
                                       finding->name, owner.name, macro);
    } else {
        finding->message =
            text_format(arena, "%s is defined in %s, but is declared with %s, the macro of %s",
                        finding->name, finding->image, macro, owner.name);
    }
    if (definition->exposure == EXPORTED)
        finding_note(findings, finding, "this links on Linux and macOS, but not on Windows");
    finding->help =
        right ? text_format(arena, "replace %s with %s", macro, right)
              : text_format(arena, "remove %s, or move the definition into %s", macro, owner.name);
    finding->is_fixable = right != NULL;
    if (right && !text_equal(right, header_right_macro(checker->index, definition))) {
        finding->help = text_format(
            arena,
            "define %s, to export if %s is set and otherwise to import; then run `cleave fix`",
            right, header_part(definition)->api.define);
        finding->is_fixable = false;
    }
}

static void judge(const Checker *checker, const Declaration *declaration, const Name *name)
{
    const Graph *graph = checker->graph;
    Findings *findings = checker->findings;
    const char *macro = header_mark(declaration)->macro;
    // A vtable is a weak symbol, and is judged only to account for a missing export.
    bool is_class = declaration->kind == DECLARED_CLASS;
    const Definition *definition =
        misdeclared(name, macro, is_class || declaration->kind == DECLARED_INSTANTIATION);
    if (!definition || (is_class && !exports_is_missing(checker, definition)))
        return;
    MacroOwner owner = header_macro_owner(graph->model, macro);
    if (!owner.target)
        macro = header_written_macro(checker->index, declaration->file, header_mark(declaration));
    if (owner.target ? !can_judge(checker->index, definition, owner)
                     : !always_imports(checker->index, definition, macro) ||
                           !header_is_marked_on_windows(checker->index, declaration))
        return;
    Finding *finding = findings_add_about(findings, CODE_WRONG_API_MACRO, definition);
    if (finding->location.file)
        return;
    finding->location = header_place(graph->model, declaration);
    if (declaration->owner && !declaration->mark.macro)
        finding->cause = declaration->owner->name;
    describe(checker, finding, macro, owner);
    for (const Import *import = name->imports; import; import = import->next)
        if (import->provider == definition)
            finding_add_import(findings, finding, import);
}

typedef VEC(const Name *) Names;

static const char *template_name(Arena *arena, const Declaration *instantiation)
{
    return text_until(arena, instantiation->name, "<(");
}

// Lists the symbol under each template of `by_template` that is among its scopes.
static void index_by_template(Arena *arena, const Map *by_template, const Name *name)
{
    if (cxx_name_mangling(name->text) != MANGLING_ITANIUM || !cxx_name_is_instance(name->text))
        return;
    Strings scopes = explicit_scopes(arena, demangle(arena, name->text));
    EACH (scope, scopes) {
        Names *names = map_get(by_template, scope);
        if (names)
            vec_push(arena, names, name);
    }
}

// One symbol stands for all of an instantiation's. Namespaces are not compared, so any instance
// that the macro suits clears it.
static const Name *misdeclared_instance(Index *index, const Declaration *declaration, Names names)
{
    Arena *arena = index->arena;
    Explicit written = {
        .is_class = true, .name = template_name(arena, declaration), .spelling = declaration->name};
    const Name *meant = NULL;
    EACH (name, names) {
        const char *demangled = index_demangle(index, name->text);
        if (!explicit_is_spelled_in(arena, &written, demangled))
            continue;
        const Definition *definition = misdeclared(name, declaration->mark.macro, true);
        if (!definition)
            return NULL;
        if (!meant && definition->exposure == EXPORTED &&
            index_sees(index, definition->unit->source, declaration->file))
            meant = name;
    }
    return meant;
}

static void judge_instantiations(const Checker *checker)
{
    const Graph *graph = checker->graph;
    Index *index = checker->index;
    Arena *arena = index->arena;
    Declarations marked = {0};
    Map by_template = {0};
    EACH (declaration, index->declarations)
        if (declaration->kind == DECLARED_INSTANTIATION) {
            vec_push(arena, &marked, declaration);
            map_put(arena, &by_template, template_name(arena, declaration), NEW(arena, Names));
        }
    // The real instantiation may be in an object that is missing, and a user's copy pass for it.
    if (!marked.count || !graph->is_complete)
        return;
    EACH (name, graph->names)
        if (name->definitions && name->definitions->node->image)
            index_by_template(arena, &by_template, name);
    EACH (declaration, marked) {
        const Names *names = map_get(&by_template, template_name(arena, declaration));
        const Name *name = misdeclared_instance(index, declaration, *names);
        if (name)
            judge(checker, declaration, name);
    }
}

// What the graph would hold for a definition in `source`, had that compiled.
static Name *placeholder_name(Arena *arena, const Node *node, const Source *source,
                              const char *text)
{
    Name *name = NEW(arena, Name);
    Symbol *symbol = NEW(arena, Symbol);
    Unit *unit = NEW(arena, Unit);
    *symbol = (Symbol){.name = text, .flags = SYMBOL_DEFINED};
    *unit = (Unit){.label = source->path, .source = source, .home = node};
    *name = (Name){.text = text, .definitions = NEW(arena, Definition)};
    *name->definitions = (Definition){.name = name, .symbol = symbol, .unit = unit, .node = node};
    return name;
}

// On Windows, a source that defines what a wrong macro imports does not compile. Its text says
// what it would define. Returns those names, by their text.
static Map read_failed_sources(const Graph *graph, Index *index)
{
    Arena *arena = index->arena;
    SourceList failed = {0};
    Map by_path = {0}, names = {0};
    EACH (node, graph->nodes) {
        if (node->is_read || !model_rules(graph->model)->needs_dllimport)
            continue;
        EACH_REF (source, node->image->sources) {
            const File *file = survey_source(index->survey, source);
            if (file && !file_exists(model_build_path(arena, graph->model, source->object))) {
                vec_push(arena, &failed, source);
                map_put(arena, &by_path, file->path, source);
            }
        }
    }
    index_read_sources(index, failed);
    EACH (declaration, index->declarations) {
        const Source *source =
            declaration->is_definition ? map_get(&by_path, declaration->file) : NULL;
        if (!source || declaration->kind == DECLARED_CLASS)
            continue;
        const Node *node = graph->nodes.items[source->part->image->index];
        EACH (symbol, declaration->symbols)
            map_put(arena, &names, symbol, placeholder_name(arena, node, source, symbol));
    }
    return names;
}

void check_declared_macros(const Checker *checker)
{
    const Graph *graph = checker->graph;
    Index *index = checker->index;
    Map uncompiled = read_failed_sources(graph, index);
    EACH (declaration, index->declarations) {
        if (!header_mark(declaration) || declaration->is_inline)
            continue;
        EACH (symbol, declaration->symbols) {
            const Name *name = graph_find(graph, symbol);
            if (!name || !name->definitions)
                name = map_get(&uncompiled, symbol);
            if (name)
                judge(checker, declaration, name);
        }
    }
    judge_instantiations(checker);
}
