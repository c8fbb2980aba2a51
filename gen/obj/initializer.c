// A C++ compiler gathers a file's dynamic initialisation into functions of its own making:
//
//     .init_array -> _GLOBAL__sub_I_x -> __static_initialization_and_destruction_0
//                                          -> std::ios_base::Init::Init, __cxa_atexit boilerplate
//                                          -> Registry::add                              real
//
// We walk through those wrappers, and the initialiser is real if it reaches anything but
// boilerplate. Filling in the file's own variables does not count: nothing else can tell that it
// was left out. That includes the standard library's types, so its inline code is a wrapper too,
// and a call into the runtime counts only if it may have an effect on the process.
//
// A second walk asks the same of what runs at exit. It starts from the finalisers too, and goes
// through the destructors that the first passes over.
#include "obj/layout.h"

#include "base/glob.h"
#include "obj/code/instruction.h"
#include "obj/cxx_name.h"
#include "obj/demangle.h"
#include "obj/runtime.h"
#include "obj/synthetic.h"

static bool is_compiler_wrapper(const char *name)
{
    Strings patterns = STRINGS("_GLOBAL__*", "_Z*__static_initialization_and_destruction_*",
                               "__cxx_global_var_init*", "??__E*",
                               ".refptr.*", // how MinGW reaches extern data
                               // The runtime's headers wrap these
                               "_ZL*__gthread_*", "_Z*9vsnprintfPc*", "_Z*8snprintfPc*");
    if (glob_match_any(patterns, name) || cxx_name_role(name) == CXX_MODULE_INITIALIZER)
        return true;
    return cxx_name_mangling(name) == MANGLING_ITANIUM && cxx_name_is_standard(name);
}

static bool is_boilerplate(const char *name)
{
    Strings patterns = STRINGS(
        // Streams and locales
        "_ZNSt*8ios_base4Init*", "_ZSt21ios_base_library_initv", "_ZGVNSt*2idE",
        // Arranging for destructors, and unwinding
        "__cxa_atexit", "atexit", "_Unwind_Resume", "__gxx_personality_*", "__cxa_*_catch",
        "__cxa_rethrow", "_ZSt??__throw_*", "_ZSt21__glibcxx_assert_fail*",
        // What strings and containers need from the runtime
        "memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen", "_ZNSt7__cxx1112basic_string*",
        "_ZNKSt7__cxx1112basic_string*", "_ZNSt3__112basic_string*", "_ZNSaIcE*",
        "_ZSt??_Rb_tree_*", "_ZNSt8__detail15_List_node_base*",
        "_ZNKSt8__detail20_Prime_rehash_policy*", "_ZSt11_Hash_bytes*",
        // Registering GPU code
        "_ZL*__sti____cudaRegisterAll*", "__cuda_module_ctor", "__hip_module_ctor",
        // Instrumentation
        "_sub_I_*", "_sub_D_*", "*.module_ctor*", "*.module_dtor*", "__stack_chk_*", "__security_*",
        "__cyg_profile_func_*", "mcount", "_mcount", "__fentry__", "__aarch64_ldadd*");
    return glob_match_any(patterns, name) || cxx_name_is_replaceable(name);
}

typedef struct {
    Layout *layout;
    InstructionDecoder *decode; // NULL if there is none for the machine
    bool assumes_worst;         // in that case: take a function to call all that it could
    bool is_at_exit;            // it is the second walk
    bool *seen;                 // for each label
    VEC(const Label *) pending;
    bool is_real;
} InitializerWalk;

// A weak variable is not the file's own: it may be a registry that other files share.
static bool is_own_data(const Layout *layout, const Label *label)
{
    if (!label->section || layout->sections.items[label->section].role == ROLE_CODE)
        return false;
    return label->symbol == NOT_LISTED ||
           layout->reading->object->symbols.items[label->symbol].binding != BINDING_WEAK;
}

// An object that needs no constructor still has its destructor handed to __cxa_atexit.
static bool is_destructor(Arena *arena, const char *name)
{
    Strings patterns = STRINGS("_ZN*D1Ev", "_ZN*D2Ev", "__tcf_*", "_ZL*__tcf_*", "__dtor_*",
                               "??__F*", "__cxx_global_array_dtor*");
    return glob_match_any(patterns, name) || (glob_match_any(STRINGS("_Z*D1Ev", "_Z*D2Ev"), name) &&
                                              strstr(demangle(arena, name), "::~"));
}

static bool is_harmless(const Layout *layout, const Label *label)
{
    const char *name = label->name;
    CxxRole role = cxx_name_role(name);
    if (synthetic_name(name) || is_own_data(layout, label) || role == CXX_MODULE_INITIALIZER)
        return true;
    // A `log` that this file defines is not the runtime's.
    return (!label->section || role != CXX_PLAIN) && runtime_is_inert(name);
}

