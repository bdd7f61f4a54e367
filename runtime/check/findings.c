// The table of labels, and the messages of the checks.
#include "check/findings.h"

#include "check/names.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LABELS = 1 << 16, MOST_PROBES = 64, TEXT_BYTES = 1024 };

typedef enum { SITE, RETURN_ADDRESS, CALLER } Form;

// An open hash table, in which a label is its slot. Slots are only ever filled.
static struct {
    const void *_Atomic place;
    const char *name;
    Form form;
} labels[LABELS];

// In each, %s is the variable's name.
static const struct {
    const char *error, *note;
} MESSAGES[] = {
    [CUFC_HOST_READS_EARLY] = {"the host reads %s without waiting for the work that writes it",
                               "%s is written here, asynchronously"},
    [CUFC_HOST_WRITES_EARLY] = {"the host writes %s without waiting for the work that uses it",
                                "%s is used here, asynchronously"},
    [CUFC_STREAM_READS_EARLY] = {"%s is read without waiting for another stream, which writes it",
                                 "%s is written here"},
    [CUFC_STREAM_WRITES_EARLY] = {"%s is written without waiting for another stream, which uses it",
                                  "%s is used here"},
    [CUFC_SHARED_RACE] = {"two threads race on %s in shared memory, with no barrier between them",
                          "the other thread's access to %s is here"},
    [CUFC_ITERATIONS_COLLIDE] = {"two iterations of a parallel loop write different values to one "
                                 "element of %s",
                                 "the other iteration writes %s here"},
    [CUFC_SCRATCH_IS_UNSET] = {"an element of %s is read before it is set", "%s is declared here"},
    [CUFC_DEVICE_COPY_IS_UNSET] =
        {"a kernel reads %s, whose values were never copied to the device",
         "the device gets room for %s here"},
    [CUFC_DEVICE_COPY_IS_STALE] = {"a kernel reads an old copy of %s: the host has changed it, and "
                                   "has not updated the device",
                                   "the host changes %s here"},
    [CUFC_HOST_COPY_IS_STALE] = {"the host reads an old copy of %s: what a kernel wrote was never "
                                 "copied back",
                                 "the kernel writes %s here"},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int finding_count;

static cufc_label label_of(const char *name, const void *place, Form form)
{
    uint64_t hash = ((uintptr_t)place * 31 + (uintptr_t)name) * 0x9e3779b97f4a7c15U >> 48;
    for (int probe = 0; place && probe < MOST_PROBES; probe++) {
        cufc_label label = (cufc_label)(hash + (uint64_t)probe);
        if (label && !labels[label].place) {
            pthread_mutex_lock(&lock);
            if (!labels[label].place) {
                labels[label].name = name;
                labels[label].form = form;
                labels[label].place = place;
            }
            pthread_mutex_unlock(&lock);
        }
        if (labels[label].place == place && labels[label].name == name)
            return label;
    }
    return 0;
}

cufc_label cufc_label_at_site(const char *name, const char *site)
{
    return label_of(name, site, SITE);
}

cufc_label cufc_label_at_return(void *return_address)
{
    return label_of(NULL, return_address, RETURN_ADDRESS);
}

cufc_label cufc_label_of_caller(cufc_caller *caller)
{
    return label_of(NULL, caller, CALLER);
}

static const char *site_of(cufc_label label)
{
    void *place = (void *)labels[label].place;
    return labels[label].form == SITE     ? place
           : labels[label].form == CALLER ? cufc_site_of(place)
                                          : cufc_site_of(cufc_caller_at(place));
}

// glibc lets a handler exit again: it goes on with the other handlers, and takes the new status.
static void fail_at_exit(int status, void *unused)
{
    (void)unused;
    fflush(stdout);
    fprintf(stderr, "cufc: CUFC_CHECK found %d error%s\n", finding_count,
            finding_count == 1 ? "" : "s");
    if (status == EXIT_SUCCESS)
        exit(EXIT_FAILURE);
}

static int compare(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

// Whether the set lacked the key, which it now has.
static bool is_new(void **set, uintptr_t key)
{
    const void *item = (const void *)key; // NOLINT(performance-no-int-to-ptr): never followed
    return !tfind(item, set, compare) && tsearch(item, set, compare);
}

// A finding is one variable's, and one pair of lines' for a race; otherwise one cause's.
static void print_once(cufc_finding finding, const char *name, const char *site, const char *cause)
{
    static void *printed;
    char quoted[TEXT_BYTES / 4] = "a variable", error[TEXT_BYTES], note[TEXT_BYTES] = "";
    if (name && *name)
        snprintf(quoted, sizeof quoted, "'%s'", name);
    site = site ? site : "cufc";
    const char *one = cause ? cause : site;
    const char *other =
        finding == CUFC_SHARED_RACE || finding == CUFC_ITERATIONS_COLLIDE ? site : one;
    snprintf(error, sizeof error, "%d %s %s %s", finding, quoted,
             strcmp(one, other) < 0 ? one : other, strcmp(one, other) < 0 ? other : one);
    if (!is_new(&printed, (uintptr_t)cufc_intern(error, strlen(error))))
        return;
    if (finding_count++ == 0)
        on_exit(fail_at_exit, NULL);
    snprintf(error, sizeof error, MESSAGES[finding].error, quoted);
    snprintf(note, sizeof note, MESSAGES[finding].note, quoted);
    fflush(stdout);
    if (cause && strcmp(cause, site) != 0)
        fprintf(stderr, "%s: error: %s\n%s: note: %s\n", site, error, cause, note);
    else
        fprintf(stderr, "%s: error: %s\n", site, error);
}

void cufc_report(cufc_finding finding, const void *address, cufc_label access, cufc_label cause)
{
    static void *seen;
    static _Thread_local uintptr_t latest;
    uintptr_t key = ((uintptr_t)finding + 1) << 32 | (uintptr_t)access << 16 | cause;
    if (key == latest)
        return;
    latest = key;
    pthread_mutex_lock(&lock);
    if (is_new(&seen, key)) {
        // Host code knows a variable by its allocation's name, and a kernel by its own.
        bool is_hosts = finding <= CUFC_HOST_WRITES_EARLY || finding == CUFC_HOST_COPY_IS_STALE;
        const char *name = is_hosts || !labels[access].name ? cufc_name_of(address) : NULL;
        name = name ? name : labels[access].name ? labels[access].name : labels[cause].name;
        print_once(finding, name, site_of(access), site_of(cause));
    }
    pthread_mutex_unlock(&lock);
}
