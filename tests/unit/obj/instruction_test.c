// The decoder against objdump, on the C library's mathematics, which has code for most extensions.
#include "obj/code/instruction.h"

#include "../unit.h"
#include "base/process.h"

static const char *output_of(Arena *arena, Strings command)
{
    ProcessResult result;
    assert_true(process_run(arena, &(Process){command, .output = STREAM_CAPTURE}, &result, NULL));
    assert_int_equal(result.status, 0);
    return result.output;
}

static Operation flow_named(const char *mnemonic)
{
    if (text_starts(mnemonic, "j"))
        return text_starts(mnemonic, "jmp") ? OPERATION_JUMP : OPERATION_BRANCH;
    return text_starts(mnemonic, "call")  ? OPERATION_CALL
           : text_starts(mnemonic, "ret") ? OPERATION_RETURN
                                          : OPERATION_OTHER;
}

// A line is an address, the bytes and the text, with tabs between.
static void compare(Arena *arena, Strings columns)
{
    uint8_t bytes[32] = {0};
    unsigned size = 0;
    Strings numbers = text_split(arena, columns.items[1], " ");
    EACH (number, numbers)
        bytes[size++] = (uint8_t)strtoul(number, NULL, 16);
    const char *text = columns.items[2];
    if (bytes[0] == 0x9b) // objdump joins `fwait` to what follows
        return;
    bool damaged = false;
    Instruction found;
    x86_64_decode((View){bytes, sizeof bytes, &damaged}, 0, &found);
    bool is_move = text_starts(text, "mov") || text_starts(text, "vmov");
    const char *operands = text_slice(arena, text, strcspn(text, "#"));
    bool stores = text_ends(text_replace(arena, operands, " ", ""), ")");
    if (found.size != size || (text[0] == 'v' && found.extension < EXTENSION_AVX) ||
        (flow_named(text) && flow_named(text) != found.operation) ||
        (is_move && !strstr(text, "%es:") && !strstr(text, "%fs:") && found.writes != stores))
        fail_msg("%s: %s", columns.items[1], text);
    x86_64_decode((View){bytes, size - 1 ? size - 1 : 1, &damaged}, 0, &found);
    assert_int_equal(found.size, size == 1);
}

TEST(sizes_and_meanings_are_those_of_objdump)
{
    if (!text_starts(output_of(arena, STRINGS("cc", "-dumpmachine")), "x86_64"))
        skip();
    const char *file = output_of(arena, STRINGS("cc", "-print-file-name=libm.so.6"));
    file = text_slice(arena, file, strcspn(file, "\n"));
    Strings lines = text_split(
        arena, output_of(arena, STRINGS("objdump", "-d", "-j", ".text", "--insn-width=16", file)),
        "\n");
    size_t compared = 0;
    EACH (line, lines) {
        Arena scratch = {0};
        Strings columns = text_split(&scratch, line, "\t");
        if (columns.count == 3) {
            compare(&scratch, columns);
            compared++;
        }
        arena_free(&scratch);
    }
    assert_true(compared > 10000);
}

int main(void)
{
    return RUN_CASES(CASE(sizes_and_meanings_are_those_of_objdump));
}
