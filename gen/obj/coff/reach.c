// Which x86-64 relocations can lead into another DLL of the same library, and how:
//
//     call f               call a jump through a slot that holds f's address
//     lea  x(%rip), %rax   mov  slot(%rip), %rax, which is as long
//     .quad x              add x's address in place, at load time
//
// Any other is taken to need its symbol in the same file.
#include "obj/coff/coff.h"

#include "obj/x86.h"

static bool starts_with_any(const char *name, Strings prefixes)
{
    return vec_any(prefixes, prefix, text_starts(name, prefix));
}

bool coff_is_for_loader(const char *section)
{
    return starts_with_any(section, STRINGS(".ctors", ".dtors", ".CRT$", ".rsrc"));
}

const char *coff_gathered_name(Arena *arena, const CoffSection *section)
{
    Strings usual = STRINGS(".text", ".data", ".rdata", ".bss", ".xdata", ".pdata", ".tls",
                            ".idata", ".eh_frame", ".gcc_except_table", ".gfids", ".giats",
                            ".gljmp", ".gehcont", ".nv", ".gnu", ".note", ".comment", ".drectve");
    const char *name = section->name;
    if (!*name || section->flags & (COFF_NOT_LINKED | COFF_DISCARDED) ||
        starts_with_any(name, usual) || coff_is_for_loader(name))
        return NULL;
    return text_slice(arena, name, strcspn(name, "$") + (strchr(name, '$') != NULL));
}

CoffReach coff_reach(const char *section, uint32_t flags, Bytes bytes, uint32_t offset,
                     uint16_t type)
{
    View patched = view_of(bytes, &(bool){0});
    if (flags & COFF_DISCARDED)
        return COFF_REACH_DEBUG;
    if (!view_holds(patched, offset, type == COFF_ADDR64 ? 8 : 4))
        return COFF_REACH_NEAR;
    if (flags & (COFF_CODE | COFF_EXECUTABLE))
        return type != COFF_REL32               ? COFF_REACH_NEAR
               : x86_is_branch(patched, offset) ? COFF_REACH_CALL
               : x86_is_lea(patched, offset)    ? COFF_REACH_ADDRESS
                                                : COFF_REACH_NEAR;
    if (type == COFF_ADDR32NB || (type == COFF_ADDR64 && coff_is_for_loader(section)))
        return COFF_REACH_HANDLER;
    return type == COFF_ADDR64 && starts_with_any(section, STRINGS(".data", ".rdata"))
               ? COFF_REACH_POINTER
               : COFF_REACH_NEAR;
}
