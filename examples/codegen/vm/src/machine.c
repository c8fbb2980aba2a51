#include "vm/vm.h"

bool vm_push(Machine *machine, double value)
{
    if (machine->depth == VM_STACK_DEPTH)
        return false;
    machine->stack[machine->depth++] = value;
    return true;
}

bool vm_apply(Machine *machine, Opcode opcode)
{
    if (machine->depth < 2)
        return false;
    double *top = &machine->stack[--machine->depth];
    top[-1] = vm_opcodes[opcode].evaluate(top[-1], top[0]);
    return true;
}
