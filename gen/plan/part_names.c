// Each member offers words: its folders, its archive, the start of its file's name, and that whole
// name. So "libLLVMCodeGen.a(MachineInstr.cpp.o)" offers codegen, machine and machineinstr, once
// the start that the archives share is gone. A part takes the word that covers most of it and least
// of the others; and a second, if that leaves most of it out.
#include "plan/part_names.h"

#include <ctype.h>

#include "base/path.h"
#include "plan/folders.h"

enum {
    LONGEST_WORD = 24,
    LEADING_WORDS = 2,   // how many of a file's words may stand for a family of files
    ENOUGH_PERCENT = 40, // of a part, for one word to name it
    FEWEST_FOR_TWO = 8,  // members; fewer are known by the largest
};

typedef struct {
    const char *text;
    double total;    // the weight of the members that offer it
    double in_part;  // of those in the part that is being named
    uint32_t member; // the latest that offered it
    size_t count;    // of those that did
} NameWord;

typedef VEC(NameWord *) NameWords;

typedef struct {
    Arena *arena;
    const PlanRequest *request;
    Map by_text, taken;
    NameWords *offers; // by member
} PartNamer;

static bool starts_word(const char *text, size_t at)
{
    return !at || !isalnum((unsigned char)text[at - 1]) ||
           (isupper((unsigned char)text[at]) &&
            (islower((unsigned char)text[at - 1]) || islower((unsigned char)text[at + 1])));
}

// Where the word that starts at or runs through `at` ends, in a name of that length.
static size_t word_end(const char *text, size_t at, size_t length)
{
    at += at < length && !isalnum((unsigned char)text[at]);
    at += at < length;
    while (at < length && isalnum((unsigned char)text[at]) && !starts_word(text, at))
        at++;
    return at;
}

// Takes off the first word that most of the names have, such as the library's own, while there is
// one. "LLVM" goes from "LLVMX86" too, although no word ends there.
static void drop_shared_start(Arena *arena, Strings names)
{
    for (;;) {
        const char *word = NULL;
        size_t lead = 0, count = 0, unchanged = 0;
        EACH (name, names) { // Boyer and Moore's vote
            const char *first = text_slice(arena, name, word_end(name, 0, strlen(name)));
            word = lead ? word : first;
            lead = text_equal(first, word) ? lead + 1 : lead - 1;
        }
        EACH (name, names)
            count += word && *word && text_starts(name, word);
        if (10 * count < 9 * names.count)
            return;
        EACH_REF (name, names) {
            const char *after = word ? text_after(*name, word) : NULL;
            const char *rest = after ? after + strspn(after, "_-") : "";
            if (rest == after ? isupper((unsigned char)*rest) : isalpha((unsigned char)*rest))
                *name = rest;
            else
                unchanged++;
        }
        if (2 * unchanged >= names.count)
            return;
    }
}

static const char *stem(Arena *arena, const char *name)
{
    return text_until(arena, name, ".)");
}

static const char *archive_stem(Arena *arena, const char *archive)
{
    const char *name = text_after(archive, "lib");
    return stem(arena, name ? name : archive);
}

// Automake and OpenSSL put the target's name first: libcurl_la-http.o, libdefault-lib-aes.o.
static const char *file_stem(Arena *arena, const char *path)
{
    const char *open = text_ends(path, ")") ? strrchr(path, '(') : NULL;
    const char *name = stem(arena, open ? open + 1 : path_base(path));
    Strings marks = STRINGS("_la-", "_a-", "-lib-", "-shlib-");
    EACH (mark, marks)
        if (text_starts(name, "lib") && strstr(name, mark))
            return strstr(name, mark) + strlen(mark);
    return name;
}

// Lower case, with one `_` for each run of other characters.
static char *plain_word(Arena *arena, const char *text)
{
    Strings words = text_split(arena, text_restrict(arena, text, ""), "_");
    return text_lower(arena, strings_join(arena, words, "_"));
}

static double weight_of(const PartNamer *namer, uint32_t member)
{
    return 1 + (double)member_size(&namer->request->members.items[member]);
}

static void offer(PartNamer *namer, uint32_t member, const char *text, size_t length)
{
    Arena *arena = namer->arena;
    const char *plain = plain_word(arena, text_slice(arena, text, length));
    if (!isalpha((unsigned char)*plain) || strlen(plain) > LONGEST_WORD)
        return;
    NameWord *word = MAP_VALUE(arena, &namer->by_text, plain, NameWord);
    if (word->count && word->member == member)
        return;
    *word = (NameWord){plain, word->total + weight_of(namer, member), 0, member, word->count + 1};
    vec_push(arena, &namer->offers[member], word);
}

// Each member's archive, as a word; NULL for one that is in none.
static const char **archive_words(Arena *arena, Members members)
{
    Strings stems = {0};
    Map first_of = {0};
    const char **words = NEW_ARRAY(arena, const char *, members.count);
    vec_reserve(arena, &stems, members.count);
    for (size_t i = 0; i < members.count; i++) {
        if (!text_ends(member_path(&members.items[i]), ")"))
            continue;
        words[i] = path_base(folders_holder(arena, member_path(&members.items[i])));
        if (!map_get(&first_of, words[i])) {
            vec_push(arena, &stems, archive_stem(arena, words[i]));
            map_put(arena, &first_of, words[i], (void *)&vec_last(stems));
        }
    }
    if (stems.count > 1)
        drop_shared_start(arena, stems);
    for (size_t i = 0; i < members.count; i++)
        words[i] = words[i] ? *(const char **)map_get(&first_of, words[i]) : NULL;
    return words;
}

