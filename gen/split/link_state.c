#include "split/link_state.h"

#include "base/file.h"
#include "split/signature.h"

const LinkState *link_state_take(Arena *arena, const MergedLink *link, const char *settings,
                                 const char *plan)
{
    const LinkInputs *inputs = &link->inputs;
    LinkState *state = NEW(arena, LinkState);
    state->key = signature_of_command(link, (Strings){0});
    signature_add_text(&state->key, link->folder);
    signature_add_text(&state->key, settings);
    signature_add_text(&state->key, plan ? file_read(arena, plan, NULL, NULL) : NULL);
    state->stamps = NEW_ARRAY(arena, uint64_t, inputs->files.count);
    EACH_REF (input, inputs->files) {
        LinkMode mode = input->mode;
        unsigned modes[] = {mode.whole_archive, mode.is_member, mode.archives_only, mode.need,
                            mode.group};
        signature_add_text(&state->key, input->path);
        signature_add(&state->key, modes, sizeof modes);
        FileStamp stamp = file_stamp(input->path);
        int64_t facts[] = {stamp.modified, (int64_t)stamp.size, stamp.changed};
        state->stamps[input - inputs->files.items] = text_hash(facts, sizeof facts);
    }
    return state;
}
