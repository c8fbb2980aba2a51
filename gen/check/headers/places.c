// Finds the declaration to show for a symbol: the one that a maintainer would edit.
#include "base/path.h"
#include "check/headers/headers.h"

Place header_place(const Model *model, const Declaration *declaration)
{
    return (Place){path_shorten(model->source_dir, declaration->file), declaration->line};
}

// The source that defines the symbol, or else one that uses it. May be NULL.
static const Source *related_source(const Graph *graph, const PlaceQuery *wanted)
{
    if (wanted->definition && wanted->definition->unit->source)
        return wanted->definition->unit->source;
    const Name *name = graph_find(graph, wanted->symbol);
    for (const Definition *it = name ? name->definitions : NULL; it; it = it->next)
        if (it->unit->source)
            return it->unit->source;
    for (const Import *it = name ? name->imports : NULL; it; it = it->next)
        if (it->uses.count && it->uses.items[0].unit->source)
            return it->uses.items[0].unit->source;
    return NULL;
}

typedef enum {
    RANK_NONE,
    RANK_UNSEEN_SOURCE,
    RANK_SOURCE,
    RANK_UNSEEN_HEADER,
    RANK_HEADER
} PlaceRank;

// Two libraries may each have a hidden function of one name, so it matters what the source sees.
static PlaceRank place_best(Index *index, PlaceQuery *wanted, const Source *source,
                            Declarations found)
{
    PlaceRank best = RANK_NONE;
    EACH (declaration, found) {
        const File *file = survey_find(index->survey, declaration->file);
        bool is_seen = source && index_sees(index, source, declaration->file);
        PlaceRank rank = file && file->is_source ? RANK_UNSEEN_SOURCE : RANK_UNSEEN_HEADER;
        if (rank + is_seen > best) {
            best = rank + is_seen;
            wanted->place = header_place(index->survey->model, declaration);
        }
    }
    return best;
}

// Places each symbol as well as what has been read allows. Returns the sources of those that may
// do better, and forgets the others' sources.
static SourceList place_all(Index *index, PlaceQuery *symbols, const Source **sources, size_t count)
{
    SourceList unsure = {0};
    for (size_t i = 0; i < count; i++) {
        if (!sources[i] && symbols[i].place.file)
            continue;
        Declarations found = index_find(index, symbols[i].symbol);
        if (place_best(index, &symbols[i], sources[i], found) == RANK_HEADER)
            sources[i] = NULL;
        if (sources[i])
            vec_push(index->arena, &unsure, sources[i]);
    }
    return unsure;
}

void header_locate(const Graph *graph, Index *index, PlaceQuery *symbols, size_t count)
{
    const Source **sources = NEW_ARRAY(index->arena, const Source *, count);
    Strings names = {0};
    for (size_t i = 0; i < count; i++) {
        sources[i] = related_source(graph, &symbols[i]);
        vec_push(index->arena, &names, symbols[i].symbol);
    }
    index_expect(index, names);
    index_read_included(index, place_all(index, symbols, sources, count));
    index_read_sources(index, place_all(index, symbols, sources, count));
    place_all(index, symbols, sources, count);
    // A header that was read as C declares none of the names that C++ takes from it.
    for (size_t i = 0; i < count; i++)
        if (!symbols[i].place.file)
            place_best(index, &symbols[i], sources[i],
                       index_find_namesakes(index, symbols[i].symbol));
}

void header_locate_findings(const Graph *graph, Index *index, Findings *findings)
{
    VEC(PlaceQuery) wanted = {0};
    VEC(Finding *) unplaced = {0};
    EACH (finding, findings->list)
        if (*finding->symbol && !finding->location.file) {
            vec_push(index->arena, &unplaced, finding);
            vec_push(index->arena, &wanted,
                     (PlaceQuery){finding->symbol, finding->definition, NOWHERE});
        }
    header_locate(graph, index, wanted.items, wanted.count);
    for (size_t i = 0; i < unplaced.count; i++)
        unplaced.items[i]->location = wanted.items[i].place;
}
