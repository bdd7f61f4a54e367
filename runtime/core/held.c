// Opens and closes stretches, and settles what they have put off.
#include "core/held.h"

#include "check/switches.h"
#include "core/stop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SITE_BYTES = 256 };

static _Thread_local struct {
    int depth;
    cufc_deferral deferral;
    void (*send)(void); // null while nothing is held
    bool is_sending;
    int owed_waits; // all on one stream
    cudaStream_t owed_stream;
    char first_site[SITE_BYTES], last_site[SITE_BYTES];
} stretch;

static bool is_declined;

static bool is_set_to(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    is_declined = is_set_to("CUFC_BATCH", "0") || is_set_to("CUDA_LAUNCH_BLOCKING", "1");
}

// The CPU back end gains nothing by it, and holds work only to make the GPU's choices.
bool cufc_is_holding(void)
{
#ifdef CUFC_BACKEND_CPU
    if (!cufc_is_guarding)
        return false;
#endif
    return stretch.depth && !is_declined && !cufc_is_checking && !cufc_is_profiling;
}

void cufc_begin_stretch(int deferral)
{
    if (!stretch.depth++)
        stretch.deferral = (cufc_deferral)deferral;
}

void cufc_end_stretch(void)
{
    if (!--stretch.depth)
        cufc_catch_up();
}

void cufc_note_held(void (*send)(void))
{
    stretch.send = send;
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

void cufc_catch_up(void)
{
    cufc_send_held();
    if (!stretch.owed_waits || stretch.is_sending)
        return;
    const int count = stretch.owed_waits;
    stretch.owed_waits = 0;
    const cudaError_t status = (cudaStreamSynchronize)(stretch.owed_stream);
    if (status == cudaSuccess)
        return;
    char what[2 * SITE_BYTES] = "the region";
    if (count > 1)
        snprintf(what, sizeof what, "this region, or one that followed it up to %s,",
                 stretch.last_site);
    cufc_check(status, stretch.first_site, what);
}

void cufc_order_after_wait(cudaStream_t stream)
{
    if (stretch.owed_waits && stream != stretch.owed_stream)
        cufc_catch_up();
}

void cufc_wait_for_region(const char *site, cudaStream_t stream, bool shares_memory)
{
    cufc_order_after_wait(stream);
    stretch.owed_stream = stream;
    char *kept = stretch.owed_waits++ ? stretch.last_site : stretch.first_site;
    const size_t length = strlen(site), skipped = length < SITE_BYTES ? 0 : length + 1 - SITE_BYTES;
    memcpy(kept, site + skipped, length + 1 - skipped);
    if (!cufc_is_holding() || stretch.deferral == CUFC_DEFERS_NO_WAIT ||
        (stretch.deferral == CUFC_DEFERS_UNSHARED && shares_memory))
        cufc_catch_up();
}
