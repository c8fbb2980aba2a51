#include "abi/abi_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/file.h"
#include "obj/cxx_name.h"
#include "obj/demangle.h"

#define SIGNATURE "cleave-abi"
#define FORMAT_VERSION "1"

// These are comments, so that every reader of this version takes the file.
#define TRAITS_MARK " # traits"
#define FILES_MARK " # files:"
#define DEMAND_MARK "# needs "

// Each begins an export's comment.
static const char *const access_marks[] = {
    [ACCESS_UNKNOWN] = "[unknown]", [ACCESS_CONST] = "[const]", [ACCESS_SYMBOLIC] = "[symbolic]"};

static const char *const kind_names[] = {[SYMBOL_UNKNOWN] = "symbol",
                                         [SYMBOL_FUNCTION] = "function",
                                         [SYMBOL_DATA] = "data",
                                         [SYMBOL_THREAD_DATA] = "thread-data"};

// Only on ELF does `@` begin a version: in a Windows name it is a letter like any other.
static bool has_versions(const Abi *abi)
{
    return text_starts(abi->platform, "elf-");
}

static void print_word(Buffer *out, const char *word, const char *reserved)
{
    for (; *word; word++) {
        if ((unsigned char)*word <= ' ' || strchr(reserved, *word))
            buffer_printf(out, "%%%02X", (unsigned)*word);
        else
            buffer_add_char(out, *word);
    }
}

static void print_export(Buffer *out, const Abi *abi, const Export *export)
{
    print_word(out, export->name, has_versions(abi) ? "%#@" : "%#");
    if (export->version) {
        buffer_add_char(out, '@');
        print_word(out, export->version, "%#@");
    }
    buffer_printf(out, " %s", export->is_copy ? "copy" : kind_names[export->kind]);
    if (export->size)
        buffer_printf(out, ":%" PRIu64, export->size);
    buffer_add_char(out, ' ');
    print_word(out, export->library, "%#");

    Arena scratch = {0};
    const char *readable = demangle(&scratch, export->name);
    const char *mark =
        abi->has_traits && abi_has_access(export) ? access_marks[export->access] : NULL;
    if (mark)
        buffer_printf(out, "  # %s", mark);
    if (!text_equal(readable, export->name) && !strpbrk(readable, "\r\n"))
        buffer_printf(out, "%s %s", mark ? "" : "  #", readable);
    arena_free(&scratch);
    buffer_add_char(out, '\n');
}

// A copy may go at any time, so it is listed only if its size could change and matter. Guards,
// type information and the standard library's data never do.
static bool is_worth_listing(const Export *export)
{
    CxxRole role = cxx_name_role(export->name);
    bool is_fixed = role == CXX_GUARD || role == CXX_TYPE_INFO || role == CXX_TYPE_NAME ||
                    cxx_name_is_standard(export->name);
    return !export->is_copy || (export->size && !is_fixed);
}

void abi_file_print(Buffer *out, const Abi *abi)
{
    buffer_printf(out, SIGNATURE " " FORMAT_VERSION " %s%s%s", abi->platform,
                  abi->has_traits ? TRAITS_MARK : "", abi->loaded_names.count ? FILES_MARK : "");
    EACH (name, abi->loaded_names) {
        buffer_add_char(out, ' ');
        print_word(out, name.library, "%#=");
        buffer_add_char(out, '=');
        print_word(out, name.file, "%#=");
    }
    buffer_add_char(out, '\n');
    EACH_REF (export, abi->exports)
        if (is_worth_listing(export))
            print_export(out, abi, export);
    EACH (demand, abi->demands) {
        buffer_add(out, DEMAND_MARK);
        print_word(out, demand.name, "%#");
        buffer_add_char(out, ' ');
        print_word(out, demand.library, "%#");
        buffer_add_char(out, '\n');
    }
    buffer_add(out, "end\n");
}

// NULL if the word is empty, or an escape in it is malformed.
static const char *parse_word(Arena *arena, const char *text, size_t length)
{
    char *word = arena_chars(arena, length + 1), *out = word;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '%') {
            *out++ = text[i];
            continue;
        }
        if (length - i < 3 || !isxdigit((unsigned char)text[i + 1]) ||
            !isxdigit((unsigned char)text[i + 2]))
            return NULL;
        *out++ = (char)strtol((char[]){text[i + 1], text[i + 2], '\0'}, NULL, 16);
        i += 2;
    }
    *out = '\0';
    return *word ? word : NULL;
}

static bool parse_kind(Arena *arena, const char *word, Export *export)
{
    const char *size = strchr(word, ':');
    if (size) {
        char *end;
        errno = 0;
        export->size = strtoumax(size + 1, &end, 10);
        if (!isdigit((unsigned char)size[1]) || *end || errno)
            return false;
        word = text_slice(arena, word, (size_t)(size - word));
    }
    export->is_copy = text_equal(word, "copy");
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++) {
        if (text_equal(word, kind_names[kind])) {
            export->kind = (SymbolKind)kind;
            return true;
        }
    }
    return export->is_copy;
}

static Access parse_access(const char *line)
{
    const char *comment = line + strcspn(line, "#");
    comment += strspn(comment, "# \t");
    for (size_t access = 0; access < COUNT_OF(access_marks); access++)
        if (access_marks[access] && text_starts(comment, access_marks[access]))
            return (Access)access;
    return ACCESS_SHARED;
}

