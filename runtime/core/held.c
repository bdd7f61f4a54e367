// Opens and closes stretches, and settles what they have put off.
#include "core/held.h"

#include "check/switches.h"
#include "core/stop.h"
#include "core/streams.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SITE_BYTES = 256, DEEPEST = 64 }; // stretches beyond that depth count as pauses

static _Thread_local struct {
    int depth;
    int terms[DEEPEST]; // in force at each depth
    void (*finish)(void);
    void (*send)(void); // null while nothing is held
    bool is_sending;
    bool has_launched; // since the outermost stretch began
    bool must_wait;    // at the end of the next region
    // What this thread has given the device since that was last known to be idle.
    enum { UNKNOWN_WORK, NO_WORK, WORK_IN_ONE_STREAM } work;
    cudaStream_t work_stream;
    int owed_waits; // all on one stream
    cudaStream_t owed_stream;
    const char *what;
    char first_site[SITE_BYTES], last_site[SITE_BYTES];
} stretch;

static bool is_declined;
static atomic_bool has_host_alias;

static bool is_set_to(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    is_declined = is_set_to("CUFC_BATCH", "0") || is_set_to("CUDA_LAUNCH_BLOCKING", "1");
}

static int terms_in_force(void)
{
    return stretch.depth && stretch.depth < DEEPEST ? stretch.terms[stretch.depth] : CUFC_PAUSES;
}

static cufc_deferral deferral_in_force(void)
{
    return (cufc_deferral)(terms_in_force() & ~CUFC_LEAVES_ARRAYS);
}

// The CPU back end gains nothing by it, and holds work only to make the GPU's choices.
bool cufc_is_holding(void)
{
#ifdef CUFC_BACKEND_CPU
    if (!cufc_is_guarding)
        return false;
#endif
    return deferral_in_force() != CUFC_PAUSES && !is_declined && !cufc_is_checking &&
           !cufc_is_profiling;
}

bool cufc_host_leaves_arrays(void)
{
    return cufc_is_holding() && terms_in_force() & CUFC_LEAVES_ARRAYS;
}

void cufc_settle_stretch(void)
{
    cufc_catch_up();
    void (*finish)(void) = stretch.finish;
    stretch.finish = NULL;
    if (finish)
        finish();
}

void cufc_begin_stretch(int terms)
{
    const int outer = terms_in_force();
    stretch.has_launched &= outer != CUFC_PAUSES;
    if (++stretch.depth < DEEPEST)
        stretch.terms[stretch.depth] = outer == CUFC_PAUSES || terms == CUFC_PAUSES ? terms : outer;
    if (deferral_in_force() == CUFC_PAUSES)
        cufc_settle_stretch();
}

void cufc_end_stretch(void)
{
    stretch.has_launched &= deferral_in_force() != CUFC_PAUSES;
    stretch.depth--;
    if (deferral_in_force() == CUFC_PAUSES)
        cufc_settle_stretch();
}

void cufc_at_end_of_stretch(void (*finish)(void))
{
    stretch.finish = finish;
}

void cufc_note_held(void (*send)(void))
{
    stretch.send = send;
}

bool cufc_has_held(void)
{
    return stretch.send;
}

void cufc_send_held(void)
{
    void (*send)(void) = stretch.send;
    if (!send)
        return;
    stretch.send = NULL;
    stretch.is_sending = true;
    send();
    stretch.is_sending = false;
}

void cufc_settle_wait(void)
{
    const int count = stretch.owed_waits;
    stretch.owed_waits = 0;
    const cudaError_t status = count ? (cudaStreamSynchronize)(stretch.owed_stream) : cudaSuccess;
    if (status == cudaSuccess)
        return;
    char what[2 * SITE_BYTES];
    snprintf(what, sizeof what,
             "%s, or one of the %d that followed it up to %s (CUDA_LAUNCH_BLOCKING=1 tells which),",
             stretch.what, count - 1, stretch.last_site);
    cufc_check(status, *stretch.first_site ? stretch.first_site : NULL,
               count > 1 ? what : stretch.what);
}

void cufc_catch_up(void)
{
    cufc_send_held();
    stretch.work = UNKNOWN_WORK;
    if (!stretch.is_sending)
        cufc_settle_wait();
}

// A region's wait also ends earlier work, which may write what the host is going to read.
void cufc_order_after_wait(cudaStream_t stream)
{
    if (stretch.owed_waits && stream != stretch.owed_stream)
        cufc_catch_up();
    if (!stretch.has_launched && deferral_in_force() == CUFC_DEFERS_UNSHARED)
        stretch.must_wait |=
            cufc_is_being_captured(stream) || (cudaStreamQuery)(stream) != cudaSuccess;
    stretch.has_launched = true;
    if (stretch.work != UNKNOWN_WORK)
        stretch.work = stretch.work == NO_WORK || stream == stretch.work_stream ? WORK_IN_ONE_STREAM
                                                                                : UNKNOWN_WORK;
    stretch.work_stream = stream;
}

void cufc_note_idle_device(void)
{
    stretch.work = cufc_is_holding() ? NO_WORK : UNKNOWN_WORK;
}

bool cufc_owe_wait_for_device(const char *what, cudaStream_t *stream)
{
    *stream = stretch.work_stream;
    if (stretch.work != WORK_IN_ONE_STREAM || deferral_in_force() != CUFC_DEFERS_ANY_WAIT ||
        *stream == cudaStreamPerThread)
        return false;
    stretch.owed_stream = *stream;
    if (!stretch.owed_waits) {
        stretch.owed_waits = 1;
        stretch.what = what;
        stretch.first_site[0] = '\0';
    }
    return true;
}

void cufc_note_new_loop(void)
{
    if (stretch.is_sending)
        return;
    if (stretch.owed_waits)
        cufc_catch_up();
    stretch.must_wait = true;
}

void cufc_note_host_alias(void)
{
    has_host_alias = true;
}

void cufc_wait_for_region(const char *site, const char *what, cudaStream_t stream,
                          bool shares_memory)
{
    const cufc_deferral deferral = cufc_is_holding() ? deferral_in_force() : CUFC_DEFERS_NO_WAIT;
    cufc_order_after_wait(stream);
    stretch.owed_stream = stream;
    if (!stretch.owed_waits)
        stretch.what = what;
    char *kept = stretch.owed_waits++ ? stretch.last_site : stretch.first_site;
    const size_t length = strlen(site), skipped = length < SITE_BYTES ? 0 : length + 1 - SITE_BYTES;
    memcpy(kept, site + skipped, length + 1 - skipped);
    if (stretch.must_wait || has_host_alias || deferral == CUFC_DEFERS_NO_WAIT ||
        (deferral == CUFC_DEFERS_UNSHARED && shares_memory)) {
        cufc_catch_up();
        stretch.must_wait = false;
    }
}
