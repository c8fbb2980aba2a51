#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

enum {
    STREAM_COUNT = 3,
    MOST_TIMED_OUTPUT = 16 << 20,
    KEPT_AT_EACH_END = 4 << 20,
    LARGEST_PIPE = 1 << 20
};

// The two ends of each standard stream that passes through us; -1 for the others.
typedef struct {
    struct pollfd ours[STREAM_COUNT];
    int theirs[STREAM_COUNT];
    pid_t guard; // for a program with a time limit; see spawn_guarded
    int lifeline;
} Channels;

static char **terminated(Arena *arena, Strings strings)
{
    char **array = NEW_ARRAY(arena, char *, strings.count + 1);
    for (size_t i = 0; i < strings.count; i++)
        array[i] = (char *)strings.items[i];
    return array;
}

static char **environment_with(Arena *arena, Strings changes)
{
    Strings merged = {0};
    for (char **entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        bool replaced = false;
        EACH (change, changes)
            replaced |= strcspn(change, "=") == length && strncmp(change, *entry, length) == 0;
        if (!replaced)
            vec_push(arena, &merged, *entry);
    }
    EACH (change, changes)
        if (strchr(change, '='))
            vec_push(arena, &merged, change);
    return terminated(arena, merged);
}

// Input waits in a file in memory, so a program that stops reading cannot block us or end us.
static bool open_channel(Channels *channels, int stream, const char *input)
{
    if (stream == STDIN_FILENO) {
        int file = channels->theirs[stream] = memfd_create("input", MFD_CLOEXEC);
        if (file < 0)
            return false;
        errno = ENOSPC; // a short write sets none
        return pwrite(file, input, strlen(input), 0) == (ssize_t)strlen(input);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    channels->ours[stream] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    channels->theirs[stream] = ends[1];
    return true;
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static Stream stream_of(const Process *process, int descriptor)
{
    if (descriptor == STDIN_FILENO)
        return process->input ? STREAM_CAPTURE : STREAM_INHERIT;
    return descriptor == STDOUT_FILENO ? process->output : process->errors;
}

static int status_of(int ending)
{
    return WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
}

// These return 0 or an errno value.
static int spawn(Arena *arena, const Process *process, const Channels *channels,
                 const posix_spawnattr_t *attributes, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (stream_of(process, i) == STREAM_CAPTURE)
            posix_spawn_file_actions_adddup2(&actions, channels->theirs[i], i);
        else if (stream_of(process, i) == STREAM_DISCARD)
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_WRONLY, 0);
    }
    if (process->output == STREAM_JOIN)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (process->errors == STREAM_JOIN)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    int error = posix_spawnp(child, process->command.items[0], &actions, attributes,
                             terminated(arena, process->command),
                             environment_with(arena, process->environment));
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// Runs in the forked supervisor. Tells `report` whether the program started.
static _Noreturn void supervise(Arena *arena, const Process *process, const Channels *channels,
                                int report)
{
    sigset_t all, inherited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &inherited);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int error = spawn(arena, process, channels, &attributes, &child), ending = 0;
    if (write(report, &error, sizeof error) < 0 && !error)
        kill(child, SIGTERM);
    while (!error && waitpid(child, &ending, WNOHANG) == 0)
        if (sigwaitinfo(&all, NULL) == SIGTERM)
            kill(child, SIGTERM);
    _exit(status_of(ending));
}

static int spawn_supervisor(Arena *arena, const Process *process, const Channels *channels,
                            pid_t *supervisor)
{
    int report[2], error = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *supervisor = fork();
    if (*supervisor == 0) {
        close(report[0]);
        supervise(arena, process, channels, report[1]);
    }
    close(report[1]);
    if (*supervisor < 0 || read(report[0], &error, sizeof error) < 0)
        error = errno;
    close(report[0]);
    return error;
}

// The program gets a process group of its own, so that it can be killed with its children. Ctrl-C
// does not reach such a group. So its leader is a guard, which kills it once our end of a pipe
// closes, however we die.
static int spawn_guarded(Arena *arena, const Process *process, Channels *channels, pid_t *child)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    channels->guard = fork();
    if (channels->guard == 0) {
        char byte;
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        if (setpgid(0, 0) == 0 && read(STDIN_FILENO, &byte, 1) == 0)
            kill(0, SIGKILL);
        _exit(0);
    }
    int error = channels->guard < 0 ? errno : 0;
    close(ends[0]);
    channels->lifeline = ends[1];
    if (error)
        return error;
    setpgid(channels->guard, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setpgroup(&attributes, channels->guard);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    return spawn(arena, process, channels, &attributes, child);
}

static void close_channels(Channels *channels)
{
    if (channels->guard > 0 && kill(channels->guard, SIGKILL) == 0)
        waitpid(channels->guard, NULL, 0);
    close_end(&channels->lifeline);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_end(&channels->ours[i].fd);
}

