#include "manifest/lua/token.h"

#include "base/text.h"

// The length of `[==[ ... ]==]` at `text`, or 0 if no long bracket opens there.
static size_t long_bracket(const char *text)
{
    size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text != '[' || text[level + 1] != '[')
        return 0;
    for (const char *at = text; (at = strchr(at + 1, ']'));)
        if (strspn(at + 1, "=") == level && at[level + 1] == ']')
            return (size_t)(at - text) + level + 2;
    return strlen(text);
}

size_t lua_token_length(const char *text)
{
    if (text_starts(text, "--"))
        return long_bracket(text + 2) ? 2 + long_bracket(text + 2) : strcspn(text, "\r\n");
    size_t length = long_bracket(text);
    if (length)
        return length;
    if (*text == '"' || *text == '\'') {
        for (length = 1; text[length] && text[length] != *text; length++)
            length += text[length] == '\\' && text[length + 1];
        return length + (text[length] != '\0');
    }
    while (text_is_word_character(text[length]))
        length++;
    return length ? length : text_starts(text, "==") ? 2 : 1;
}
