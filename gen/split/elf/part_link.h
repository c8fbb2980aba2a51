// All that it takes to link one part, once the library has been divided. It is plain data, so it
// can be kept, and run again after an edit.
#pragma once

#include "base/codec.h"
#include "obj/elf/rewrite.h"
#include "split/part_note.h"
#include "split/steps.h"

typedef struct {
    const char *path, *text;
} WorkFile;

typedef struct {
    const char *label; // for messages
    const char *name;  // in the part's archive
    Changes changes;
    Bytes bytes; // of the user's object; part_link_code leaves them out
} PartLinkMember;

typedef struct {
    PartNote record;
    uint16_t machine;
    const char *preamble, *archive; // where the record and the rewritten members go
    VEC(PartLinkMember) members;
    VEC(WorkFile) files;
    VEC(Strings) compiles; // the commands that compile its C files
    Strings command;
} PartLink;

// Writes its files, and adds the steps that must come before its link, and then that link.
bool part_link_add_steps(Arena *arena, const PartLink *link, Steps *first, Steps *second,
                         Diags *diags);

void part_link_code(Codec *codec, PartLink *link);
