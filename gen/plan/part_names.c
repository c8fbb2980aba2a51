// Each member offers words: its folders, its archive, the first word of its file's name, and that
// whole name. So "libLLVMCodeGen.a(MachineInstr.cpp.o)" offers codegen, machine and machineinstr,
// once the start that all the archives share is gone. A part takes the word that covers most of it
// and least of the others.
#include "plan/part_names.h"

#include <ctype.h>

#include "base/path.h"

enum { LONGEST_WORD = 24 };

typedef struct {
    const char *text;
    double total;    // the weight of the members that offer it
    double in_part;  // of those in the part that is being named
    uint32_t member; // the latest that offered it
    size_t count;    // of those that did
} Word;

typedef VEC(Word *) Words;

typedef struct {
    Strings folders;
    const char *archive, *file;
} Path;

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    Map by_text, taken;
    Words *offers; // by member
} Namer;

static Path read_path(Arena *arena, const char *text)
{
    const char *open = text_ends(text, ")") ? strrchr(text, '(') : NULL;
    if (open)
        return (Path){.archive = path_base(text_slice(arena, text, (size_t)(open - text))),
                      open + 1};
    return (Path){text_split(arena, path_folder(arena, text), "/"), NULL, path_base(text)};
}

static bool starts_word(const char *text, size_t at)
{
    return !at || !isalnum((unsigned char)text[at - 1]) ||
           (isupper((unsigned char)text[at]) &&
            (islower((unsigned char)text[at - 1]) || islower((unsigned char)text[at + 1])));
}

// How many characters all of `texts` share, in whole words.
static size_t shared_start(Strings texts)
{
    size_t length = texts.count ? strcspn(texts.items[0], ".") : 0;
    EACH (text, texts)
        while (length && (strncmp(text, texts.items[0], length) != 0 ||
                          !isalnum((unsigned char)text[length]) || !starts_word(text, length)))
            length--;
    return length;
}

static double weight_of(const Namer *namer, uint32_t member)
{
    return 1 + (double)member_size(&namer->request->members.items[member]);
}

static void offer(Namer *namer, uint32_t member, const char *text, size_t length)
{
    Arena *arena = namer->arena;
    char *plain = text_restrict(
        arena, text_slice(arena, text, length < LONGEST_WORD ? length : LONGEST_WORD), "");
    for (char *c = plain; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (!isalpha((unsigned char)*plain))
        return;
    Word **slot = (Word **)map_slot(arena, &namer->by_text, plain);
    Word *word = *slot = *slot ? *slot : NEW(arena, Word);
    if (word->count && word->member == member)
        return;
    *word = (Word){plain, word->total + weight_of(namer, member), 0, member, word->count + 1};
    vec_push(arena, &namer->offers[member], word);
}

static void offer_words(Namer *namer)
{
    Arena *arena = namer->arena;
    VEC(Path) paths = {0};
    Strings archives = {0}, files = {0};
    EACH_REF (member, namer->request->members) {
        Path path = read_path(arena, member->match_path);
        if (text_starts(path.archive ? path.archive : "", "lib"))
            path.archive += strlen("lib");
        vec_push(arena, &paths, path);
        vec_push(arena, &files, path.file);
        if (path.archive)
            vec_push(arena, &archives, path.archive);
    }
    size_t archive_start = shared_start(archives), file_start = shared_start(files);
    for (uint32_t member = 0; member < paths.count; member++) {
        Path path = paths.items[member];
        for (size_t i = path.folders.count; i--;)
            offer(namer, member, path.folders.items[i], strcspn(path.folders.items[i], "."));
        if (path.archive)
            offer(namer, member, path.archive + archive_start,
                  strcspn(path.archive + archive_start, "."));
        const char *file = path.file + file_start;
        size_t whole = strcspn(file, ".)"), first = whole > 0;
        while (first < whole && isalnum((unsigned char)file[first]) && !starts_word(file, first))
            first++;
        // A word that only one file has says less than that file's name, which so comes first.
        offer(namer, member, file, whole);
        offer(namer, member, file, first);
    }
}

static const char *full_name(const Namer *namer, const char *word)
{
    const char *library = namer->request->library;
    return library ? text_format(namer->arena, "%s_%s", library, word) : word;
}

static const char *best_word(Namer *namer, const PlanPart *part)
{
    EACH (member, part->members)
        EACH (word, namer->offers[member])
            word->in_part += weight_of(namer, member);
    const char *best = NULL;
    double best_score = 0;
    EACH (member, part->members) {
        EACH (word, namer->offers[member]) {
            double share = word->in_part / word->total;
            double score = word->in_part * share * share * share;
            word->in_part = 0;
            if (score > best_score && word->count < namer->request->members.count &&
                !map_get(&namer->taken, full_name(namer, word->text))) {
                best_score = score;
                best = word->text;
            }
        }
    }
    return best;
}

void part_names_choose(Arena *arena, const PlanRequest *request, Strings labels, Plan *plan)
{
    Arena scratch = {0};
    Namer namer = {&scratch, request, .offers = NEW_ARRAY(&scratch, Words, request->members.count)};
    EACH (name, labels)
        map_add(&scratch, &namer.taken, name);
    EACH (name, request->taken_names)
        map_add(&scratch, &namer.taken, name);
    offer_words(&namer);
    EACH_REF (part, plan->parts) {
        if (part->name)
            continue;
        const char *word = best_word(&namer, part);
        const char *name = full_name(&namer, word ? word : "part");
        for (unsigned number = 2; !map_add(&scratch, &namer.taken, name); number++)
            name = full_name(&namer, text_format(&scratch, "part%u", number));
        part->name = text_copy(arena, name);
    }
    arena_free(&scratch);
}
