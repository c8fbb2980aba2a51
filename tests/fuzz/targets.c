#include "targets.h"

#include "abi/abi_file.h"
#include "base/depfile.h"
#include "base/glob.h"
#include "check/baseline.h"
#include "graph/summary.h"
#include "obj/coff/coff.h"
#include "obj/coff/def_file.h"
#include "obj/elf/elf.h"
#include "obj/elf/linker_script.h"
#include "obj/elf/version_script.h"
#include "obj/lto/lto.h"
#include "obj/macho/macho.h"
#include "source/directives.h"

#define REQUIRE(promise) ((promise) ? (void)0 : (fputs("broken: " #promise "\n", stderr), abort()))

static const char *as_text(Arena *arena, Bytes input)
{
    return input.size ? text_slice(arena, (const char *)input.data, input.size) : "";
}

// A parser fails exactly when it reports an error.
static void require_verdict(bool succeeded, Diags *diags)
{
    REQUIRE(succeeded == !diags->errors);
    diags->errors = 0;
}

// Storing objects reads every string of theirs.
static void store(Arena *arena, Objects objects)
{
    summary_code(&(Codec){.out = &(Buffer){.arena = arena}}, &objects);
    EACH_REF (object, objects) {
        REQUIRE(object->arch && object->path);
        strings_join(arena, object->needed, object->soname ? object->soname : "");
        strings_join(arena, object->unexported, "");
        EACH_REF (symbol, object->symbols)
            REQUIRE(*symbol->name && (!symbol->library || strlen(symbol->library) < SIZE_MAX));
    }
}

// The input is gone before its objects are used, as a file is.
static void read_objects(Arena *arena, Bytes input, Diags *diags)
{
    if (memmem(input.data, input.size, "!<thin>", 7)) // it would open whatever files it names
        return;
    for (int symbols_only = 0; symbols_only < 2; symbols_only++) {
        Arena file = {0};
        Bytes copy = {memcpy(arena_chars(&file, input.size), input.data, input.size), input.size};
        Objects objects = {0};
        ReadOptions options = {.symbols_only = symbols_only, .all_routines = true, .digests = true};
        require_verdict(object_parse(arena, "input", copy, options, &objects, diags), diags);
        arena_free(&file);
        store(arena, objects);
    }
}

static void run_elf(Arena *arena, Bytes input, Diags *diags)
{
    if (elf_detect(input))
        read_objects(arena, input, diags);
}

static void run_coff(Arena *arena, Bytes input, Diags *diags)
{
    if (coff_detect(input) || coff_import_detect(input))
        read_objects(arena, input, diags);
}

static void run_pe(Arena *arena, Bytes input, Diags *diags)
{
    if (pe_detect(input))
        read_objects(arena, input, diags);
}

static void run_macho(Arena *arena, Bytes input, Diags *diags)
{
    object_slices(arena, input);
    if (macho_detect(input) || universal_detect(input))
        read_objects(arena, input, diags);
}

static void run_archive(Arena *arena, Bytes input, Diags *diags)
{
    if (BYTES_START(input, "!<arch>"))
        read_objects(arena, input, diags);
}

// Whatever is not bitcode is taken for both of GCC's tables.
static void run_lto(Arena *arena, Bytes input, Diags *diags)
{
    if (bitcode_detect(input)) {
        read_objects(arena, input, diags);
        return;
    }
    bool damaged = false;
    Object object = {.path = "input", .arch = "x86_64"};
    View view = view_of(input, &damaged);
    NamedSection tables[] = {{".gnu.lto_.symtab.0", view}, {".gnu.lto_.ext_symtab.0", view}};
    gcc_lto_read(&(Reading){arena, arena, diags, .object = &object, .file = view},
                 (NamedSections){tables, COUNT_OF(tables), 0});
    store(arena, (Objects){&object, 1, 0});
}

static void run_scripts(Arena *arena, Bytes input, Diags *diags)
{
    LinkerScript script = {0};
    require_verdict(linker_script_parse(arena, "input", input, &script, diags), diags);
    VersionScript versions = {0};
    bool is_read = version_script_add_text(arena, "input", input, &versions, diags);
    require_verdict(is_read, diags);
    if (is_read && version_script_hides(&versions, "_ZN2db4openEi"))
        REQUIRE(!version_script_version(&versions, "_ZN2db4openEi"));
    Object exports = {0};
    def_file_parse(arena, as_text(arena, input), &exports);
    EACH (symbol, exports.symbols)
        REQUIRE(strstr(as_text(arena, input), symbol.name));
}