static bool parse_export(Arena *arena, const char *line, Strings words, Place place, Abi *abi,
                         Diags *diags)
{
    Export export = {.access = abi->has_traits ? parse_access(line) : ACCESS_UNKNOWN};
    if (words.count != 3)
        return diag_error(diags, place, "expected a symbol, its kind and its library");
    if (!parse_kind(arena, words.items[1], &export))
        return diag_error(diags, place,
                          "`%s` is not a kind of export, such as `function` or `data:8`",
                          words.items[1]);
    const char *symbol = words.items[0], *at = has_versions(abi) ? strchr(symbol, '@') : NULL;
    export.name = parse_word(arena, symbol, at ? (size_t)(at - symbol) : strlen(symbol));
    export.version = at ? parse_word(arena, at + 1, strlen(at + 1)) : NULL;
    export.library = parse_word(arena, words.items[2], strlen(words.items[2]));
    if (!export.name || !export.library || (at && !export.version))
        return diag_error(diags, place, "a name is empty, or has `%%` without two hex digits");
    vec_push(arena, &abi->exports, export);
    return true;
}

static void parse_loaded_names(Arena *arena, const char *list, Abi *abi)
{
    Strings pairs = text_split(arena, list, " \t");
    EACH (pair, pairs) {
        Strings words = text_split(arena, pair, "=");
        if (words.count != 2)
            continue;
        LoadedName name = {parse_word(arena, words.items[0], strlen(words.items[0])),
                           parse_word(arena, words.items[1], strlen(words.items[1]))};
        if (name.library && name.file)
            vec_push(arena, &abi->loaded_names, name);
    }
}

static void parse_demand(Arena *arena, const char *text, Abi *abi)
{
    Strings words = text_split(arena, text, " \t");
    if (words.count != 2)
        return;
    Demand demand = {parse_word(arena, words.items[0], strlen(words.items[0])),
                     .library = parse_word(arena, words.items[1], strlen(words.items[1]))};
    if (demand.name && demand.library)
        vec_push(arena, &abi->demands, demand);
}

static void parse_comment(Arena *arena, const char *line, Abi *abi)
{
    if (abi->has_traits && text_starts(line, DEMAND_MARK))
        parse_demand(arena, line + strlen(DEMAND_MARK), abi);
    if (!text_starts(line, SIGNATURE " "))
        return;
    abi->has_traits = strstr(line, TRAITS_MARK);
    const char *files = strstr(line, FILES_MARK);
    if (files)
        parse_loaded_names(arena, files + strlen(FILES_MARK), abi);
}

static bool parse_heading(Strings words, Place place, Abi *abi, Diags *diags)
{
    if (words.count < 2 || !text_equal(words.items[0], SIGNATURE))
        return diag_error(diags, place,
                          "not an export baseline: it does not begin `" SIGNATURE "`");
    if (!text_equal(words.items[1], FORMAT_VERSION)) {
        diag_error(diags, place, "this baseline has format %s, and this cleave reads format %s",
                   words.items[1], FORMAT_VERSION);
        diag_help(diags, "use a newer cleave");
        return false;
    }
    if (words.count != 3)
        return diag_error(diags, place, "expected the platform, and no more, after the format");
    abi->platform = words.items[2];
    return true;
}

bool abi_file_parse(Arena *arena, const char *path, const char *text, size_t size, Abi *abi,
                    Diags *diags)
{
    *abi = (Abi){0};
    if (size && memchr(text, '\0', size))
        return diag_error(diags, IN_FILE(path), "not an export baseline: it is not text");
    bool ended = false;
    Place place = IN_FILE(path);
    Strings lines = text_lines(arena, text_slice(arena, text, size));
    EACH (line, lines) {
        place.line++;
        parse_comment(arena, line, abi);
        Strings words = text_split(arena, text_until(arena, line, "#"), " \t");
        if (!words.count)
            continue;
        if (strings_contain(STRINGS("<<<<<<<", "=======", ">>>>>>>"), words.items[0]))
            return diag_error(diags, place, "a merge conflict is left here");
        if (ended)
            return diag_error(diags, place, "there is more after `end`");
        if (abi->platform && words.count == 1 && text_equal(words.items[0], "end"))
            ended = true;
        else if (abi->platform ? !parse_export(arena, line, words, place, abi, diags)
                               : !parse_heading(words, place, abi, diags))
            return false;
    }
    if (!ended)
        return diag_error(diags, place, "the baseline is cut short: its last line is not `end`");
    abi_sort(abi);
    return true;
}

bool abi_file_read(Arena *arena, const char *path, Abi *abi, Diags *diags)
{
    size_t size;
    const char *text = file_read_text(arena, path, &size, diags);
    return text && abi_file_parse(arena, path, text, size, abi, diags);
}

bool abi_file_detect(Bytes bytes)
{
    // A byte order mark, or a comment that someone added, may come first.
    enum { OPENING = 1024 };
    size_t size = bytes.size < OPENING ? bytes.size : OPENING;
    return size && memmem(bytes.data, size, SIGNATURE " ", strlen(SIGNATURE " "));
}
