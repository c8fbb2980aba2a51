// A child does the renames, out of reach of whatever ends its parent. If the child fails or is
// ended, the parent puts the old files back.
#include "base/move.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    const char *source, *target;
    const char *backup; // another link to the old target, or NULL
} FileMove;

typedef VEC(FileMove) Moves;

// Returns an errno value.
static int move_in_child(Moves moves)
{
    pid_t child = fork();
    if (child == 0) {
        setsid();
        EACH (move, moves)
            if (rename(move.source, move.target) != 0)
                _exit(errno);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

bool move_all(Arena *arena, Strings names, const char *from, const char *to, Diags *diags)
{
    Moves moves = {0};
    EACH (name, names) {
        FileMove move = {text_format(arena, "%s/%s", from, name),
                         text_format(arena, "%s/%s", to, name),
                         text_format(arena, "%s/%s.old", from, name)};
        if (link(move.target, move.backup) != 0)
            move.backup = NULL;
        vec_push(arena, &moves, move);
    }
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = move_in_child(moves);
    const char *stuck = NULL;
    EACH (move, moves) {
        if (error && file_name_is_taken(move.source))
            stuck = stuck ? stuck : move.target;
        else if (error && (move.backup ? rename(move.backup, move.target) : unlink(move.target)))
            diag_errno(diags, move.target, "put back");
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return !error || diag_errno(diags, stuck ? stuck : to, "write");
}
