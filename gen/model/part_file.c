#include "model/part_file.h"

#include "base/path.h"

size_t part_file_stem_length(const char *umbrella)
{
    const char *ending = strstr(path_base(umbrella), ".so.");
    return strlen(umbrella) - strlen(ending ? ending : path_extension(umbrella));
}

const char *part_file_name(Arena *arena, const char *umbrella, const char *part)
{
    int stem = (int)part_file_stem_length(umbrella);
    return text_format(arena, "%.*s.%s%s", stem, umbrella, part, umbrella + stem);
}
