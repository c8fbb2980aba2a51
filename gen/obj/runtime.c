#include "obj/runtime.h"

#include "base/glob.h"
#include "obj/cxx_name.h"

static const char *after_any(const char *name, Strings prefixes)
{
    EACH (prefix, prefixes)
        if (text_starts(name, prefix))
            return name + strlen(prefix);
    return name;
}

// These follow `std::`. Nothing is here that prints, opens a file, starts a thread or sets a
// default for the process.
static bool is_inert_in_std(const char *name)
{
    Strings patterns = STRINGS(
        // Strings, patterns and smart pointers
        "12basic_string*", "?sto*", "9to_string*", "10to_wstring*", "8to_chars*", "10from_chars*",
        "12__next_prime*", "15__get_classname*", "20__get_collation_name*",
        "23__match_any_but_newline*", "14__shared_count*", "19__shared_weak_count*",
        "19_Sp_make_shared_tag*", "7nothrow",
        // Streams in memory. Writing is left out: a stream's address does not say where it leads.
        "1?basic_*stringstream*", "15basic_stringbuf*", "15basic_streambuf*", "9basic_ios*",
        "8ios_baseC*", "8ios_base4init*", "8ios_base7_M_init*", "14basic_iostream*EC2*",
        // Locales
        "6localeC*", "6localeaS*", "6locale2id*", "6locale4name*", "6locale5facet*",
        "6locale7classic*", "6locale9use_facet*", "9use_facet*", "9has_facet*",
        "15__try_use_facet*", "5ctypeI*", "7collateI*", "7codecvtI*", "2?__codecvt_utf*",
        // Errors and types
        "*_errorC?E*", "*_error4whatEv", "16invalid_argumentC*", "12out_of_rangeC*", "*bad_*C?Ev",
        "9exception*", "1?*_categoryEv", "9type_info*", "9terminatev",
        // Clocks, locks and paths
        "6chrono*", "13random_device*", "18condition_variableC*", "22condition_variable_anyC*",
        "*mutexC?Ev", "19__shared_mutex_baseC*", "6thread20hardware_concurrency*",
        "10filesystem4path*", "10filesystem7__cxx114path*", "4__fs10filesystem4path*");
    return glob_match_any(patterns, name) != NULL;
}

static bool is_inert_in_cxx(const char *name)
{
    // Type information and vtables do nothing by themselves.
    CxxRole role = cxx_name_role(name);
    const char *scope = cxx_name_outermost(name), *member = text_after(scope, "St");
    if (role == CXX_TYPE_INFO || role == CXX_TYPE_NAME ||
        (role == CXX_VTABLE && text_starts(scope, "10__cxxabiv1")))
        return true;
    if (scope[0] != 'S')
        return false;
    if (cxx_name_is_table(name) || cxx_name_is_thunk(name) || text_ends(name, "D0Ev"))
        return true;
    if (!member) // allocators, the old strings and input streams have abbreviations of their own
        return glob_match_any(STRINGS("Sa*", "Sb*", "Ss*", "Sirs*", "Si10_M_extract*", "S?C2*"),
                              scope) != NULL;
    return is_inert_in_std(after_any(member, STRINGS("7__cxx11", "3_V2", "3__1", "6__ndk1")));
}

static bool is_mathematical(const char *name)
{
    Strings functions =
        STRINGS("sqrt", "cbrt", "pow", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p",
                "sin", "cos", "sincos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh",
                "tanh", "asinh", "acosh", "atanh", "hypot", "erf", "erfc", "tgamma", "lgamma",
                "floor", "ceil", "trunc", "round", "lround", "llround", "rint", "lrint", "fabs",
                "nearbyint", "fmod", "fmin", "fmax", "fma", "ldexp", "frexp", "modf", "nextafter");
    return vec_any(functions, function,
                   strings_contain(STRINGS("", "f", "l"), text_after(name, function)));
}

static bool is_inert_in_c(const char *name)
{
    Strings patterns = STRINGS(
        // Memory and text
        "malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "memchr",
        "strdup", "strcpy", "strncpy", "strcmp", "strncmp", "strcasecmp", "strchr", "strrchr",
        "strstr", "strnlen", "wcslen", "wmemcpy", "wmemmove", "wmemset", "tolower", "toupper",
        "__ctype_*_loc", "atoi", "atol", "atoll", "atof", "strtol", "strtoll", "strtoul",
        "strtoull", "strtof", "strtod", "strtold", "__isoc23_strto*", "__mingw_strto*", "snprintf",
        "vsnprintf", "__*snprintf_chk", "__mingw_*snprintf", "__mem*_chk",
        // Questions about the process
        "getenv", "secure_getenv", "getpid", "getuid", "geteuid", "sysconf", "getpagesize",
        "isatty", "time", "_time64", "clock", "clock_gettime", "gettimeofday", "__errno_location",
        "_errno", "__error", "__libc_single_threaded",
        // Locks
        "pthread_mutex_*", "pthread_mutexattr_*", "pthread_cond_init", "pthread_rwlock_init",
        // What the language itself needs
        "__cxa_guard_*", "__cxa_*_exception", "__cxa_throw*", "__cxa_bad_*", "__cxa_pure_virtual",
        "__dynamic_cast", "*_chkstk*", "__aarch64_cas*", "__aarch64_swp*");
    return glob_match_any(patterns, name) || is_mathematical(name);
}

bool runtime_is_inert(const char *name)
{
    return cxx_name_mangling(name) == MANGLING_ITANIUM ? is_inert_in_cxx(name)
                                                       : is_inert_in_c(name);
}

const RuntimeUse *runtime_use(const char *name)
{
    static const char environment[] = "the environment";
    static const RuntimeUse prints = {"the program's output", true}, appends = {NULL, true},
                            sets = {environment, true}, gets = {environment, false},
                            draws = {"the random numbers", true},
                            hooks = {"the process's handlers", true};
    if (cxx_name_mangling(name) != MANGLING_ITANIUM) {
        if (glob_match_any(STRINGS("printf", "fprintf", "dprintf", "vprintf", "vfprintf",
                                   "__printf_chk", "__fprintf_chk", "__vfprintf_chk", "puts",
                                   "fputs", "putchar", "putc", "fputc", "fwrite", "write", "perror",
                                   "syslog", "__syslog_chk"),
                           name))
            return &prints;
        if (strings_contain(STRINGS("setenv", "putenv", "unsetenv"), name))
            return &sets;
        if (strings_contain(STRINGS("signal", "sigaction", "pthread_atfork"), name))
            return &hooks;
        if (strings_contain(STRINGS("rand", "srand", "random", "srandom"), name))
            return &draws;
        return text_equal(name, "getenv") || text_equal(name, "secure_getenv") ? &gets : NULL;
    }
    if (!cxx_name_is_standard(name))
        return NULL;
    if (glob_match_any(STRINGS("_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZNSt3__14c???E"), name))
        return &prints;
    Strings appenders = STRINGS("9push_back", "12emplace_back", "10push_front", "_M_realloc_",
                                "_M_push_back_aux", "7_M_hook", "_back_slow_path");
    return vec_any(appenders, word, strstr(name, word) != NULL) ? &appends : NULL;
}
