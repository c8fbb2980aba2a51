// Turns lines such as `add a + b` into an enumeration and a table of functions.
#include <stdbool.h>
#include <stdio.h>

enum { MOST_OPCODES = 64 };

typedef struct {
    struct {
        char name[32], expression[128];
    } items[MOST_OPCODES];
    int count;
} Opcodes;

static bool read_opcodes(FILE *in, Opcodes *opcodes)
{
    for (int i = 0; i < MOST_OPCODES; opcodes->count = ++i) {
        int fields =
            fscanf(in, " %31s %127[^\r\n]", opcodes->items[i].name, opcodes->items[i].expression);
        if (fields != 2)
            return fields == EOF;
    }
    return false;
}

static bool write_header(FILE *out, Opcodes *opcodes)
{
    fputs("#pragma once\n\n#include \"vm/export.h\"\n\ntypedef enum {\n", out);
    for (int i = 0; i < opcodes->count; i++)
        fprintf(out, "    OPCODE_%s,\n", opcodes->items[i].name);
    fputs("    OPCODE_COUNT\n} Opcode;\n\n"
          "typedef struct {\n"
          "    const char *name;\n"
          "    double (*evaluate)(double a, double b);\n"
          "} OpcodeInfo;\n\n"
          "VM_CORE_API extern const OpcodeInfo vm_opcodes[OPCODE_COUNT];\n",
          out);
    return !ferror(out);
}

static bool write_table(FILE *out, Opcodes *opcodes)
{
    fputs("#include \"vm/opcodes.h\"\n\n", out);
    for (int i = 0; i < opcodes->count; i++)
        fprintf(out, "static double op_%s(double a, double b) { return %s; }\n",
                opcodes->items[i].name, opcodes->items[i].expression);
    fputs("\nconst OpcodeInfo vm_opcodes[OPCODE_COUNT] = {\n", out);
    for (int i = 0; i < opcodes->count; i++)
        fprintf(out, "    {\"%s\", op_%s},\n", opcodes->items[i].name, opcodes->items[i].name);
    fputs("};\n", out);
    return !ferror(out);
}

static bool with_file(const char *path, const char *mode, bool (*work)(FILE *, Opcodes *),
                      Opcodes *opcodes)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        return false;
    }
    bool worked = work(file, opcodes);
    if (fclose(file) == 0 && worked)
        return true;
    fprintf(stderr, "%s: failed after %d opcodes\n", path, opcodes->count);
    return false;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: make_opcodes OPCODES.txt HEADER SOURCE\n", stderr);
        return 2;
    }
    Opcodes opcodes = {0};
    bool done = with_file(argv[1], "r", read_opcodes, &opcodes) &&
                with_file(argv[2], "w", write_header, &opcodes) &&
                with_file(argv[3], "w", write_table, &opcodes);
    return done ? 0 : 1;
}
