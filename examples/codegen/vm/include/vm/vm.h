// A stack machine for arithmetic. A zeroed Machine is empty.
#pragma once

#include <stdbool.h>

#include "vm/config.h"
#include "vm/export.h"
#include "vm/opcodes.h"

typedef struct {
    double stack[VM_STACK_DEPTH];
    int depth;
} Machine;

// These return false, and change nothing, if the stack is too full or too empty.
VM_CORE_API bool vm_push(Machine *machine, double value);
VM_CORE_API bool vm_apply(Machine *machine, Opcode opcode);

// Pushes a number or applies an opcode, by name. False for any other word, too.
VM_TEXT_API bool vm_run_word(Machine *machine, const char *word);
