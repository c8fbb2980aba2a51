// wrong-api-macro after a merge in a manifest. The old library's export header is no longer
// generated, so its sources do not compile, and only their text can be judged.

#include "base/path.h"
#include "check/checker.h"
#include "check/headers/headers.h"

#define ENDING "_export.h"

// The library that failed to compile the file, if cleave generates its export header; else NULL.
static const Target *failed_library(const Graph *graph, const File *file)
{
    const Part *part = file->source ? file->source->part : NULL;
    bool has_failed = part && !graph->nodes.items[part->image->index]->is_read;
    return has_failed && target_is_library(part->target) && part->target->api.header ? part->target
                                                                                     : NULL;
}

static bool is_generated(const Model *model, const char *header)
{
    EACH (part, model->parts)
        if (text_equal(part->api.header, header) || text_equal(part->target->api.header, header))
            return true;
    return false;
}

static unsigned line_at(Arena *arena, const char *path, size_t offset)
{
    Lexer file = lexer_open(arena, path);
    return 1 + (unsigned)text_count_newlines(file.text, offset < file.size ? offset : file.size);
}

LostHeaders header_find_lost(const Graph *graph, const Index *index)
{
    Arena *arena = index->arena;
    LostHeaders all = {0};
    Map by_name = {0};
    EACH (file, index->survey->files) {
        const Target *library = failed_library(graph, file);
        EACH (include, file->directives.includes) {
            if (!library || include.file || include.angled || !text_ends(include.name, ENDING) ||
                strchr(include.name, '/') ||
                !directives_always_include(&file->directives, &include) ||
                is_generated(graph->model, include.name))
                continue;
            LostHeader *lost = map_get(&by_name, include.name);
            if (!lost) {
                Place place = {path_shorten(graph->model->source_dir, file->path),
                               line_at(arena, file->path, include.end)};
                *(lost = NEW(arena, LostHeader)) = (LostHeader){
                    include.name,
                    api_macro_stem(arena, text_replace(arena, include.name, ENDING, "")), library,
                    place};
                map_put(arena, &by_name, include.name, lost);
                vec_push(arena, &all, lost);
            }
            lost->successor = lost->successor == library ? library : NULL;
        }
    }
    return all;
}

void check_lost_headers(const Checker *checker)
{
    Arena *arena = checker->arena;
    LostHeaders all = header_find_lost(checker->graph, checker->index);
    EACH (lost, all) {
        const Target *library = lost->successor;
        const char *macro = text_concat(arena, lost->stem, "_API");
        if (!library || map_get(&checker->index->survey->defined, macro))
            continue;
        Finding *finding =
            findings_add(checker->findings, CODE_WRONG_API_MACRO, macro, library->name);
        finding->location = lost->place;
        finding->message = text_format(arena, "%s includes %s for %s, which no library owns",
                                       library->name, lost->header, macro);
        finding->help = text_format(arena, "if its library was merged into %s, use %s and %s",
                                    library->name, library->api.header, library->api.macro);
        finding->is_fixable = true;
    }
}
