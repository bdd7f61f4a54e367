// The temporary folder, and the small process that removes it.
//
// That sweeper waits on a pipe that only cufc holds open, so it acts even after SIGKILL. It leads
// a process group of its own, which cufc's children join: one signal then stops them and theirs.
#include "driver/tools/workspace.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};

static char *folder;
static pid_t sweeper;
static int lifeline = -1;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

static void handle_ending_signals(void (*handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++)
        if (signal(ENDING_SIGNALS[i], handler) == SIG_IGN) // as under nohup
            signal(ENDING_SIGNALS[i], SIG_IGN);
}

static G_NORETURN void sweep_when_closed(int pipe_end)
{
    enum { ATTEMPTS = 200, PAUSE_MICROSECONDS = 10000, OPEN_FOLDERS = 8 };
    char unused;
    handle_ending_signals(SIG_IGN);
    setpgid(0, 0);
    while (read(pipe_end, &unused, 1) < 0 && errno == EINTR)
        continue;
    kill(0, SIGTERM);
    // A child that is still dying may add a file behind the walk.
    for (int attempt = 0; attempt < ATTEMPTS && access(folder, F_OK) == 0; attempt++) {
        g_usleep(attempt ? PAUSE_MICROSECONDS : 0);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    _exit(0);
}

void workspace_close(void)
{
    if (lifeline < 0)
        return;
    close(lifeline);
    lifeline = -1;
    waitpid(sweeper, NULL, 0);
}

static void close_and_end(int number)
{
    workspace_close(); // NOLINT(bugprone-signal-handler): it calls only close and waitpid
    signal(number, SIG_DFL);
    raise(number);
}

static G_NORETURN void give_up(const char *cause)
{
    error_at((Location){0}, "cannot make the temporary folder '%s': %s", folder, cause);
    exit(EXIT_FAILURE);
}

// The sweeper starts before the folder exists, so that no moment is left uncovered.
const char *workspace_folder(void)
{
    if (folder)
        return folder;
    // nvcc hands its paths to a shell, between double quotes.
    g_autofree char *parent = realpath(g_get_tmp_dir(), NULL);
    bool usable = parent && !strpbrk(parent, "\"\\$`,=");
    folder = g_strdup_printf("%s/cufc-%08x%08x", usable ? parent : "/tmp", g_random_int(),
                             g_random_int());
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || (sweeper = fork()) < 0)
        give_up(g_strerror(errno));
    if (sweeper == 0) {
        close(ends[1]);
        sweep_when_closed(ends[0]);
    }
    setpgid(sweeper, sweeper);
    close(ends[0]);
    lifeline = ends[1];
    handle_ending_signals(close_and_end);
    if (mkdir(folder, 0700) < 0)
        give_up(g_strerror(errno));
    return folder;
}

const char *workspace_path(const char *name)
{
    static int count;
    char *safe = text_format("%d-%d-%.100s", (int)getpid(), count++, name);
    g_strcanon(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '_');
    return text_format("%s/%s", workspace_folder(), safe);
}

const char *workspace_plain_names(const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(folder, -1);
    g_autoptr(GRegex) prefix =
        g_regex_new(text_format("%s/(\\d+-\\d+-)+", escaped), G_REGEX_RAW, 0, NULL);
    return arena_adopt(g_regex_replace_literal(prefix, text, -1, 0, "", 0, NULL), g_free);
}

void workspace_join(void)
{
    setpgid(0, sweeper);
    signal(SIGTTOU, SIG_IGN); // the group is not the terminal's, but may write to it
    close(lifeline);
    lifeline = -1;
}
