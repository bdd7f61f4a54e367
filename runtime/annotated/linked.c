// Keeps the device's addresses of declared variables in the tables that routines of other files
// read them from.
#include "annotated/call.h"
#include "core/events.h"
#include "offload/region.h"

#include <pthread.h>

typedef struct entry {
    struct entry *next;
    cufc_launcher *setter;
    int position;
    const void *variable;
    int is_pointer, actions;
    int gpu; // whose table has `address`, or -1
    void *address;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries;

void cufc_c_link_data(cufc_c_launcher *setter, int position, const volatile void *variable,
                      int is_pointer, int actions)
{
    entry *added = cufc_host_buffer(NULL, sizeof *added);
    pthread_mutex_lock(&lock);
    *added = (entry){
        entries,  (cufc_launcher *)setter, position, (const void *)variable, is_pointer, actions,
        .gpu = -1};
    entries = added;
    pthread_mutex_unlock(&lock);
}

// Kernels on other streams may read the entry next, so the host waits for it.
static void set_entry(const cufc_acc_region *region, entry *changed)
{
    const cufc_config config = {{1, 1, 1}, {1, 1, 1}, .stream = region->stream};
    const cufc_argument arguments[] = {{.value = &changed->position}, {.value = &changed->address}};
    changed->setter(&config, arguments);
    cufc_check(cudaStreamSynchronize(region->stream), region->site, "linking declared data");
}

static bool is_in_compute_region(void)
{
    return cufc_acc_current() && cufc_acc_current()->is_compute;
}

void cufc_c_update_links(void)
{
    const char *name = "a declared variable";
    if (!entries)
        return;
    const bool is_in_region = is_in_compute_region();
    if (!is_in_region)
        cufc_offload_begin(name, 0, CUFC_ACC_NO_QUEUE, true, CUFC_ACC_DEFAULT_DEVICE);
    const cufc_acc_region *region = cufc_acc_current();
    pthread_mutex_lock(&lock);
    for (entry *each = entries; each; each = each->next) {
        void *address = cufc_offload_pointer(
            name, each->is_pointer ? *(void *const *)each->variable : each->variable,
            each->actions);
        if (address == each->address && region->gpu == each->gpu)
            continue;
        each->address = address;
        each->gpu = region->gpu;
        set_entry(region, each);
    }
    pthread_mutex_unlock(&lock);
    if (!is_in_region)
        cufc_offload_end();
}

CUFC_OBSERVE(CUFC_REGION_BEGINS, cufc_c_update_links);

// A region has done it once for all its launches.
static void update_for_launch(void)
{
    if (!is_in_compute_region())
        cufc_c_update_links();
}

CUFC_OBSERVE(CUFC_LAUNCH_CALLS_OUT, update_for_launch);