static void offer_words(PartNamer *namer, const char **archives)
{
    Arena *arena = namer->arena;
    Members members = namer->request->members;
    Strings files = {0};
    EACH_REF (member, members)
        vec_push(arena, &files, file_stem(arena, member_path(member)));
    drop_shared_start(arena, files);
    for (uint32_t member = 0; member < members.count; member++) {
        Strings folders =
            text_split(arena, path_folder(arena, member_path(&members.items[member])), "/");
        for (size_t i = folders.count; i--;)
            offer(namer, member, folders.items[i], strcspn(folders.items[i], "."));
        if (archives[member])
            offer(namer, member, archives[member], strlen(archives[member]));
        // A word that only one file has says less than that file's name, which so comes first.
        const char *file = files.items[member];
        offer(namer, member, file, strlen(file));
        for (size_t words = 0, end = 0; words < LEADING_WORDS; words++)
            if ((end = word_end(file, end, strlen(file))) > 1)
                offer(namer, member, file, end);
    }
}

// A marked part is a library that others may name. An automatic one's file has the library's name.
static const char *full_name(const PartNamer *namer, const char *word)
{
    const char *library =
        namer->request->boundary == BOUNDARY_MARKED ? namer->request->library : NULL;
    return library ? text_format(namer->arena, "%s_%s", library, word) : word;
}

static bool is_free(const PartNamer *namer, const char *word)
{
    return *word && !map_get(&namer->taken, full_name(namer, word));
}

static double total_weight(const PartNamer *namer, Numbers members)
{
    double total = 0;
    EACH (member, members)
        total += weight_of(namer, member);
    return total;
}

static const NameWord *best_word(PartNamer *namer, Numbers members)
{
    EACH (member, members)
        EACH (word, namer->offers[member])
            word->in_part += weight_of(namer, member);
    const NameWord *best = NULL;
    double best_score = 0;
    EACH (member, members) {
        EACH (word, namer->offers[member]) {
            double share = word->in_part / word->total;
            double score = word->in_part * share * share * share;
            // A word that nearly every member has tells no part from another.
            bool is_everywhere = 20 * word->count > 19 * namer->request->members.count;
            word->in_part = 0;
            if (score > best_score && !is_everywhere && is_free(namer, word->text)) {
                best_score = score;
                best = word;
            }
        }
    }
    return best;
}

static const char *name_by_contents(PartNamer *namer, const PlanPart *part)
{
    const NameWord *first = best_word(namer, part->members);
    if (!first)
        return NULL;
    Numbers others = {0};
    EACH (member, part->members)
        if (!vec_any(namer->offers[member], word, word == first))
            vec_push(namer->arena, &others, member);
    double left_out = total_weight(namer, others) / total_weight(namer, part->members);
    if (part->members.count < FEWEST_FOR_TWO || 100 * (1 - left_out) >= ENOUGH_PERCENT)
        return first->text;
    const NameWord *second = best_word(namer, others);
    const char *both = second ? text_format(namer->arena, "%s_%s", first->text, second->text) : "";
    return strlen(both) <= LONGEST_WORD && is_free(namer, both) ? both : first->text;
}

static uint32_t member_of_largest_folder(const PartNamer *namer, const PlanPart *part)
{
    Map sizes = {0};
    uint32_t largest = 0;
    double most = 0;
    EACH (member, part->members) {
        double *size =
            MAP_VALUE(namer->arena, &sizes, namer->request->folders.items[member], double);
        if ((*size += weight_of(namer, member)) > most) {
            most = *size;
            largest = member;
        }
    }
    return largest;
}

// The largest folder's name, with as many of those above it as it takes to be new.
static const char *name_by_folder(const PartNamer *namer, const PlanPart *part,
                                  const char **archives)
{
    Arena *arena = namer->arena;
    uint32_t member = member_of_largest_folder(namer, part);
    const char *folder =
        archives[member] ? archives[member] : namer->request->folders.items[member];
    Strings segments = text_split(arena, folder, "/");
    for (size_t count = 1; count <= segments.count; count++) {
        Strings last = {segments.items + segments.count - count, count, 0};
        // CMake's objects lie below TARGET.dir.
        const char *word =
            text_ends(folder, ".dir") ? "" : plain_word(arena, strings_join(arena, last, "_"));
        if (is_free(namer, word))
            return word;
    }
    return is_free(namer, "top") ? "top" : NULL;
}

void part_names_choose(Arena *arena, const PlanRequest *request, Strings labels, Plan *plan)
{
    Arena scratch = {0};
    PartNamer namer = {&scratch, request,
                       .offers = NEW_ARRAY(&scratch, NameWords, request->members.count)};
    EACH (name, labels)
        map_add(&scratch, &namer.taken, name);
    EACH (name, request->taken_names)
        map_add(&scratch, &namer.taken, name);
    const char **archives = archive_words(&scratch, request->members);
    offer_words(&namer, archives);
    EACH_REF (part, plan->parts) {
        if (part->name)
            continue;
        const char *word = request->numbers_parts   ? "part1"
                           : request->folders.count ? name_by_folder(&namer, part, archives)
                                                    : name_by_contents(&namer, part);
        const char *name = full_name(&namer, word ? word : "part");
        for (unsigned number = 2; !map_add(&scratch, &namer.taken, name); number++)
            name = full_name(&namer, text_format(&scratch, "part%u", number));
        part->name = text_copy(arena, name);
    }
    arena_free(&scratch);
}
