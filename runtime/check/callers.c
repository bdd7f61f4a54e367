// Keeps call stacks, and asks binutils' addr2line for their lines.
#include "check/callers.h"

#include "check/names.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uthash.h>

enum { MOST_FRAMES = 24, LINE_BYTES = 4096 };

struct cufc_caller {
    void *frames[MOST_FRAMES]; // return addresses, innermost first; null after the last
    bool is_resolved;
    const char *site;
    UT_hash_handle hh;
};

static cufc_caller *callers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static cufc_caller *keep(const cufc_caller *wanted)
{
    cufc_caller *found;
    pthread_mutex_lock(&lock);
    HASH_FIND(hh, callers, wanted->frames, sizeof wanted->frames, found);
    if (!found && (found = malloc(sizeof *found))) {
        *found = *wanted;
        HASH_ADD(hh, callers, frames, sizeof found->frames, found);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cufc_caller *cufc_caller_now(void)
{
    cufc_caller wanted = {0};
    backtrace(wanted.frames, MOST_FRAMES);
    return keep(&wanted);
}

cufc_caller *cufc_caller_at(void *return_address)
{
    return keep(&(cufc_caller){.frames = {return_address}});
}

// addr2line's "path:line" for the call before a return address; empty if it cannot run.
static void look_up(const char *return_address, char *line)
{
    Dl_info unused;
    struct link_map *object;
    int ends[2];
    *line = '\0';
    if (!dladdr1(return_address, &unused, (void **)&object, RTLD_DL_LINKMAP) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return;
    char program[64], offset[32];
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    snprintf(offset, sizeof offset, "%#zx", (size_t)return_address - 1 - object->l_addr);
    char *words[] = {"addr2line", "-e", *object->l_name ? object->l_name : program, offset, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    bool runs = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    ssize_t length = read(ends[0], line, LINE_BYTES - 1);
    line[length > 0 ? length : 0] = '\0';
    close(ends[0]);
    if (runs)
        waitpid(child, NULL, 0);
}

// Of addr2line's "path:line". The runtime may have been built anywhere.
static bool is_runtime_line(const char *line)
{
    static const char *const PATTERNS[] = {"*/runtime/*/*.[ch]:*", "*/runtime/*/*.cu:*",
                                           "*/runtime/*/*.def:*", "*/include/cufc/*",
                                           "/usr/include/*"};
    for (size_t k = 0; k < sizeof PATTERNS / sizeof *PATTERNS; k++)
        if (fnmatch(PATTERNS[k], line, 0) == 0)
            return true;
    return false;
}

// A shared library's frames are the user's only if it holds the runtime too.
static bool is_in_program(const void *address)
{
    Dl_info frame, own;
    struct link_map *object;
    return dladdr1(address, &frame, (void **)&object, RTLD_DL_LINKMAP) &&
           (!*object->l_name || (dladdr(&lock, &own) && own.dli_fbase == frame.dli_fbase));
}

static const char *user_line(const void *return_address)
{
    char line[LINE_BYTES], here[LINE_BYTES];
    if (!is_in_program(return_address))
        return NULL;
    look_up(return_address, line);
    const char *colon = strrchr(line, ':');
    if (!colon || colon[1] < '1' || colon[1] > '9' || is_runtime_line(line))
        return NULL;
    size_t skipped = getcwd(here, sizeof here) ? strlen(here) : 0;
    skipped = skipped && strstr(line, here) == line && line[skipped] == '/' ? skipped + 1 : 0;
    return cufc_intern(line + skipped,
                       (size_t)(colon + 1 - line) + strspn(colon + 1, "0123456789") - skipped);
}

const char *cufc_site_of(cufc_caller *caller)
{
    if (!caller)
        return NULL;
    pthread_mutex_lock(&lock);
    for (int k = 0; !caller->is_resolved && !caller->site && k < MOST_FRAMES; k++)
        caller->site = caller->frames[k] ? user_line(caller->frames[k]) : NULL;
    caller->is_resolved = true;
    pthread_mutex_unlock(&lock);
    return caller->site;
}