static void reach(InitializerWalk *walk, const Label *label)
{
    if (!label || walk->seen[label - walk->layout->labels.items])
        return;
    walk->seen[label - walk->layout->labels.items] = true;
    const char *name = label->name;
    if (is_boilerplate(name))
        return;
    bool destroys = is_destructor(walk->layout->reading->scratch, name);
    if (destroys && !walk->is_at_exit)
        return;
    if (label->section && (destroys || is_compiler_wrapper(name)))
        vec_push(walk->layout->reading->scratch, &walk->pending, label);
    else if (!is_harmless(walk->layout, label))
        walk->is_real = true;
}

static void follow(InitializerWalk *walk, const Reference *reference)
{
    // An ELF assembler names every global, and its offsets into data may be those of an anchor.
    const Label *label = layout_label(walk->layout, reference);
    if (label->name || walk->layout->sections.items[label->section].role == ROLE_CODE ||
        walk->layout->reading->object->format != FORMAT_ELF)
        reach(walk, layout_target(walk->layout, reference));
}

static InstructionDecoder *find_decoder(const char *arch)
{
    static const struct {
        const char *arch;
        InstructionDecoder *decode;
    } machines[] = {
        {"x86_64", x86_64_decode},   {"x32", x86_64_decode},     {"i386", i386_decode},
        {"aarch64", aarch64_decode}, {"arm64e", aarch64_decode}, {"riscv", riscv_decode},
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (text_starts(arch, machines[i].arch))
            return machines[i].decode;
    return NULL;
}

// All that a function could call with no relocation. ELF has one for any call of a global.
static void reach_neighbours(InitializerWalk *walk, const Label *function)
{
    bool is_elf = walk->layout->reading->object->format == FORMAT_ELF;
    EACH_REF (label, walk->layout->labels)
        if (label->name && label->section == function->section && (label->is_local || !is_elf))
            reach(walk, label);
}

// A call within a section leaves no relocation. To take a function's address, as for atexit, is to
// have it called.
static void follow_calls(InitializerWalk *walk, const Label *function)
{
    View section = walk->layout->sections.items[function->section].bytes;
    if (!view_holds(section, function->offset, function->size))
        return;
    View code = view_slice(section, function->offset, function->size);
    Instruction step;
    for (size_t at = 0; at < code.size; at += step.size ? step.size : 1) {
        walk->decode(code, at, &step);
        bool calls = step.is_direct && step.operation != OPERATION_BRANCH;
        bool takes_address = step.is_relative && step.operation == OPERATION_ADDRESS;
        uint64_t place = function->offset + at;
        if ((!calls && !takes_address) ||
            layout_references(walk->layout, function->section, place, step.size).count)
            continue;
        uint64_t target = place + (uint64_t)step.displacement + (takes_address ? step.size : 0);
        const Label *callee = layout_label_at(walk->layout, function->section, target);
        if (callee && callee->offset == target)
            reach(walk, callee);
    }
}

static void walk_from(InitializerWalk *walk, const Reference *entry)
{
    const Label *function = layout_target(walk->layout, entry);
    walk->is_real |= !function; // its name was stripped
    reach(walk, function);
    while (walk->pending.count && !walk->is_real) {
        function = walk->pending.items[--walk->pending.count];
        layout_label_at(walk->layout, function->section, function->offset); // works out sizes
        References references =
            layout_references(walk->layout, function->section, function->offset, function->size);
        EACH_REF (reference, references)
            follow(walk, reference);
        if (walk->layout->sections.items[function->section].role != ROLE_CODE)
            continue;
        if (walk->decode)
            follow_calls(walk, function);
        else if (walk->assumes_worst)
            reach_neighbours(walk, function);
    }
}

static bool reaches_real_code(InitializerWalk walk)
{
    Layout *layout = walk.layout;
    walk.seen = NEW_ARRAY(layout->reading->scratch, bool, layout->labels.count);
    EACH_REF (section, layout->sections)
        if (section->role == ROLE_INITIALIZERS || (walk.is_at_exit && section->exit_priority))
            EACH_REF (entry, section->references)
                walk_from(&walk, entry);
    return walk.is_real;
}

void layout_find_initializer(Layout *layout)
{
    Object *object = layout->reading->object;
    InstructionDecoder *decode = find_decoder(object->arch);
    object->has_initializer = reaches_real_code((InitializerWalk){layout, .decode = decode});
    object->has_finalizer =
        !object->has_initializer &&
        reaches_real_code((InitializerWalk){layout, .decode = decode, .is_at_exit = true});
    if (!decode && !object->has_initializer &&
        reaches_real_code((InitializerWalk){layout, .assumes_worst = true}))
        object->unread =
            text_format(layout->reading->arena,
                        "its static initialisers cannot be followed through %s code", object->arch);
}
