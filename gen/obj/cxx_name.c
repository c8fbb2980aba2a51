// An Itanium name is `_Z`, a code for its role unless that is plain, and the thing that it serves:
//
//     _Z        N2ns5Shape4drawEv    ns::Shape::draw()
//     _Z TV     N2ns5ShapeE          its class's vtable
//     _Z Th n8_ N2ns5Shape4drawEv    a thunk to it, which first subtracts 8 from `this`
//
// N...E encloses a qualified name, I...E template arguments, and Z...E the function around a local
// name. An identifier follows its length. `St` is std::, and `Sa`, `Ss` and so on are classes in
// it.
#include "obj/cxx_name.h"

#include <ctype.h>

#include "base/buffer.h"
#include "obj/demangle.h"

#define EMULATED_TLS "__emutls_v."

typedef struct {
    const char *prefix;
    CxxRole role;
} RolePrefix;

// The first match counts.
static const RolePrefix role_prefixes[] = {
    {"_ZTV", CXX_VTABLE},          {"_ZTT", CXX_VTT},
    {"_ZTI", CXX_TYPE_INFO},       {"_ZTS", CXX_TYPE_NAME},
    {"_ZTC", CXX_OTHER_TABLE},     {"_ZTA", CXX_OTHER_TABLE},
    {"_ZTh", CXX_THUNK},           {"_ZTv", CXX_THUNK},
    {"_ZTc", CXX_COVARIANT_THUNK}, {"_ZTW", CXX_TLS_FUNCTION},
    {"_ZTH", CXX_TLS_FUNCTION},    {"_ZGV", CXX_GUARD},
    {"_ZGR", CXX_TEMPORARY},       {"_ZGI", CXX_MODULE_INITIALIZER},
    {"_ZGTt", CXX_CLONE},          {"_ZGTn", CXX_CLONE},
    {"??_7", CXX_VTABLE},          {"??_8", CXX_OTHER_TABLE},
    {"??_R0", CXX_TYPE_INFO},      {"??_R", CXX_OTHER_TABLE},
    {"??_9", CXX_THUNK},           {"??_B", CXX_GUARD},
    {"??__J", CXX_GUARD},          {"?$TSS", CXX_GUARD},
};

bool cxx_name_is_emulated_tls(const char *name)
{
    return name[0] == '_' && name[1] == '_' && text_starts(name, EMULATED_TLS);
}

static const char *without_tls_prefix(const char *name)
{
    return cxx_name_is_emulated_tls(name) ? name + strlen(EMULATED_TLS) : name;
}

Mangling cxx_name_mangling(const char *name)
{
    name = without_tls_prefix(name);
    if (name[0] == '?')
        return MANGLING_MSVC;
    return name[0] == '_' && name[1] == 'Z' ? MANGLING_ITANIUM : MANGLING_NONE;
}

// Moves `*name` past the prefix that gives its role.
static CxxRole take_role(const char **name)
{
    const char *text = *name = without_tls_prefix(*name);
    Mangling mangling = cxx_name_mangling(text);
    if (mangling == MANGLING_ITANIUM && text[2] != 'T' && text[2] != 'G') {
        *name += strlen("_Z");
        return CXX_PLAIN;
    }
    for (size_t i = 0; mangling && i < COUNT_OF(role_prefixes); i++) {
        const char *rest = text_after(text, role_prefixes[i].prefix);
        if (rest) {
            *name = rest;
            return role_prefixes[i].role;
        }
    }
    return CXX_PLAIN;
}

CxxRole cxx_name_role(const char *name)
{
    return take_role(&name);
}

static bool is_table(CxxRole role)
{
    return role >= CXX_VTABLE && role <= CXX_OTHER_TABLE;
}

static bool is_thunk(CxxRole role)
{
    return role == CXX_THUNK || role == CXX_COVARIANT_THUNK;
}

bool cxx_name_is_table(const char *name)
{
    return is_table(cxx_name_role(name));
}

