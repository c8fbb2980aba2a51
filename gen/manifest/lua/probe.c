// An answer is a file named for a hash of the question and of the program's dates and size, so an
// upgraded compiler is asked again. It holds `y` or `n`, then the output.
#include "manifest/lua/probe.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/system.h"

enum { FIRST_SIGNAL_STATUS = 128 };

static const char *answer_path(Arena *arena, const char *folder, const char *program, Probe probe)
{
    FileStamp stamp = file_stamp(program);
    const char *question = text_format(
        arena, "%s %" PRId64 " %" PRIu64 " %" PRId64 " %s %s", program, stamp.modified, stamp.size,
        stamp.changed, shell_join(arena, probe.command), probe.text ? probe.text : "");
    Strings search_paths = STRINGS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH");
    EACH (name, search_paths)
        if (system_variable(name))
            question = text_format(arena, "%s %s=%s", question, name, system_variable(name));
    return text_format(arena, "%s/%016" PRIx64, folder, text_hash(question, strlen(question)));
}

static const char *marked_string(Arena *arena, const char *folder, const char *marker)
{
    size_t size = 0;
    const char *bytes = file_read(arena, path_join(arena, folder, "probe.out"), &size, NULL);
    const char *found = bytes ? memmem(bytes, size, marker, strlen(marker)) : NULL;
    return found ? found + strlen(marker) : "";
}

bool probe_ask(Arena *arena, const char *cache_dir, Probe probe, Answer *answer, Diags *diags)
{
    *answer = (Answer){false, ""};
    const char *program = probe.command.count ? process_find(arena, probe.command.items[0]) : NULL;
    if (!program)
        return true;
    const char *folder = path_join(arena, cache_dir, "probes");
    const char *path = answer_path(arena, folder, program, probe);
    const char *stored = file_read(arena, path, NULL, NULL);
    if (stored && *stored) {
        *answer = (Answer){stored[0] == 'y', stored + 1};
        return true;
    }

    if (probe.file && !output_replace(path_join(arena, folder, probe.file), probe.text,
                                      strlen(probe.text), diags))
        return false;
    Process process = {.command = probe.command,
                       .folder = probe.file ? folder : NULL,
                       .input = "",
                       .output = STREAM_CAPTURE,
                       .errors = STREAM_JOIN};
    ProcessResult result;
    if (!process_run(arena, &process, &result, diags))
        return false;
    if (result.status > FIRST_SIGNAL_STATUS && result.status < UINT8_MAX)
        return diag_error(diags, NOWHERE, "%s was ended by signal %d", program,
                          result.status - FIRST_SIGNAL_STATUS);
    *answer = (Answer){result.status == 0, result.output};
    if (answer->succeeded && probe.marker)
        answer->output = marked_string(arena, folder, probe.marker);
    stored = text_concat(arena, answer->succeeded ? "y" : "n", answer->output);
    return output_replace(path, stored, strlen(stored), diags);
}
