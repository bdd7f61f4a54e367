// The storage behind shadows. Every launch looks its module data up here, so the table only grows
// and readers take no lock.
#include "memory/statics.h"

#include "core/stop.h"
#include "memory/constants.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1021, ALL_DEVICES = -1 };

typedef struct variable {
    const char *shadow;
    size_t bytes;
    int key_device, home_device;
    char *_Atomic storage;   // null until first use, and after a reset
    cufc_constant *constant; // or null
    struct variable *next;
} variable;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static variable *_Atomic buckets[BUCKETS];

static variable *_Atomic *bucket_of(const void *shadow)
{
    return &buckets[(uintptr_t)shadow % BUCKETS];
}

static variable *find(const char *shadow, size_t bytes, int device)
{
    variable *each = *bucket_of(shadow);
    while (each && (each->shadow != shadow || each->bytes != bytes || each->key_device != device))
        each = each->next;
    return each;
}

typedef enum { ON_STACK, IN_DATA, IN_BSS } segment_kind;

static int search_segments(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)address - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
            return offset < segment->p_filesz ? IN_DATA : IN_BSS;
    }
    return ON_STACK;
}

static segment_kind segment_of(const char *shadow)
{
    return (segment_kind)dl_iterate_phdr(search_segments, (void *)shadow);
}

// Two shadows that overlap would get separate storage, and so not see each other's values.
static void check_apart(const char *site, const char *shadow, size_t bytes)
{
    if (bytes == 0 || segment_of(shadow) == ON_STACK)
        return;
    for (int i = 0; i < BUCKETS; i++)
        for (const variable *each = buckets[i]; each; each = each->next) {
            bool meets = (uintptr_t)each->shadow < (uintptr_t)shadow + bytes &&
                         (uintptr_t)shadow < (uintptr_t)each->shadow + each->bytes;
            if (meets && each->bytes > 0 && (each->shadow != shadow || each->bytes != bytes))
                cufc_stop(site, "a common block of device data that program units divide into "
                                "different members is not supported");
        }
}

// Reading a large shadow that has no initialiser would only page in zeros. The null stream would
// break a capture that is under way.
static void initialise(const char *site, const variable *made, char *storage)
{
    enum { LARGE = 1 << 16 };
    if (made->bytes >= LARGE && segment_of(made->shadow) == IN_BSS)
        cufc_check(cudaMemsetAsync(storage, 0, made->bytes, cudaStreamPerThread), site,
                   "clearing static data");
    else
        cufc_check(cudaMemcpyAsync(storage, made->shadow, made->bytes, cudaMemcpyDefault,
                                   cudaStreamPerThread),
                   site, "initialising static data");
    cufc_check(cudaStreamSynchronize(cudaStreamPerThread), site, "initialising static data");
    if (made->constant)
        cufc_place_constant(made->constant, storage, made->shadow);
}

static variable *add(const char *site, const char *shadow, size_t bytes, int device, bool constant)
{
    check_apart(site, shadow, bytes);
    variable *added = cufc_host_buffer(site, sizeof *added);
    *added = (variable){.shadow = shadow, .bytes = bytes, .key_device = device};
    if (constant)
        added->constant = cufc_add_constant(site, bytes);
    added->next = *bucket_of(shadow);
    *bucket_of(shadow) = added;
    return added;
}

static variable *make(const char *site, const cufc_section *shadow, cufc_space space, int device)
{
    size_t bytes = cufc_bytes(shadow);
    pthread_mutex_lock(&lock);
    variable *made = find(shadow->base, bytes, device);
    if (!made)
        made = add(site, shadow->base, bytes, device, space == CUFC_CONSTANT);
    if (!made->storage) {
        char *storage = cufc_allocate(site, space == CUFC_MANAGED ? space : CUFC_DEVICE, bytes);
        initialise(site, made, storage);
        made->home_device = cufc_current_device(site);
        made->storage = storage;
    }
    pthread_mutex_unlock(&lock);
    return made;
}

char *cufc_static_storage(const char *site, const cufc_section *shadow, cufc_space space,
                          void **value)
{
    int device = space == CUFC_MANAGED ? ALL_DEVICES : cufc_current_device(site);
    variable *found = find(shadow->base, cufc_bytes(shadow), device);
    if (!found || !found->storage)
        found = make(site, shadow, space, device);
    if (value)
        *value = found->constant ? cufc_value_of_constant(site, found->constant) : NULL;
    return found->storage;
}

void *cufc_static_(const char *site, const cufc_descriptor *shadow, int space, size_t site_length)
{
    cufc_section whole = cufc_section_of(shadow);
    return cufc_static_storage(cufc_site(site, site_length), &whole, (cufc_space)space, NULL);
}

cufc_section cufc_static_part(const char *site, const cufc_descriptor *part,
                              const cufc_descriptor *shadow, const int *space)
{
    cufc_section section = cufc_section_of(part);
    if (cufc_present(shadow)) {
        cufc_section whole = cufc_section_of(shadow);
        char *storage = cufc_static_storage(site, &whole, space ? *space : CUFC_DEVICE, NULL);
        section.base = storage + (section.base - whole.base);
    }
    return section;
}

char *cufc_shadow_behind(char *address)
{
    for (int i = 0; i < BUCKETS; i++)
        for (const variable *each = buckets[i]; each; each = each->next)
            if (each->storage == address)
                return (char *)each->shadow;
    return address;
}

void cufc_forget_statics(int device)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < BUCKETS; i++)
        for (variable *each = buckets[i]; each; each = each->next)
            if (each->storage && each->home_device == device) {
                cufc_recycle(each->storage);
                each->storage = NULL;
                if (each->constant)
                    cufc_place_constant(each->constant, NULL, each->shadow);
            }
    pthread_mutex_unlock(&lock);
}
