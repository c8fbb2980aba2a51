// A linked file's imports: those that nothing provides, those that arrive only by luck, and the
// dependencies that none of them needs.
#include "audit/auditor.h"

#include "base/glob.h"
#include "base/path.h"
#include "check/advice.h"
#include "model/runtime_library.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"

enum { MOST_NAMES = 8, MOST_OVERLOADS = 3 };

typedef struct {
    const Binary *library;
    const char *name; // demangled
} Overload;

typedef VEC(Overload) Overloads;

typedef struct {
    const Auditor *auditor;
    Load *load;
    Loaded *root;
    LoadOrder *families; // for each of the root's dependencies
    bool *used;          // likewise
    const PlatformRules *rules;
    Strings unjudged; // imports that may be in a library that was not found
    size_t deferred;  // imports that are left on purpose for a host program
    Map overloads;    // a C++ function's name, to the Overloads that bear it; filled on first use
    bool has_overloads;
} Review;

// Extensions leave these undefined on purpose, for whichever interpreter loads them.
static bool is_interpreter_api(const char *name)
{
    Strings patterns = STRINGS("Py*", "_Py*", "lua_*", "luaL_*", "napi_*", "node_api_*", "rb_*",
                               "ruby_*", "Perl*", "perl_*", "PL_*", "Tcl_*");
    return glob_match_any(patterns, name) != NULL;
}

static const char *soname_of(const Binary *library)
{
    return library->image->soname ? library->image->soname : path_base(library->path);
}

// Marks the dependency that leads to a definition of the import, if there is one.
static bool use_dependency(Review *review, const Symbol *import, const Loaded *provider)
{
    const Object *image = review->root->binary->image;
    for (size_t i = 0; i < image->needed.count; i++) {
        bool named = !review->rules->has_flat_namespace &&
                     text_equal(import->library, image->needed.items[i]);
        if (named || (provider && load_order_holds(review->families[i], provider)))
            return review->used[i] = true;
    }
    for (size_t i = 0; provider && i < image->needed.count; i++) // another library comes first
        if (vec_any(review->families[i], member,
                    load_provides(review->auditor->arena, member->binary, import)))
            return review->used[i] = true;
    return false;
}

static Finding *report(const Review *review, Code code, const char *symbol, const char *image)
{
    Finding *finding = findings_add(review->auditor->findings, code, symbol, image);
    finding_add_user(review->auditor->findings, finding, review->root->binary->name, NULL);
    return finding->message ? NULL : finding;
}

static void report_undeclared(const Review *review, const Symbol *import, const Binary *provider,
                              const Loaded *loaded_by)
{
    Arena *arena = review->auditor->arena;
    const char *user = review->root->binary->name;
    Finding *finding = report(review, CODE_UNDECLARED_DEPENDENCY, import->name, provider->name);
    if (!finding)
        return;
    const char *why = loaded_by ? text_format(arena, "is loaded only because %s needs it",
                                              loaded_by->binary->name)
                                : "is not one of its dependencies";
    finding->message = text_format(arena, "%s uses %s from %s, which %s", user, finding->name,
                                   provider->name, why);
    finding->cause = user;
    finding->help = text_format(arena, "link %s against %s", user, soname_of(provider));
}

static const Binary *find_hider(const Review *review, const char *name)
{
    for (size_t i = 1; i < review->load->order.count; i++) {
        Binary *library = review->load->order.items[i]->binary;
        if (!library->is_system && binary_hides(review->auditor->arena, library, name))
            return library;
    }
    return NULL;
}

// A demangled function without its parameters and ABI tag. NULL for any other name.
static const char *bare_name(Arena *arena, const char *name)
{
    const char *stem = cxx_readable_stem(arena, name);
    return text_equal(stem, name) ? NULL : text_replace(arena, stem, "[abi:cxx11]", "");
}

static void index_overloads(Review *review, const Binary *library)
{
    Arena *arena = review->auditor->arena;
    EACH_REF (symbol, library->image->symbols) {
        const char *name = binary_is_own_export(symbol) ? demangle(arena, symbol->name) : "";
        const char *bare = bare_name(arena, name);
        if (!bare)
            continue;
        Overloads *overloads = MAP_VALUE(arena, &review->overloads, bare, Overloads);
        vec_push(arena, overloads, (Overload){library, name});
    }
}

