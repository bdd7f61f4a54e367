// The helper threads. They serve one caller at a time; any other does its own work.
#include "copy/helpers.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static bool started;

static struct {
    void (*work)(void *context, int part); // null between jobs
    void *context;
    int unclaimed, unfinished;
} job;

int cufc_helper_count(void)
{
    static _Atomic int count = -1;
    if (count < 0) {
        cpu_set_t cores;
        int others = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) - 1 : 0;
        count = others < CUFC_MOST_HELPERS ? others : CUFC_MOST_HELPERS;
    }
    return count;
}

// Holds the lock, except while it works.
static void take_parts(void)
{
    while (job.unclaimed > 0) {
        int part = --job.unclaimed;
        pthread_mutex_unlock(&lock);
        job.work(job.context, part);
        pthread_mutex_lock(&lock);
        if (--job.unfinished == 0)
            pthread_cond_signal(&finished);
    }
}

static void *help(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    for (;;) {
        take_parts();
        pthread_cond_wait(&posted, &lock);
    }
    return NULL;
}

// A helper that fails to start only leaves more for the others.
static void start_helpers(void)
{
    for (int i = 0; i < cufc_helper_count(); i++) {
        pthread_t helper;
        if (pthread_create(&helper, NULL, help, NULL) == 0)
            pthread_detach(helper);
    }
    started = true;
}

static void run_job(void (*work)(void *, int), void *context, int parts)
{
    if (!started)
        start_helpers();
    job.work = work;
    job.context = context;
    job.unclaimed = job.unfinished = parts;
    pthread_cond_broadcast(&posted);
    take_parts();
    while (job.unfinished > 0)
        pthread_cond_wait(&finished, &lock);
    job.work = NULL;
}

void cufc_share_work(void (*work)(void *context, int part), void *context, int parts)
{
    pthread_mutex_lock(&lock);
    bool is_free = !job.work;
    if (is_free)
        run_job(work, context, parts);
    pthread_mutex_unlock(&lock);
    for (int part = 0; !is_free && part < parts; part++)
        work(context, part);
}
