#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>

int main(int argc, char **argv)
{
    LLVMMemoryBufferRef text;
    LLVMModuleRef module;
    LLVMTargetRef target;
    char *error, *triple = LLVMGetDefaultTargetTriple();
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    if (argc != 3 || LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &text, &error) ||
        LLVMParseIRInContext(LLVMGetGlobalContext(), text, &module, &error) ||
        LLVMGetTargetFromTriple(triple, &target, &error))
        return 1;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    return LLVMTargetMachineEmitToFile(machine, module, argv[2], LLVMObjectFile, &error);
}