// The usual cause in C++ is a signature that changed after the importer was built.
static void offer_overloads(Review *review, Finding *finding)
{
    Arena *arena = review->auditor->arena;
    const char *bare = bare_name(arena, finding->name);
    if (!bare)
        return;
    for (size_t i = 1; !review->has_overloads && i < review->load->order.count; i++)
        index_overloads(review, review->load->order.items[i]->binary);
    review->has_overloads = true;
    const Overloads *overloads = map_get(&review->overloads, bare);
    for (size_t i = 0; overloads && i < overloads->count && finding->notes.count < MOST_OVERLOADS;
         i++) {
        Overload overload = overloads->items[i];
        finding_note(review->auditor->findings, finding, "%s exports %s", overload.library->name,
                     overload.name);
        finding->help =
            text_format(arena, "if its signature changed, rebuild %s against the headers of %s",
                        review->root->binary->name, overload.library->name);
    }
}

static void explain_unresolved(Review *review, const Symbol *import, Finding *finding)
{
    Arena *arena = review->auditor->arena;
    Findings *findings = review->auditor->findings;
    const char *user = review->root->binary->name;
    finding->help = text_format(arena,
                                "link %s against the library that defines it, or relink it "
                                "against the libraries that it now loads",
                                user);
    EACH (loaded, review->load->order) {
        const VersionedExport *export = binary_exports(arena, loaded->binary, import->name);
        for (; export; export = export->next) {
            const char *version = export->symbol->version;
            if (!export->symbol->library)
                finding_note(findings, finding, "%s exports it%s%s", loaded->binary->path,
                             version ? " as version " : "", version ? version : "");
        }
    }
    const Binary *hider = finding->notes.count ? NULL : find_hider(review, import->name);
    if (hider) {
        finding_note(findings, finding, "%s defines it, but does not export it", hider->path);
        finding->help = text_format(arena, "export it from %s", hider->name);
        return;
    }
    if (!finding->notes.count)
        offer_overloads(review, finding);
    if (!finding->notes.count && !import->library &&
        review->root->binary->image->kind == OBJECT_SHARED) {
        finding_note(findings, finding, "if %s is a plugin, audit it together with its program",
                     user);
    }
}

static void report_unresolved(Review *review, const Symbol *import, Resolution lookup)
{
    Arena *arena = review->auditor->arena;
    const char *user = review->root->binary->name;
    Finding *finding = report(review, CODE_UNRESOLVED_SYMBOL, import->name, user);
    if (!finding)
        return;
    const char *what = import->version
                           ? text_format(arena, "%s (version %s)", finding->name, import->version)
                           : finding->name;
    if (lookup.library)
        finding->message = text_format(arena, "%s uses %s, which %s does not provide", user, what,
                                       path_base(lookup.library));
    else
        finding->message =
            text_format(arena, "%s uses %s, which nothing that it loads provides", user, what);
    explain_unresolved(review, import, finding);
}

// A plugin takes symbols from the program that loads it, and from that program's libraries.
static bool is_host_supplied(const Review *review, const Symbol *import)
{
    const Binary *user = review->root->binary;
    EACH (load, review->auditor->loads) {
        Binary *host = load->order.items[0]->binary;
        if (user->image->kind != OBJECT_SHARED || host->image->kind != OBJECT_EXECUTABLE ||
            !binary_is_compatible(host, user))
            continue;
        bool is_plugin = !load_find(load, user);
        EACH (loaded, load->order)
            if ((is_plugin || loaded->binary == host) &&
                load_provides(review->auditor->arena, loaded->binary, import))
                return true;
    }
    return false;
}

