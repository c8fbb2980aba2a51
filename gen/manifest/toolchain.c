#include "manifest/toolchain.h"

#include "model/language.h"

enum { LONGEST_KEY = 64 };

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
    char key[LONGEST_KEY];
    char *after_section = stpcpy(key, "compile.");
    stpcpy(stpcpy(stpcpy(after_section, language_key(language)), "."), name);
    if (!map_get(&toolchain->words, key))
        stpcpy(after_section, name);
    return toolchain_words(toolchain, key);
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
