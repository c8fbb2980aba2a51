// A DLL on its way into parts. Each pass fills in some of this, in the order below.
//
// Every section has one file: its member's part, or the umbrella if the loader or the startup code
// reads it. So the umbrella has the lists of initialisers, in the merged order, and the linker and
// the C runtime treat them as they always do. A relocation whose symbol ends up in another file is
// led through the glue. The umbrella loads the parts, and forwards each export to its part.
#pragma once

#include "base/path.h"
#include "obj/coff/def_file.h"
#include "obj/coff/glue.h"
#include "obj/coff/module.h"
#include "split/flag_rules.h"
#include "split/job.h"

typedef enum { RANK_WEAK, RANK_COMMON, RANK_COMDAT, RANK_STRONG } CoffRank;

typedef struct CoffMember CoffMember;

// Something that has an address: the definition that wins, or what the umbrella takes from outside.
typedef struct {
    const char *name;
    CoffMember *member; // NULL if it is from outside
    uint32_t symbol;    // in that member; for a weak definition, its default
    uint32_t declared;  // the symbol that has the name
    CoffRank rank;
    uint32_t size; // the largest of its common copies
    uint32_t file;
    bool is_code;
    const char *link_name; // by which other objects of its file know it; NULL until one asks
    uint32_t offer;        // its place in its file's table, or NONE
} CoffEntity;

struct CoffMember {
    const Unit *unit;
    Module module;
    uint32_t part;
    uint32_t *file_of; // by section; NONE if it is dropped
};

typedef struct {
    Glue glue;
    Map slots;       // by entity and addend
    DefFile exports; // of a part
} CoffFilePlan;

typedef struct {
    Job *job;
    Arena *arena;
    VEC(CoffMember) members;
    CoffFilePlan *files; // the parts, and then the umbrella
    uint32_t umbrella;   // its index
    VEC(CoffEntity *) entities;
    Map winners;      // to entities, by name
    Map alternates;   // to the names that these stand for, unless something defines them
    Map hosted;       // to the entities from outside
    Map aliases;      // a set: the names that have been added to objects
    DefFile exports;  // of the merged link
    Strings required; // names from outside that the umbrella is to ask for
} CoffLibrary;

extern const FlagRule coff_flag_rules[];

// flags.c: the command that links `objects` into a file of the work folder.
Strings coff_command(const CoffLibrary *library, LinkPurpose purpose, Strings objects,
                     const char *name);

// flags.c: appends a flag for the linker, which ends in `value`, in whichever spelling it knows.
void coff_add_flag(const CoffLibrary *library, Strings *words, const char *gnu,
                   const char *microsoft, const char *value);

// rehearsal.c: asks the linker which members it takes, and in what order, unless none is by need.
Status coff_rehearse(Job *job, LinkChoices *choices);

// resolution.c: reads the members, and finds the definitions and the sections that win.
bool coff_resolve(CoffLibrary *library);

// NULL if the library does not define the name.
CoffEntity *coff_find(const CoffLibrary *library, const char *name);

const char *coff_link_name(CoffLibrary *library, CoffEntity *entity);

// directives.c: acts on the options that objects carry, or hands them on.
bool coff_take_directives(CoffLibrary *library);

bool coff_read_def_files(Arena *arena, const MergedLink *link, DefFile *file, Diags *diags);

// exports.c: finds what the merged link would export.
Status coff_find_exports(CoffLibrary *library);

// liveness.c: drops the initialisers that the merged link would.
void coff_drop_dead_hooks(CoffLibrary *library);

// crossings.c: leads each relocation to its winner, whichever file that is in.
bool coff_connect(CoffLibrary *library);

GlueOffer coff_offer(CoffLibrary *library, CoffEntity *entity);

// Gives the umbrella a function of this name, which leads to the entity.
void coff_add_jump(CoffLibrary *library, CoffEntity *entity, const char *name);

// exports.c: hands the exports out to the files.
Status coff_export(CoffLibrary *library);

// Whether programs must import from the parts, because one DLL cannot forward so many names.
bool coff_exports_overflow(const CoffLibrary *library);

// The import library for that case.
void coff_write_import_library(const CoffLibrary *library, Buffer *out);

// probes.c: appends what MinGW's linker would export unasked.
Status coff_auto_export(CoffLibrary *library);

// probes.c: links a DLL that has just the merged link's exports, for its ordinals and its import
// library, which is left in the work folder.
#define STUB_IMPORT_LIBRARY "stub/imports.lib"
Status coff_link_stub(const CoffLibrary *library, Object *stub);

static inline const char *coff_file_name(const CoffLibrary *library, uint32_t file)
{
    const Job *job = library->job;
    return file >= job->parts.count ? path_base(job->link->output)
                                    : job->parts.items[file].file_name;
}