// Reports an import that is there only in the company of some other file under audit.
static bool report_if_elsewhere(const Review *review, const Symbol *import)
{
    Arena *arena = review->auditor->arena;
    const Binary *user = review->root->binary;
    EACH (load, review->auditor->loads) {
        bool loads_user = load != review->load && load_find(load, user);
        EACH (loaded, load->order) {
            Binary *library = loaded->binary;
            if ((loads_user || !loaded->parent) && library->image->kind == OBJECT_SHARED &&
                binary_is_compatible(library, user) && library != user &&
                load_provides(arena, library, import)) {
                report_undeclared(review, import, library, loads_user ? loaded->parent : NULL);
                return true;
            }
        }
    }
    return false;
}

static void review_import(Review *review, const Symbol *import)
{
    Resolution lookup = load_look_up(review->load, review->root, import);
    bool is_direct = use_dependency(review, import, lookup.provider);
    if (import->binding == BINDING_WEAK || import->flags & SYMBOL_SYNTHETIC)
        return;
    if (lookup.provider) {
        if (review->rules->has_flat_namespace && !is_direct &&
            runtime_library_kind(soname_of(lookup.provider->binary)) != RUNTIME_IMPLICIT)
            report_undeclared(review, import, lookup.provider->binary, lookup.provider->parent);
    } else if (lookup.is_unknown) {
        vec_push(review->auditor->arena, &review->unjudged, import->name);
    } else if (lookup.library) {
        report_unresolved(review, import, lookup);
    } else if (!is_host_supplied(review, import)) {
        bool is_library = review->root->binary->image->kind == OBJECT_SHARED;
        // Where imports name their libraries, one that names none was left so on purpose.
        if (!review->rules->has_flat_namespace || (is_library && is_interpreter_api(import->name)))
            review->deferred++;
        else if (!report_if_elsewhere(review, import))
            report_unresolved(review, import, lookup);
    }
}

// A library may count on the search path of a program that loads it.
static bool is_found_by_another_load(const Review *review, const Loaded *user, size_t need)
{
    EACH (load, review->auditor->loads) {
        const Loaded *same = load_find(load, user->binary);
        if (same && same->needs.items[need])
            return review->root->binary->image->kind == OBJECT_SHARED;
    }
    return false;
}

// For another platform, what is missing here is most likely part of its system.
static void report_missing(const Review *review, const Loaded *user, size_t need)
{
    Arena *arena = review->auditor->arena;
    const Object *image = user->binary->image;
    const char *name = image->needed.items[need];
    bool is_bundled = *name == '@' && review->root->binary->image->kind == OBJECT_EXECUTABLE;
    if ((!finder_is_native(review->load->finder, user->binary) && !is_bundled) ||
        strings_contain(image->optional, name) || is_found_by_another_load(review, user, need))
        return;
    Finding *finding = report(review, CODE_UNRESOLVED_SYMBOL, "", name);
    if (!finding)
        return;
    finding->message = text_format(arena, "%s needs %s, which the loader would not find",
                                   user->binary->name, name);
    if (image->search_path.count)
        finding_note(review->auditor->findings, finding, "its search path is %s",
                     strings_join(arena, image->search_path, ":"));
    if (review->unjudged.count)
        finding_note(review->auditor->findings, finding, "nothing else provides %s",
                     strings_list(arena, demangle_all(arena, review->unjudged), MOST_NAMES));
    finding->help = text_format(
        arena, "install it, add its folder to the rpath of %s, or audit the two together",
        user->binary->name);
}

static void report_missing_part(const Review *review, const Binary *user, const char *part)
{
    Finding *finding = report(review, CODE_UNRESOLVED_SYMBOL, "", part);
    if (!finding)
        return;
    finding->message =
        text_format(review->auditor->arena, "%s has the lazy part %s, which is not beside it",
                    user->name, part);
    finding->help = "put it in the same folder, or the first call into it will fail";
}

