// What unit tests share: cmocka, a fixture with an arena and a scratch folder, and seeded choices.
#pragma once

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/buffer.h"
#include "base/diag.h"

typedef struct {
    Arena arena;
    Diags diags;
    uint64_t seed;
    char folder[32]; // the current folder while the test runs; empty at its start
} Fixture;

static inline int fixture_setup(void **state)
{
    Fixture *fixture = *state = malloc(sizeof *fixture);
    *fixture = (Fixture){.diags.arena = &fixture->arena, .folder = "/tmp/cleave-unit-XXXXXX"};
    return mkdtemp(fixture->folder) ? chdir(fixture->folder) : -1;
}

static inline int fixture_remove(const char *path, const struct stat *status, int type,
                                 struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static inline int fixture_teardown(void **state)
{
    Fixture *fixture = *state;
    int failed = chdir("/") || nftw(fixture->folder, fixture_remove, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&fixture->arena);
    free(fixture);
    return failed;
}

// Defines a test, whose body has `fixture`, `arena` and `diags`. List it with CASE(name).
#define TEST(name)                                                    \
    static void name##_body(Fixture *, Arena *, Diags *);             \
    static void name(void **state)                                    \
    {                                                                 \
        Fixture *fixture = *state;                                    \
        name##_body(fixture, &fixture->arena, &fixture->diags);       \
    }                                                                 \
    static void name##_body(__attribute__((unused)) Fixture *fixture, \
                            __attribute__((unused)) Arena *arena,     \
                            __attribute__((unused)) Diags *diags)

#define CASE(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)
#define RUN_CASES(...) cmocka_run_group_tests(((struct CMUnitTest[]){__VA_ARGS__}), NULL, NULL)

// The same sequence on every run.
static inline size_t random_below(Fixture *fixture, size_t limit)
{
    fixture->seed = fixture->seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(fixture->seed >> 33) % limit;
}

// Up to `most` of `pieces`, joined.
static inline const char *random_text(Fixture *fixture, Strings pieces, size_t most)
{
    Buffer text = {.arena = &fixture->arena};
    for (size_t left = random_below(fixture, most + 1); left; left--)
        buffer_add(&text, pieces.items[random_below(fixture, pieces.count)]);
    return buffer_text(&text);
}

// What the diagnostics gathered so far look like to a user.
static inline const char *printed(Diags *diags)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    unsetenv("CLICOLOR_FORCE");
    diags_flush(diags, stream);
    fclose(stream);
    const char *copy = text_copy(diags->arena, text);
    free(text);
    return copy;
}

static inline void put_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

#define PUT_FILE(path, literal) put_file(path, literal, sizeof(literal) - 1)
