// Many a Makefile compiles and links in one step, which leaves no object, and few list each
// object's headers. The build's own compiler makes both again, in a scratch folder.
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "base/scratch_folder.h"
#include "import/commands/project.h"
#include "model/language.h"

static void run_compiler(void *context, size_t index, Worker worker)
{
    CompileStep *unit = ((CompileSteps *)context)->items[index];
    const Compile *compile = unit->source.compile;
    Strings command = compile_command(worker.arena, compile, STRINGS("-w", "-MF", unit->depfile));
    vec_append(worker.arena, &command,
               unit->state == STEP_UNBUILT ? STRINGS("-MD", "-c", "-o", unit->source.object)
                                           : STRINGS("-M"));
    Language language;
    if (compile->language <= LANGUAGE_CXX &&
        (!language_of(unit->source.path, &language) || language != compile->language))
        vec_push(worker.arena, &command, compile->language == LANGUAGE_C ? "-xc" : "-xc++");
    vec_push(worker.arena, &command, unit->source.path);

    if (process_output(worker.arena, command, unit->folder))
        unit->state = STEP_FRESH;
    else if (unit->state == STEP_FRESH) // it compiled once, so something has changed
        unit->state = STEP_STALE;
}

// Automake renames x.Tpo once the compiler has succeeded.
static const char *find_depfile(Arena *arena, const char *written)
{
    if (!written || file_exists(written))
        return written;
    Strings endings = STRINGS(".Plo", ".Po", ".d");

    EACH (ending, endings) {
        const char *path = path_with_extension(arena, written, ending);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

static bool lacks_headers(const Build *build, CompileStep *unit)
{
    // Ninja moves each list into its log.
    if ((build->ninja && unit->depfile) || model_rules(build->model)->has_msvc_rules)
        return false;
    unit->depfile = find_depfile(build->arena, unit->depfile);
    return !unit->depfile && unit->source.compile->language != LANGUAGE_ASM;
}

bool project_fill_gaps(Build *build)
{
    Arena *arena = build->arena;
    CompileSteps wanting = {0};
    const char *scratch = NULL;
    EACH (unit, build->units) {
        bool is_lost = unit->state == STEP_UNBUILT && unit->was_not_kept;
        if (!unit->source.compile ||
            !(is_lost || (unit->state == STEP_FRESH && lacks_headers(build, unit))))
            continue;
        if (!scratch && !(scratch = scratch_folder_make(arena, NULL, build->diags)))
            return false;
        unit->depfile = text_format(arena, "%s/%zu.d", scratch, wanting.count);
        if (is_lost)
            unit->source.object = text_format(arena, "%s/%zu.o", scratch, wanting.count);
        vec_push(arena, &wanting, unit);
    }
    return parallel_run(arena, (Tasks){wanting.count, run_compiler, &wanting, .label = "Compiling"},
                        build->diags);
}
