#include <stdio.h>

#include "vm/vm.h"

int main(int argc, char **argv)
{
    Machine machine = {0};
    for (int i = 1; i < argc; i++) {
        if (!vm_run_word(&machine, argv[i])) {
            fprintf(stderr, "calc: cannot run '%s'\n", argv[i]);
            return 1;
        }
    }
    for (int i = 0; i < machine.depth; i++)
        printf("%g\n", machine.stack[i]);
    return 0;
}
