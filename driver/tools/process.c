// Starts and awaits child processes.
#include "driver/tools/process.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool verbose;

void process_set_verbose(bool on)
{
    verbose = on;
}

static void set_up_child(void *unused G_GNUC_UNUSED)
{
    workspace_join();
}

Process process_start(StringList command)
{
    return process_start_in(NULL, command);
}

Process process_start_in(const char *folder, StringList command)
{
    Process process = {.program = command.items[0], .log = workspace_path("log")};
    if (verbose)
        fprintf(stderr, "%s\n", words_for_shell(command));
    int log = open(process.log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0) {
        error_at((Location){0}, "cannot write '%s': %s", process.log, g_strerror(errno));
        return process;
    }
    // Children keep their temporaries in the workspace, and write messages that cufc can read.
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", workspace_folder(), TRUE);
    g_autoptr(GError) failure = NULL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
    if (!g_spawn_async_with_fds(folder, (char **)words_terminated(command), environment, flags,
                                set_up_child, NULL, &process.id, -1, log, log, &failure)) {
        error_at((Location){0}, "cannot run '%s' (see 'cufc --doctor'): %s", process.program,
                 failure->message);
        process.id = 0;
    }
    close(log);
    return process;
}

bool process_wait(Process process, const char **output)
{
    int status = 0;
    *output = "";
    if (!process.id || waitpid(process.id, &status, 0) < 0)
        return false;
    const char *log = file_read(process.log, NULL);
    *output = log ? workspace_plain_names(log) : "";
    if (WIFSIGNALED(status))
        error_at((Location){0}, "'%s' was stopped: %s", process.program,
                 g_strsignal(WTERMSIG(status)));
    return status == 0;
}

bool process_run(StringList command)
{
    const char *output;
    bool succeeded = process_wait(process_start(command), &output);
    fputs(output, stderr);
    if (!succeeded && !error_count())
        error_at((Location){0}, "'%s' failed", command.items[0]);
    return succeeded;
}

const char *process_query(StringList command)
{
    char *output = NULL;
    int status = 0;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_sync(NULL, (char **)words_terminated(command), NULL, flags, NULL, NULL, &output,
                      NULL, &status, NULL))
        return NULL;
    arena_adopt(output, g_free);
    return status == 0 ? output : NULL;
}

const char *process_query_line(StringList command)
{
    const char *answer = process_query(command);
    return answer && *answer ? text_copy(answer, strcspn(answer, "\n")) : NULL;
}