// The first line is the pattern, and the rest the path.
static void run_glob(Arena *arena, Bytes input, Diags *diags)
{
    (void)diags;
    const char *text = as_text(arena, input), *end = strchrnul(text, '\n');
    const char *pattern = text_slice(arena, text, (size_t)(end - text)), *path = end + !!*end;
    bool as_path = glob_match(pattern, path), as_name = glob_match_name(pattern, path);
    if (!glob_has_wildcard(pattern))
        REQUIRE(as_path == text_equal(pattern, path) && as_name == as_path);
    else if (!strchr(pattern, '/') && !strchr(path, '/'))
        REQUIRE(as_path == as_name);
}

// Whatever can be read can be written and read again.
static void run_codec(Arena *arena, Bytes input, Diags *diags)
{
    (void)diags;
    Objects first = {0}, second = {0};
    Codec reader = {.arena = arena, .in = input};
    summary_code(&reader, &first);
    if (reader.failed)
        return;
    Buffer out = {.arena = arena};
    summary_code(&(Codec){.out = &out}, &first);
    reader = (Codec){.arena = arena, .in = {(const uint8_t *)out.data, out.size}};
    summary_code(&reader, &second);
    REQUIRE(!reader.failed && !reader.in.size && second.count == first.count);
}

static void run_baselines(Arena *arena, Bytes input, Diags *diags)
{
    const char *text = as_text(arena, input);
    require_verdict(baseline_parse(arena, "input", text, &(Strings){0}, diags), diags);
    Abi abi = {0};
    bool parsed = abi_file_parse(arena, "input", text, input.size, &abi, diags);
    require_verdict(parsed, diags);
    if (parsed)
        abi_file_print(&(Buffer){.arena = arena}, &abi);
}

// Tokens come in order and within the text, which has no NUL after it.
static void run_source(Arena *arena, Bytes input, Diags *diags)
{
    (void)diags;
    const Lexer start = {.text = (const char *)input.data, .size = input.size};
    Lexer lexer = start;
    size_t end = 0;
    for (Token token; (token = lexer_next(&lexer)).kind; end = token_end(token)) {
        REQUIRE(token.length && token.offset >= end && token_end(token) <= input.size);
        if (token_is_sign(token, "{"))
            lexer_skip_group(&lexer, token);
    }

    Directives found = directives_read(arena, start);
    EACH (include, found.includes)
        REQUIRE(include.end <= input.size && strlen(include.name) < include.end);
    Map exporting = {0};
    EACH (define, found.defines) {
        REQUIRE(*define.name && !(define.is_specifier && define.has_semicolon));
        if (define.exports)
            map_add(arena, &exporting, define.name);
    }
    directives_add_aliases(arena, found.defines, &exporting);
    EACH (define, found.defines)
        EACH (word, define.words)
            REQUIRE(!map_get(&exporting, word) || map_get(&exporting, define.name));
}

// What is read can be written and read again, but for what Make's syntax cannot spell.
static void run_depfile(Arena *arena, Bytes input, Diags *diags)
{
    (void)diags;
    Strings read = depfile_parse(arena, as_text(arena, input)), plain = {0};
    EACH (path, read) {
        REQUIRE(*path && !strchr(path, '\n'));
        if (!strpbrk(path, "\\:"))
            vec_push(arena, &plain, path);
    }
    Buffer out = {.arena = arena};
    depfile_write(&out, "target", plain);
    Strings again = depfile_parse(arena, buffer_text(&out));
    REQUIRE(text_equal(strings_join(arena, again, "\n"), strings_join(arena, plain, "\n")));
}

const FuzzTarget *fuzz_find(const char *name)
{
    static const FuzzTarget targets[] = {
        {"archive", run_archive}, {"baselines", run_baselines},
        {"codec", run_codec},     {"coff", run_coff},
        {"depfile", run_depfile}, {"elf", run_elf},
        {"glob", run_glob},       {"lto", run_lto},
        {"macho", run_macho},     {"pe", run_pe},
        {"scripts", run_scripts}, {"source", run_source},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (text_equal(targets[i].name, name))
            return &targets[i];
    return NULL;
}

void fuzz_run(const FuzzTarget *target, Bytes input)
{
    Arena arena = {0};
    target->run(&arena, input, &(Diags){.arena = &arena});
    arena_free(&arena);
}
