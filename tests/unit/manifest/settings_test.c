#include "manifest/settings.h"

#include "../unit.h"

TEST(any_value_is_remembered)
{
    Strings pieces = STRINGS("a", " ", "'", "\"", "\\", "\n", "=", "$", "\xFF");
    for (int i = 0; i < 300; i++) {
        Settings written = {0}, read = {0};
        const char *name = random_text(fixture, pieces, 4),
                   *value = random_text(fixture, pieces, 8);
        settings_put(arena, &written.defines, name, value);
        assert_true(
            settings_parse(arena, settings_format(arena, &written), "settings", &read, diags));
        assert_string_equal(settings_find(read.defines, name)->value, value);
    }
}

TEST(order_of_setting_does_not_show)
{
    Settings settings = {0};
    Strings names = STRINGS("b", "c", "a", "b");
    EACH (name, names)
        settings_put(arena, &settings.defines, name, "1");
    assert_string_equal(settings_format(arena, &settings),
                        "cleave-settings 1\ndefine a 1\ndefine b 1\ndefine c 1\n");
}

int main(void)
{
    return RUN_CASES(CASE(any_value_is_remembered), CASE(order_of_setting_does_not_show));
}
