#include "model/language.h"

#include "base/path.h"

static const struct {
    const char *key, *title;
    const char *extensions[8];
} LANGUAGES[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = {"c", "C", {".c"}},
    [LANGUAGE_CXX] = {"cxx", "C++", {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"}},
    [LANGUAGE_CUDA] = {"cuda", "CUDA", {".cu"}},
    [LANGUAGE_HIP] = {"hip", "HIP", {".hip"}},
    [LANGUAGE_ASM] = {"asm", "assembly", {".S", ".s", ".sx"}},
};

const char *language_key(Language language)
{
    return LANGUAGES[language].key;
}

const char *language_title(Language language)
{
    return LANGUAGES[language].title;
}

bool language_of(const char *path, Language *language)
{
    const char *extension = path_extension(path);
    for (Language each = 0; each < LANGUAGE_COUNT; each++) {
        for (const char *const *known = LANGUAGES[each].extensions; *known; known++) {
            if (text_equal(*known, extension)) {
                *language = each;
                return true;
            }
        }
    }
    return false;
}

bool language_is_header(const char *path)
{
    return strings_contain(STRINGS(".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".inc",
                                   ".inl", ".ipp", ".tcc", ".tpp", ".def"),
                           path_extension(path));
}

bool language_is_code(const char *path)
{
    Language language;
    return language_is_header(path) || language_of(path, &language);
}