// Whether it comes with Windows or macOS, and so cannot be here.
static bool is_of_another_system(Arena *arena, const char *library)
{
    Strings patterns = STRINGS(
        "/usr/lib/*", "/system/library/*", "api-ms-*", "ext-ms-*", "kernel32.dll", "kernelbase.dll",
        "ntdll.dll", "msvc*.dll", "vcruntime*.dll", "ucrtbase*.dll", "advapi32.dll", "bcrypt*.dll",
        "comctl32.dll", "comdlg32.dll", "crypt32.dll", "dbghelp.dll", "gdi32.dll", "imm32.dll",
        "iphlpapi.dll", "mswsock.dll", "ole32.dll", "oleaut32.dll", "opengl32.dll", "psapi.dll",
        "rpcrt4.dll", "secur32.dll", "setupapi.dll", "shell32.dll", "shlwapi.dll", "user32.dll",
        "userenv.dll", "version.dll", "winhttp.dll", "wininet.dll", "winmm.dll", "ws2_32.dll",
        "wsock32.dll");
    const char *name = text_lower(arena, library);
    return vec_any(patterns, pattern, glob_match_name(pattern, name));
}

static void report_unread(const Review *review)
{
    const Auditor *auditor = review->auditor;
    const char *code = code_table[CODE_UNRESOLVED_SYMBOL].name, *user = review->root->binary->name;
    EACH (loaded, review->load->order) {
        for (size_t i = 0; i < loaded->needs.count; i++)
            if (!loaded->needs.items[i])
                report_missing(review, loaded, i);
        for (size_t i = 0; i < loaded->lazy_parts.count; i++)
            if (!loaded->lazy_parts.items[i])
                report_missing_part(review, loaded->binary,
                                    loaded->binary->image->lazy_parts.items[i]);
    }
    size_t first = auditor->findings->skipped.count;
    if (review->load->missing.count)
        findings_skip(auditor->findings, code,
                      "%s loads %s, not found here: %zu import%s not checked", user,
                      strings_list(auditor->arena, review->load->missing, MOST_NAMES),
                      review->unjudged.count, text_plural(review->unjudged.count));
    else if (review->unjudged.count)
        findings_skip(auditor->findings, code,
                      "%s has %zu import%s forwarded to a DLL not found here", user,
                      review->unjudged.count, text_plural(review->unjudged.count));
    if (!review->rules->has_flat_namespace &&
        !vec_any(review->load->missing, name, !is_of_another_system(auditor->arena, name)))
        findings_excuse_skips(auditor->findings, first);
    if (review->deferred)
        findings_skip(auditor->findings, code,
                      "%s leaves %zu import%s to the program that loads it: audit the two together",
                      user, review->deferred, text_plural(review->deferred));
}

static void report_unused(const Review *review)
{
    const Binary *user = review->root->binary;
    for (size_t i = 0; i < review->root->needs.count; i++) {
        const Loaded *need = review->root->needs.items[i];
        const char *name = user->image->needed.items[i];
        if (review->used[i] || runtime_library_kind(name) == RUNTIME_IMPLICIT ||
            strings_contain(user->image->reexported, name) ||
            (need && need->binary->image->is_automatic) ||
            (!need && review->rules->has_flat_namespace))
            continue;
        Finding *finding =
            report(review, CODE_UNUSED_DEPENDENCY, "", need ? need->binary->name : name);
        if (!finding)
            continue;
        finding->message =
            text_format(review->auditor->arena, "%s loads %s, but uses nothing in it", user->name,
                        finding->image);
        finding->help = "link without it, unless it is there to register itself";
    }
}

// An anchor is a reference too, so what a library keeps on purpose counts as used.
void audit_imports(const Auditor *auditor, Load *load)
{
    Loaded *root = load->order.items[0];
    Review review = {auditor,
                     load,
                     root,
                     NEW_ARRAY(auditor->arena, LoadOrder, root->needs.count),
                     .rules = format_rules(root->binary->format),
                     .used = NEW_ARRAY(auditor->arena, bool, root->needs.count)};
    for (size_t i = 0; i < root->needs.count; i++)
        if (root->needs.items[i])
            review.families[i] = load_family(load, root->needs.items[i]);
    EACH_REF (symbol, root->binary->image->symbols) {
        if (!(symbol->flags & SYMBOL_DEFINED))
            review_import(&review, symbol);
        else if (symbol->library) // a forwarder
            review_import(&review, &(Symbol){symbol->renamed, .library = symbol->library});
    }
    report_unread(&review);
    if (auditor->unused && !load_is_umbrella(root->binary))
        report_unused(&review);
}
