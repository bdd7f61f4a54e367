// Orders the work of a command with several sources.
//
// Each source gets a process of its own, so nothing of one translation reaches the next. A source
// starts when the one before it has written its modules, while that one's device code compiles on.
#include "driver/schedule.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/compile.h"
#include "driver/link/link.h"
#include "driver/tools/files.h"
#include "driver/tools/words.h"
#include "driver/tools/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef VEC(Task) TaskList;

static int ready_pipe = -1;

static void say_modules_are_ready(void)
{
    if (ready_pipe >= 0 && write(ready_pipe, "", 1) == 1)
        ready_pipe = -1;
}

// Returns 0 if no worker started; otherwise waits until it is `ready` or has ended.
static pid_t start_worker(const Build *build, const Task *task, bool *ready)
{
    int ends[2];
    char unused;
    workspace_folder();
    pid_t worker = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();
    if (worker < 0) {
        error_at((Location){0}, "cannot start a process: %s", g_strerror(errno));
        return 0;
    }
    if (worker == 0) {
        workspace_join();
        ready_pipe = ends[1];
        bool succeeded = compile_source(build, task, say_modules_are_ready);
        if (succeeded)
            say_modules_are_ready();
        fflush(NULL);
        _exit(!succeeded);
    }
    close(ends[1]);
    *ready = read(ends[0], &unused, 1) == 1;
    close(ends[0]);
    return worker;
}

static bool worker_succeeds(pid_t worker, const Task *task)
{
    int status = 0;
    if (!worker || waitpid(worker, &status, 0) < 0)
        return false;
    if (WIFSIGNALED(status))
        error_at((Location){0}, "the compilation of '%s' was stopped: %s", task->input->path,
                 g_strsignal(WTERMSIG(status)));
    return status == 0;
}

// Stops at the first source that fails, since later ones would only miss its modules.
static bool run_tasks(const Build *build, TaskList tasks)
{
    if (tasks.count == 1)
        return compile_source(build, tasks.items, NULL);
    pid_t *workers = NEW_ARRAY(pid_t, tasks.count);
    int started = 0, finished = 0, most = (int)g_get_num_processors();
    bool succeeded = true;
    while (finished < started || (succeeded && started < tasks.count)) {
        if (succeeded && started < tasks.count && started - finished < most) {
            succeeded = false;
            workers[started] = start_worker(build, &tasks.items[started], &succeeded);
            started++;
        } else {
            succeeded &= worker_succeeds(workers[finished], &tasks.items[finished]);
            finished++;
        }
    }
    return succeeded;
}

static Task plan_task(const Options *options, const Input *input)
{
    const char *name = path_with_suffix(path_name(input->path), ".o");
    if (options_ask_to_link(options))
        return (Task){input, workspace_path(name), name};
    if (options->compile_only && options->output)
        name = options->output;
    return (Task){input, name, name};
}

// A failed command leaves no output, not even an old one that could pass for new.
static bool clear_outputs(const Options *options, TaskList tasks, const char *program)
{
    StringList outputs = options_ask_to_link(options) ? WORDS(program) : (StringList){0};
    if (options->compile_only && !options->emit_folder && !options->syntax_only)
        VEC_EACH (task, tasks)
            words_add(&outputs, task->object);
    VEC_EACH (output, outputs) {
        VEC_EACH (input, options->inputs)
            if (file_is_same(input->path, *output)) {
                error_at((Location){0}, "the output '%s' is also an input", *output);
                return false;
            }
        file_discard(*output);
    }
    return true;
}

bool build_inputs(const Build *build)
{
    const Options *options = build->options;
    const char *program = options->output ? options->output : "a.out";
    TaskList tasks = {0};
    StringList linked = {0};
    VEC_EACH (input, options->inputs) {
        if (input->kind != INPUT_LINKER)
            VEC_PUSH(tasks, plan_task(options, input));
        words_add(&linked, input->kind == INPUT_LINKER ? input->path : VEC_LAST(tasks).object);
    }
    if (options->compile_only && options->output && tasks.count > 1) {
        error_at((Location){0}, "'-o' cannot name the objects of several sources");
        return false;
    }
    if (!clear_outputs(options, tasks, program) || !run_tasks(build, tasks))
        return false;
    return !options_ask_to_link(options) || link_program(build, linked, program);
}
