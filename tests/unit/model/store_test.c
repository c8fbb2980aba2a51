#include "model/store.h"

#include "../unit.h"

static Buffer sample(Arena *arena)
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
    Buffer stored = {.arena = arena};
    store_write(&stored, model);
    return stored;
}

TEST(references_are_restored)
{
    Buffer stored = sample(arena);
    put_file("model", stored.data, stored.size);
    const Model *model = store_read(arena, "model");
    const Image *high = model_find_image(model, "high");
    assert_ptr_equal(high->links.items[0].image, model_find_image(model, "low"));
    assert_ptr_equal(high->sources.items[0].part->target, model_find_target(model, "gpu"));
    assert_int_equal(high->sources.items[0].compile->language, LANGUAGE_CUDA);
    assert_null(high->file);
}

TEST(any_damage_is_refused)
{
    Buffer stored = sample(arena);
    for (size_t i = 0; i < stored.size; i++) {
        put_file("model", stored.data, i);
        assert_null(store_read(arena, "model"));
        stored.data[i] ^= 1;
        put_file("model", stored.data, stored.size);
        assert_null(store_read(arena, "model"));
        stored.data[i] ^= 1;
    }
}

int main(void)
{
    return RUN_CASES(CASE(references_are_restored), CASE(any_damage_is_refused));
}