static int start(Arena *arena, const Process *process, Channels *channels, pid_t *child)
{
    for (int i = 0; i < STREAM_COUNT; i++)
        if (stream_of(process, i) == STREAM_CAPTURE && !open_channel(channels, i, process->input))
            return errno;
    if (process->milliseconds)
        return spawn_guarded(arena, process, channels, child);
    return process->is_supervised ? spawn_supervisor(arena, process, channels, child)
                                  : spawn(arena, process, channels, NULL, child);
}

static bool is_open(const struct pollfd *ends)
{
    return ends[STDOUT_FILENO].fd >= 0 || ends[STDERR_FILENO].fd >= 0;
}

// Reads output and errors together, since the program may block on either. False if neither stirs.
static bool read_some(struct pollfd *ends, Buffer *captured, int milliseconds)
{
    if (poll(ends, STREAM_COUNT, milliseconds) <= 0)
        return false;
    for (int i = 1; i < STREAM_COUNT; i++) {
        if (!ends[i].revents)
            continue;
        ssize_t count = read(ends[i].fd, buffer_reserve(&captured[i], BUFSIZ), BUFSIZ);
        if (count > 0)
            captured[i].size += (size_t)count;
        else
            close_end(&ends[i].fd);
    }
    return true;
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

uint64_t process_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

// A program may print in an endless loop. The start shows how that began, and the end how it
// failed.
static void drop_middle(Buffer *output)
{
    if (output->size <= MOST_TIMED_OUTPUT)
        return;
    const char *end = output->data + output->size - KEPT_AT_EACH_END;
    output->size = KEPT_AT_EACH_END;
    buffer_add(output, "\n[cleave left out the middle of this output]\n");
    memmove(output->data + output->size, end, KEPT_AT_EACH_END);
    output->size += KEPT_AT_EACH_END;
}

// Returns whether the program ended in time. Something that it left running may hold its output
// open, so the end of that is not awaited.
static bool read_until(uint64_t deadline, pid_t child, Channels *channels, Buffer *captured)
{
    bool ended;
    while (!(ended = has_ended(child)) && process_clock() < deadline) {
        read_some(channels->ours, captured, is_open(channels->ours) ? 100 : 1);
        for (int i = 1; i < STREAM_COUNT; i++)
            drop_middle(&captured[i]);
    }
    if (!ended) {
        kill(-channels->guard, SIGKILL);
        kill(child, SIGKILL);
    }
    // On a busy machine, we may be behind with what it wrote in time.
    for (int left = LARGEST_PIPE; left > 0 && read_some(channels->ours, captured, 0);)
        left -= BUFSIZ;
    return ended;
}

// ENOENT has three causes, and its text suggests only one.
static const char *describe_failure(Arena *arena, const Process *process, int error)
{
    const char *folder = process->folder ? process->folder : ".",
               *program = process->command.items[0];
    if (error == ENOENT && !file_is_folder(folder))
        return text_format(arena, "there is no folder %s to run it in", folder);
    if (error == ENOENT && strchr(program, '/') && file_exists(path_join(arena, folder, program)))
        return "its interpreter is missing, or its #! line ends in a carriage return";
    return strerror(error);
}

bool process_run(Arena *arena, const Process *process, ProcessResult *result, Diags *diags)
{
    fflush(stdout); // so that what we printed comes first
    Channels channels = {{{.fd = -1}, {.fd = -1}, {.fd = -1}}, {-1, -1, -1}, .lifeline = -1};
    pid_t child = 0;
    int error = start(arena, process, &channels, &child);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_end(&channels.theirs[i]);
    if (error) {
        close_channels(&channels);
        diag_error(diags, NOWHERE, "cannot run %s: %s", process->command.items[0],
                   describe_failure(arena, process, error));
        return false;
    }

    Buffer captured[STREAM_COUNT] = {{0}, {.arena = arena}, {.arena = arena}};
    bool timed_out = process->milliseconds && !read_until(process_clock() + process->milliseconds,
                                                          child, &channels, captured);
    while (!process->milliseconds && is_open(channels.ours))
        read_some(channels.ours, captured, -1);
    close_channels(&channels);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    *result = (ProcessResult){
        .status = status_of(ending),
        .output = buffer_text(&captured[STDOUT_FILENO]),
        .errors = buffer_text(&captured[STDERR_FILENO]),
        .output_size = captured[STDOUT_FILENO].size,
        .timed_out = timed_out,
        .signal = WIFSIGNALED(ending) ? text_copy(arena, strsignal(WTERMSIG(ending))) : NULL,
    };
    return true;
}

const char *process_output(Arena *arena, Strings command, const char *folder)
{
    Process process = {command, folder, .input = "", .output = STREAM_CAPTURE,
                       .errors = STREAM_DISCARD};
    ProcessResult result;
    return process_run(arena, &process, &result, NULL) && !result.status ? result.output : NULL;
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

const char *process_find(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    Strings folders = text_split(arena, search ? search : "/usr/bin:/bin", ":");
    EACH (folder, folders) {
        const char *path = path_join(arena, folder, name);
        if (is_program(path))
            return path;
    }
    return NULL;
}
