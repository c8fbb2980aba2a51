#include <stdlib.h>
#include <string.h>

#include "vm/vm.h"

bool vm_run_word(Machine *machine, const char *word)
{
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (strcmp(word, vm_opcodes[opcode].name) == 0)
            return vm_apply(machine, opcode);

    char *end;
    double number = strtod(word, &end);
    return end != word && *end == '\0' && vm_push(machine, number);
}
