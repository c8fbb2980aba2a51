#include "manifest/toolchain.h"

#include "model/language.h"

enum { LONGEST_KEY = 64 };

void toolchain_put(Arena *arena, Toolchain *toolchain, const char *key, Strings words)
{
    Strings *kept = NEW(arena, Strings);
    *kept = words;
    map_put(arena, &toolchain->words, key, kept);
    const char *name = text_after(key, "compile.");
    for (Language language = 0; name && language < LANGUAGE_COUNT; language++) {
        Map *known = &toolchain->compile_words[language];
        const char *own = text_after(name, language_key(language));
        if (own && *own == '.')
            map_put(arena, known, own + 1, kept);
        else if (!map_get(known, name))
            map_put(arena, known, name, kept);
    }
}

Strings toolchain_words(const Toolchain *toolchain, const char *key)
{
    const Strings *words = map_get(&toolchain->words, key);
    return words ? *words : (Strings){0};
}

const char *toolchain_word(const Toolchain *toolchain, const char *key)
{
    Strings words = toolchain_words(toolchain, key);
    return words.count ? words.items[0] : NULL;
}

Strings toolchain_compile_words(const Toolchain *toolchain, Language language, const char *name)
{
    const Strings *words = map_get(&toolchain->compile_words[language], name);
    return words ? *words : (Strings){0};
}

// The C compiler assembles too.
static const char *compiler_key(char key[LONGEST_KEY], const char *section, Language language)
{
    stpcpy(stpcpy(key, section), language_key(language == LANGUAGE_ASM ? LANGUAGE_C : language));
    return key;
}

Strings toolchain_compiler(const Toolchain *toolchain, Language language)
{
    char key[LONGEST_KEY];
    return toolchain_words(toolchain, compiler_key(key, "programs.", language));
}

const char *toolchain_identity(const Toolchain *toolchain, Language language)
{
    char key[LONGEST_KEY];
    return toolchain_word(toolchain, compiler_key(key, "identity.", language));
}

void toolchain_fill(Arena *arena, Strings *command, Strings words, const char *value)
{
    EACH (word, words)
        vec_push(arena, command, value ? text_replace(arena, word, "{}", value) : word);
}