bool cxx_name_is_thunk(const char *name)
{
    return is_thunk(cxx_name_role(name));
}

bool cxx_name_is_special(const char *name)
{
    return cxx_name_is_table(name) || cxx_name_is_thunk(name) || text_starts(name, "??_");
}

bool cxx_name_is_replaceable(const char *name)
{
    Strings prefixes = STRINGS("_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@");
    return vec_any(prefixes, prefix, text_starts(name, prefix));
}

// The mangling of what an Itanium name serves: past a thunk's offsets, or a type's pointers.
static const char *subject_of(const char *name)
{
    if (cxx_name_mangling(name) != MANGLING_ITANIUM)
        return "";
    CxxRole role = take_role(&name);
    return name + strspn(name, is_thunk(role) ? "hvn0123456789_" : is_table(role) ? "PKV" : "");
}

const char *cxx_name_outermost(const char *name)
{
    const char *subject = subject_of(name);
    subject += strspn(subject, "Z");
    if (*subject == 'N') // a member function's qualifiers follow
        subject += 1 + strspn(subject + 1, "VKRO");
    return subject + (*subject == 'L'); // internal linkage
}

// MSVC numbers the block: ?count@?1??next@@YAHXZ@4HA. `?$` is a template, and `?A0x` a namespace.
bool cxx_name_is_local(const char *name)
{
    if (cxx_name_mangling(name) != MANGLING_MSVC)
        return *subject_of(name) == 'Z';
    const char *scope = strchr(name, '@');
    return scope && scope[1] == '?' && scope[2] != '$' && !text_starts(scope, "@?A0x");
}

static const char *skip_identifier(const char *at)
{
    char *identifier;
    size_t length = strtoul(at, &identifier, 10);
    return identifier + strnlen(identifier, length);
}

// Passes one piece of a qualified name, and its ABI tags. Stays put at anything else.
static const char *skip_component(const char *at)
{
    if (isdigit((unsigned char)*at))
        at = skip_identifier(at);
    else if (at[0] && at[1] && (strchr("SCD", *at) || islower((unsigned char)*at)))
        at += 2; // an abbreviation, a constructor, a destructor or an operator
    while (at[0] == 'B' && isdigit((unsigned char)at[1]))
        at = skip_identifier(at + 1);
    return at;
}

bool cxx_name_is_instance(const char *name)
{
    if (cxx_name_mangling(name) == MANGLING_MSVC) {
        const char *template = strstr(name, "?$"), *end = strstr(name, "@@");
        return template && end && template <end;
    }
    const char *subject = subject_of(name), *at = cxx_name_outermost(name);
    bool is_nested = subject[strspn(subject, "Z")] == 'N';
    at += text_starts(at, "St") ? 2 : 0;
    for (;;) {
        if (text_starts(at, "cv")) // a conversion, to a type that may be a template's parameter
            return at[2 + strspn(at + 2, "PKVRO")] == 'T';
        const char *next = skip_component(at);
        if (*next == 'I' || next == at || !is_nested)
            return *next == 'I';
        at = next;
    }
}

bool cxx_name_is_standard(const char *name)
{
    // After MSVC's scopes, 2 marks a static member and 3 a variable. A function's name ends in Z.
    if (cxx_name_mangling(name) == MANGLING_MSVC)
        return text_ends(name, "@std@@") ||
               (!text_ends(name, "Z") && (strstr(name, "@std@@2") || strstr(name, "@std@@3")));
    const char *scope = cxx_name_outermost(name);
    return scope[0] == 'S' || text_starts(scope, "9__gnu_cxx");
}

bool cxx_name_is_reserved(const char *name)
{
    if (!cxx_name_mangling(name))
        return text_starts(without_tls_prefix(name), "__");
    const char *scope = cxx_name_outermost(name);
    return cxx_name_is_standard(name) || text_starts(scope + strspn(scope, "0123456789"), "__");
}

