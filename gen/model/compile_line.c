#include "model/compile_line.h"

#include "base/path.h"

// Where a flag's value is.
typedef enum {
    ALONE,  // -name
    VALUE,  // -name VALUE, or -name=VALUE
    JOINED, // either of those, or -nameVALUE
    PREFIX, // -nameVALUE, where the value may be empty
} ValueSyntax;

// Which drivers have the flag. Microsoft's take a slash for the dash.
typedef enum { ANY, GNU, MSVC } Drivers;

typedef struct {
    CompileRole role;
    ValueSyntax syntax;
    Drivers drivers;
    MachineChoice chooses;
    const char *const *names; // Clang's first
} CompileOption;

#define NAMES(...) .names = ((const char *const[]){__VA_ARGS__, NULL})

// The first row that fits is taken.
static const CompileOption options[] = {
    // The commonest flags, and those that start like them
    {COMPILE_FOLDER, JOINED, ANY, NAMES("-I", "--include-path")},
    {COMPILE_DEFINE, JOINED, ANY, NAMES("-D")},
    {COMPILE_MAKES_NOTHING, ALONE, GNU, NAMES("-fsyntax-only")},
    {COMPILE_OTHER, VALUE, ANY, NAMES("-framework", "-gencode", "-mllvm")},
    {COMPILE_OTHER, PREFIX, ANY, CHOOSES_ABI, NAMES("-m32", "-m64", "-mx32", "-mabi=")},
    {COMPILE_OTHER, PREFIX, ANY, CHOOSES_INSTRUCTIONS, NAMES("-m", "-fcf-protection")},
    {COMPILE_OTHER, PREFIX, ANY, NAMES("-f", "-g", "-Ob", "-Oi", "-Oy")},
    {COMPILE_OPTIMISATION, PREFIX, ANY, NAMES("-O")},
    {COMPILE_DEPFILE, JOINED, GNU, NAMES("-MF", "-Wp,-MD,", "-Wp,-MMD,")},
    {COMPILE_FOR_COMPILER, JOINED, ANY, NAMES("-Wp,")},
    {COMPILE_FOR_ASSEMBLER, JOINED, ANY, NAMES("-Wa,")},
    {COMPILE_COMBINES, ALONE, GNU, NAMES("-r", "-Wl,-r")},
    {COMPILE_FOR_LINKER, JOINED, GNU, NAMES("-l", "-L", "-Wl,")},
    {COMPILE_OTHER, PREFIX, ANY, NAMES("-W")},

    // What the source means
    {COMPILE_UNDEFINE, JOINED, ANY, NAMES("-U")},
    {COMPILE_SYSTEM_FOLDER, JOINED, ANY, NAMES("-isystem", "-imsvc", "-external:I")},
    {COMPILE_QUOTE_FOLDER, JOINED, ANY, NAMES("-iquote")},
    {COMPILE_LAST_FOLDER, JOINED, ANY, NAMES("-idirafter")},
    {COMPILE_UNLISTED_INPUT, VALUE, ANY, NAMES("-include-pch")},
    {COMPILE_FORCED, JOINED, ANY, NAMES("-include", "--pre-include")},
    {COMPILE_FORCED, JOINED, MSVC, NAMES("-include", "-FI")},
    {COMPILE_FORCED, JOINED, ANY, NAMES("-imacros")},
    {COMPILE_STANDARD, VALUE, ANY, NAMES("-std", "--std")},
    {COMPILE_STANDARD, PREFIX, MSVC, NAMES("-std:")},
    {COMPILE_LANGUAGE, JOINED, GNU, NAMES("-x")},

    // Which machine, and whose tools
    {COMPILE_SYSROOT, VALUE, ANY, CHOOSES_ABI, NAMES("--sysroot")},
    {COMPILE_SYSROOT, JOINED, ANY, CHOOSES_ABI, NAMES("-isysroot")},
    {COMPILE_TARGET, VALUE, ANY, CHOOSES_ABI, NAMES("-target", "--target")},
    {COMPILE_OTHER, VALUE, ANY, CHOOSES_INSTRUCTIONS, NAMES("-arch")},
    {COMPILE_TOOL_PREFIX, JOINED, GNU, CHOOSES_TOOLS, NAMES("-B")},
    {COMPILE_UNLISTED_INPUT, VALUE, ANY, CHOOSES_TOOLS, NAMES("--config", "-specs", "--specs")},
    {COMPILE_OTHER, PREFIX, ANY, CHOOSES_TOOLS, NAMES("--gcc-toolchain=", "--config-")},

    // What is made
    {COMPILE_OTHER, PREFIX, ANY, NAMES("-openmp")},
    {COMPILE_OUTPUT, JOINED, GNU, NAMES("-o")},
    {COMPILE_OUTPUT, VALUE, MSVC, NAMES("-o")},
    {COMPILE_OUTPUT, PREFIX, MSVC, NAMES("-Fo")},
    {COMPILE_ONLY, ALONE, ANY, NAMES("-c", "-dc")},
    {COMPILE_MAKES_NOTHING, ALONE, GNU,
     NAMES("-E", "-S", "-M", "-MM", "-###", "-dlink", "--precompile")},
    {COMPILE_LISTS_HEADERS, ALONE, GNU, NAMES("-MD", "-MMD")},
    {COMPILE_SIDE_OUTPUT, JOINED, GNU, NAMES("-MT", "-MQ", "-MJ")},
    {COMPILE_SIDE_OUTPUT, PREFIX, GNU, NAMES("-M")},
    {COMPILE_SIDE_OUTPUT, PREFIX, MSVC, NAMES("-Fd", "-showIncludes")},
    {COMPILE_SIDE_OUTPUT, ALONE, MSVC, NAMES("--")},

    // What is passed on
    {COMPILE_FOR_COMPILER, JOINED, ANY, NAMES("-Xcompiler", "--compiler-options")},
    {COMPILE_FOR_COMPILER, JOINED, ANY, NAMES("-Xclang", "-Xpreprocessor", "-clang:")},
    {COMPILE_FOR_ASSEMBLER, VALUE, ANY, NAMES("-Xassembler")},
    {COMPILE_FOR_LINKER, VALUE, GNU, NAMES("-Xlinker", "-T", "-u", "-z", "-e")},
    {COMPILE_FOR_LINKER, ALONE, GNU, NAMES("-shared", "-rdynamic")},

    // Flags whose values must not be taken for operands or for flags
    {COMPILE_OTHER, VALUE, ANY,
     NAMES("-F", "-iprefix", "--param", "-Xptxas", "-ccbin", "-install_name", "-current_version",
           "-compatibility_version", "-undefined", "-exported_symbols_list", "-bundle_loader",
           "-rpath", "-soname")},
};

