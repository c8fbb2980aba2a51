// A traced process stops only to fork, to exec and to take a signal, so a build runs at its usual
// speed, in the environment that it was given.
#include "base/trace.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

// The strings of a file such as /proc/1/cmdline, each ended by a NUL.
static Strings read_list(Arena *arena, pid_t process, const char *name)
{
    size_t size = 0;
    const char *text =
        file_read(arena, text_format(arena, "/proc/%d/%s", process, name), &size, NULL);
    Strings list = {0};
    for (size_t at = 0; text && at < size; at += strlen(text + at) + 1)
        vec_push(arena, &list, text + at);
    return list;
}

const char *trace_find_program(Arena *arena, const Execution *execution, const char *name)
{
    if (strchr(name, '/'))
        return name;
    Strings environment = read_list(arena, execution->process, "environ"), folders = {0};
    EACH (variable, environment)
        if (text_starts(variable, "PATH="))
            folders = text_split(arena, variable + strlen("PATH="), ":");
    EACH (folder, folders) {
        const char *path = path_join(arena, path_join(arena, execution->folder, folder), name);
        if (file_is_executable(path) && !file_is_folder(path))
            return path;
    }
    return name;
}

static bool report_start(pid_t process, TraceCall *on_start, void *context)
{
    Arena arena = {0};
    Execution execution = {process, read_list(&arena, process, "cmdline"),
                           file_link_target(&arena, text_format(&arena, "/proc/%d/exe", process)),
                           file_link_target(&arena, text_format(&arena, "/proc/%d/cwd", process))};
    bool follows = !execution.command.count || !execution.program || !execution.folder ||
                   on_start(context, &execution);
    arena_free(&arena);
    return follows;
}

// Returns how `root` ended. What it leaves running is released when cleave exits.
static int follow(pid_t root, TraceCall *on_start, void *context)
{
    for (;;) {
        int change = 0;
        pid_t process = waitpid(-1, &change, __WALL);
        if (process < 0 ? errno != EINTR : process == root && !WIFSTOPPED(change))
            return change;
        if (process < 0 || !WIFSTOPPED(change))
            continue;
        int event = change >> 16;
        long signal = WSTOPSIG(change);
        if (event == PTRACE_EVENT_EXEC && !report_start(process, on_start, context))
            ptrace(PTRACE_DETACH, process, 0L, 0L);
        else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) // as by Ctrl-Z: it stays stopped
            ptrace(PTRACE_LISTEN, process, 0L, 0L);
        else
            ptrace(PTRACE_CONT, process, 0L, event ? 0L : signal);
    }
}

// Waits to be told that it is traced. Tells `channel` why, if the program does not start.
static _Noreturn void start_child(Strings command, int channel)
{
    char **words = NEW_ARRAY(&(Arena){0}, char *, command.count + 1), go;
    memcpy(words, command.items, command.count * sizeof *words);
    if (read(channel, &go, 1) == 1)
        execvp(words[0], words);
    int error = errno;
    send(channel, &error, sizeof error, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

bool trace_run(Strings command, TraceCall *on_start, void *context, int *status, Diags *diags)
{
    const long options =
        PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    int channel[2], error = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return diag_errno(diags, command.items[0], "run it");
    pid_t child = fork();
    if (child == 0) {
        close(channel[0]);
        start_child(command, channel[1]);
    }
    bool is_traced = child > 0 && ptrace(PTRACE_SEIZE, child, 0L, options) == 0 &&
                     send(channel[0], "", 1, MSG_NOSIGNAL) == 1;
    if (is_traced) {
        int ending = follow(child, on_start, context);
        *status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
        recv(channel[0], &error, sizeof error, MSG_DONTWAIT);
    } else {
        diag_error(diags, NOWHERE, "cannot watch %s: %s", command.items[0], strerror(errno));
        diag_help(diags, "this takes ptrace, which a debugger or a container's rules may prevent");
    }
    close(channel[0]);
    close(channel[1]);
    if (error)
        diag_error(diags, NOWHERE, "cannot run %s: %s", command.items[0], strerror(error));
    return is_traced && !error;
}