// A variable of the global namespace is not mangled, but its guard is.
const char *cxx_name_guard(Arena *arena, const char *variable)
{
    const char *name = without_tls_prefix(variable), *mangled = text_after(name, "_Z");
    const char *prefix = name == variable ? "" : EMULATED_TLS;
    return mangled ? text_format(arena, "%s_ZGV%s", prefix, mangled)
                   : text_format(arena, "%s_ZGV%zu%s", prefix, strlen(name), name);
}

const char *cxx_name_deleting_destructor(Arena *arena, const char *table)
{
    if (!text_starts(table, "_ZTV") && !text_starts(table, "_ZTI") && !text_starts(table, "_ZTS"))
        return NULL;
    const char *type = table + strlen("_ZTV");
    return *type == 'N' ? text_format(arena, "_Z%.*sD0Ev", (int)strlen(type) - 1, type)
                        : text_format(arena, "_ZN%sD0Ev", type);
}

bool cxx_name_is_member(const char *function, const char *vtable)
{
    const char *class = cxx_name_outermost(vtable);
    size_t length = strlen(class) - text_starts(vtable, "_ZTVN");
    return text_starts(function, "_ZN") && !strncmp(cxx_name_outermost(function), class, length);
}

const char *cxx_name_owner(Arena *arena, const char *name)
{
    CxxRole role = cxx_name_role(name);
    if ((role != CXX_GUARD && !is_thunk(role)) || cxx_name_mangling(name) != MANGLING_ITANIUM)
        return name;
    const char *subject = subject_of(name);
    const char *prefix = cxx_name_is_emulated_tls(name) ? EMULATED_TLS : "";
    if (role == CXX_GUARD && isdigit((unsigned char)*subject) && !*skip_identifier(subject))
        return text_concat(arena, prefix, subject + strspn(subject, "0123456789"));
    return text_format(arena, "%s_Z%s", prefix, subject);
}

static const char *prefix_of(CxxRole role)
{
    const RolePrefix *entry = role_prefixes;
    while (entry->role != role)
        entry++;
    return entry->prefix;
}

const char *cxx_name_type_info(Arena *arena, const char *vtable)
{
    return text_concat(arena, prefix_of(CXX_TYPE_INFO), subject_of(vtable));
}

const char *cxx_name_without_pointers(Arena *arena, const char *name)
{
    const char *type = name;
    CxxRole role = take_role(&type);
    if ((role != CXX_TYPE_INFO && role != CXX_TYPE_NAME) || *type != 'P' || !*subject_of(name))
        return name;
    return text_concat(arena, prefix_of(role), subject_of(name));
}

bool cxx_name_is_callable_type(Arena *arena, const char *type_info)
{
    const char *type = subject_of(type_info);
    return *type == 'F' || *type == 'M' || strstr(demangle(arena, type_info), "{lambda");
}

const char *cxx_name_table(Arena *arena, CxxRole role, Strings scopes)
{
    Buffer type = {.arena = arena};
    EACH (scope, scopes)
        buffer_printf(&type, "%zu%s", strlen(scope), scope);
    return text_format(arena, scopes.count > 1 ? "%sN%sE" : "%s%s", prefix_of(role),
                       buffer_text(&type));
}

// _ZNK2ns3BoxIiE3getEv has 2ns3BoxIiE between its qualifiers and its own name.
const char *cxx_name_table_by_member(Arena *arena, CxxRole role, const char *member,
                                     const char *identifier, bool is_nested)
{
    if (!text_starts(member, "_ZN"))
        return NULL;
    const char *start = cxx_name_outermost(member), *end = NULL;
    if (identifier[0] == '~') {
        end = strrchr(start, 'D');
    } else {
        const char *last =
            strstr(start, text_format(arena, "E%zu%s", strlen(identifier), identifier));
        end = last ? last + 1 : NULL;
    }
    if (!end)
        return NULL;
    return text_format(arena, is_nested ? "%sN%.*sE" : "%s%.*s", prefix_of(role),
                       (int)(end - start), start);
}
