// Each abbreviation is a row of LEB128 numbers, and a code of 0 ends one unit's list:
//
//     code, tag, whether it has children, {attribute, form}..., 0, 0
#include "obj/dwarf/abbreviations.h"

#include <dwarf.h>

#include "obj/view.h"

// Moves past the attributes. Returns whether one names a .dwo file, which has the real entries.
static bool is_skeleton(View *row)
{
    for (;;) {
        uint64_t attribute = view_take_leb128(row), form = view_take_leb128(row);
        if (!attribute || attribute == DW_AT_dwo_name || attribute == DW_AT_GNU_dwo_name)
            return attribute;
        if (form == DW_FORM_implicit_const)
            view_take_leb128(row);
    }
}

bool abbreviations_allow_records(Bytes table)
{
    bool damaged = false;
    for (View rest = view_of(table, &damaged); rest.size;) {
        if (!view_take_leb128(&rest))
            continue;
        uint64_t tag = view_take_leb128(&rest);
        view_take_byte(&rest);
        if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
            is_skeleton(&rest))
            return true;
    }
    return damaged;
}
