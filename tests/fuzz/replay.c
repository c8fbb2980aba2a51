// Runs files through the target that their folder names, with no need for libFuzzer: each as it is,
// then cut short, and then with one byte changed, at places spread over its length.
#include "base/file.h"
#include "base/path.h"
#include "targets.h"

enum { PLACES = 64 };

// The copy is of the exact size, so that a sanitizer sees a read past its end.
static void run_variant(const FuzzTarget *target, Bytes input, size_t size, size_t changed)
{
    Arena arena = {0};
    uint8_t *copy = memcpy(arena_chars(&arena, size), input.data, size);
    if (changed < size)
        copy[changed] ^= 0xff;
    fuzz_run(target, (Bytes){copy, size});
    arena_free(&arena);
}

static bool replay(Arena *arena, const char *path, Diags *diags)
{
    const FuzzTarget *target = fuzz_find(path_base(path_folder(arena, path)));
    if (!target)
        return diag_error(diags, IN_FILE(path), "its folder names no target");
    Bytes input;
    if (!file_map(arena, path, &input, diags))
        return false;
    run_variant(target, input, input.size, SIZE_MAX);
    for (size_t at = 0; at < input.size; at += input.size / PLACES + 1) {
        run_variant(target, input, at, SIZE_MAX);
        run_variant(target, input, input.size, at);
    }
    return true;
}

int main(int count, char **paths)
{
    Arena arena = {0};
    Diags diags = {.arena = &arena};
    for (int i = 1; i < count; i++)
        replay(&arena, paths[i], &diags);
    diags_flush(&diags, stderr);
    arena_free(&arena);
    printf("replayed %d fuzzing inputs\n", count - 1);
    return diags.errors || count == 1;
}
