#include "base/file.h"
#include "model/store.h"

#include "../unit.h"

static Buffer sample(Arena *arena, size_t more)
{
    Model *model = NEW(arena, Model);
    Target *target = model_add_target(arena, model, "gpu", KIND_SHARED);
    Image *low = model_add_image(arena, model, target, "low"),
          *high = model_add_image(arena, model, target, "high");
    Part *part = model_add_part(arena, model, target, "high");
    vec_push(arena, &high->links, (Link){.image = low, .declared = true});
    vec_push(arena, &high->sources,
             (Source){.path = "a.cu",
                      .part = part,
                      .compile = model_add_compile(arena, model, LANGUAGE_CUDA)});
    for (size_t i = 0; i < more; i++)
        vec_push(arena, &low->sources, (Source){.path = text_format(arena, "%zu.c", i)});
    Batch batch = {.arena = arena, .diags = &(Diags){.arena = arena}};
    store_write(&batch, "model", model);
    assert_true(batch_commit(&batch));
    Bytes bytes;
    assert_true(file_map(arena, "model", &bytes, NULL));
    Buffer stored = {.arena = arena};
    buffer_add_bytes(&stored, bytes.data, bytes.size);
    return stored;
}

TEST(references_are_restored)
{
    sample(arena, 0);
    const Model *model = store_read(arena, "model");
    const Image *high = model_find_image(model, "high");
    assert_ptr_equal(high->links.items[0].image, model_find_image(model, "low"));
    assert_ptr_equal(high->sources.items[0].part->target, model_find_target(model, "gpu"));
    assert_int_equal(high->sources.items[0].compile->language, LANGUAGE_CUDA);
    assert_null(high->file);
}

TEST(any_damage_is_refused)
{
    Buffer stored = sample(arena, 0);
    for (size_t i = 0; i < stored.size; i++) {
        put_file("model", stored.data, i);
        assert_null(store_read(arena, "model"));
        stored.data[i] ^= 1;
        put_file("model", stored.data, stored.size);
        assert_null(store_read(arena, "model"));
        stored.data[i] ^= 1;
    }
}

TEST(a_model_that_is_written_in_pieces_is_sealed_whole)
{
    enum { MANY = 20000 };
    Buffer stored = sample(arena, MANY);
    const Image *low = model_find_image(store_read(arena, "model"), "low");
    assert_string_equal(low->sources.items[MANY - 1].path, "19999.c");
    char *first = memmem(stored.data, stored.size, "0.c", 3);
    *first = '1';
    put_file("model", stored.data, stored.size);
    assert_null(store_read(arena, "model"));
}

int main(void)
{
    return RUN_CASES(CASE(references_are_restored), CASE(any_damage_is_refused),
                     CASE(a_model_that_is_written_in_pieces_is_sealed_whole));
}
