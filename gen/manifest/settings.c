#include "manifest/settings.h"

#include "base/shell.h"
#include "base/system.h"

#define SIGNATURE "cleave-settings"
#define VERSION "1"

Setting *settings_find(SettingList list, const char *name)
{
    EACH_REF (setting, list)
        if (text_equal(setting->name, name))
            return setting;
    return NULL;
}

const char *settings_get(SettingList list, const char *name)
{
    const Setting *setting = settings_find(list, name);
    return setting && *setting->value ? setting->value : NULL;
}

Setting *settings_put(Arena *arena, SettingList *list, const char *name, const char *value)
{
    Setting *setting = settings_find(*list, name);
    if (!setting) {
        vec_push(arena, list, (Setting){0});
        for (setting = &vec_last(*list);
             setting > list->items && strcmp(setting[-1].name, name) > 0; setting--)
            setting[0] = setting[-1];
        *setting = (Setting){.name = text_copy(arena, name)};
    }
    setting->value = text_copy(arena, value);
    return setting;
}

const char *settings_watch(Arena *arena, Settings *settings, const char *name)
{
    const char *value = system_variable(name);
    if (value || !settings_find(settings->watched, name))
        settings_put(arena, &settings->watched, name, value ? value : "");
    return settings_get(settings->watched, name);
}

Strings settings_words(Arena *arena, SettingList list, const char *name)
{
    Strings words = {0};
    const char *value = settings_get(list, name);
    if (value)
        shell_split(arena, value, &words);
    return words;
}

static SettingList *list_named(Settings *settings, const char *kind)
{
    return text_equal(kind, "setting")    ? &settings->general
           : text_equal(kind, "define")   ? &settings->defines
           : text_equal(kind, "variable") ? &settings->variables
           : text_equal(kind, "watched")  ? &settings->watched
                                          : NULL;
}

bool settings_parse(Arena *arena, const char *text, const char *path, Settings *settings,
                    Diags *diags)
{
    Strings words = {0};
    bool whole = shell_split(arena, text, &words) && words.count % 3 == 2 &&
                 text_equal(words.items[0], SIGNATURE);
    if (words.count >= 2 && text_equal(words.items[0], SIGNATURE) &&
        !text_equal(words.items[1], VERSION)) {
        diag_error(diags, (Place){path, 1},
                   "these settings are in format %s, and this cleave reads format " VERSION,
                   words.items[1]);
        diag_help(diags, "use the newer cleave that wrote them, or another build folder");
        return false;
    }
    for (size_t i = 2; whole && i < words.count; i += 3) {
        SettingList *list = list_named(settings, words.items[i]);
        whole = list != NULL;
        if (list)
            settings_put(arena, list, words.items[i + 1], words.items[i + 2]);
    }
    if (!whole) {
        diag_error(diags, IN_FILE(path), "the build folder's settings are damaged");
        diag_help(diags, "delete this file, then run `cleave gen` with the flags that you want");
    }
    return whole;
}

static void format_list(Buffer *out, const char *kind, SettingList list)
{
    EACH (setting, list)
        buffer_printf(out, "%s\n",
                      shell_join(out->arena, STRINGS(kind, setting.name, setting.value)));
}

const char *settings_format(Arena *arena, const Settings *settings)
{
    Buffer out = {.arena = arena};
    buffer_add(&out, SIGNATURE " " VERSION "\n");
    format_list(&out, "setting", settings->general);
    format_list(&out, "define", settings->defines);
    format_list(&out, "variable", settings->variables);
    format_list(&out, "watched", settings->watched);
    return buffer_text(&out);
}