// What follows the option's name in the word, or NULL if the word is not that option.
static const char *after_name(const CompileOption *option, const char *word)
{
    for (const char *const *name = option->names; *name; name++) {
        if ((*name)[1] != word[1])
            continue;
        const char *rest = text_after(word + 2, *name + 2);
        if (rest &&
            (!*rest || option->syntax >= JOINED || (option->syntax == VALUE && *rest == '=')))
            return rest;
    }
    return NULL;
}

static CompileArgument read_flag(Strings words, Drivers drivers)
{
    const char *word = words.items[0];
    for (const CompileOption *option = options; option < options + COUNT_OF(options); option++) {
        const char *rest =
            option->drivers == ANY || option->drivers == drivers ? after_name(option, word) : NULL;
        if (!rest)
            continue;
        bool takes_next =
            !*rest && words.count > 1 && (option->syntax == VALUE || option->syntax == JOINED);
        return (CompileArgument){option->role,
                                 option->names[0],
                                 takes_next ? words.items[1] : rest + (*rest == '='),
                                 {words.items, 1 + takes_next, 0},
                                 option->chooses};
    }
    return (CompileArgument){COMPILE_OTHER, NULL, word, .words = {words.items, 1, 0}};
}

CompileArgument compile_argument_take(Strings *words, bool has_msvc_syntax)
{
    const char *word = words->items[0];
    bool is_flag = (*word == '-' || (*word == '/' && has_msvc_syntax)) && word[1];
    CompileArgument argument = {COMPILE_OPERAND, NULL, word, .words = {words->items, 1, 0}};
    if (is_flag)
        argument = read_flag(*words, has_msvc_syntax ? MSVC : GNU);
    *words = vec_from(*words, argument.words.count);
    return argument;
}

void compile_add_machine_flags(Arena *arena, Strings *words, Strings flags, MachineChoice most)
{
    while (flags.count) {
        CompileArgument argument = compile_argument_take(&flags, false);
        if (argument.chooses && argument.chooses <= most)
            vec_append(arena, words, argument.words);
    }
}

bool compile_has_msvc_syntax(const Compile *compile)
{
    const char *driver = compile->compiler.count ? path_base(compile->compiler.items[0]) : "";
    return strstr(driver, "clang-cl") || text_equal(driver, "cl") || text_equal(driver, "cl.exe") ||
           strings_contain(compile->compiler, "--driver-mode=cl") ||
           strings_contain(compile->flags, "--driver-mode=cl");
}

static void add_arguments(Arena *arena, CompileArguments *arguments, Strings words,
                          bool has_msvc_syntax)
{
    vec_reserve(arena, arguments, words.count);
    while (words.count)
        arguments->items[arguments->count++] = compile_argument_take(&words, has_msvc_syntax);
}

static bool takes_list(const CompileArgument *argument)
{
    return text_ends(argument->name, ",") || text_equal(argument->name, "-Xcompiler");
}

CompileArguments compile_arguments(Arena *arena, const Compile *compile, CompileRole stage)
{
    CompileArguments arguments = {0};
    bool has_msvc_syntax = compile_has_msvc_syntax(compile);
    if (compile->compiler.count)
        add_arguments(arena, &arguments, vec_from(compile->compiler, 1), has_msvc_syntax);
    add_arguments(arena, &arguments, compile->flags, has_msvc_syntax);
    Strings passed_on = {0};
    EACH_REF (argument, arguments)
        if (argument->role == stage)
            vec_append(arena, &passed_on,
                       text_split(arena, argument->value, takes_list(argument) ? "," : ""));
    add_arguments(arena, &arguments, passed_on, false);
    return arguments;
}

Strings compile_folders(Arena *arena, const Compile *compile, CompileArguments arguments,
                        CompileRole role)
{
    Strings folders = {0};
    EACH_REF (argument, arguments)
        if (argument->role == role)
            vec_push(arena, &folders, path_join(arena, compile->folder, argument->value));
    return folders;
}
