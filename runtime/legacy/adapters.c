// What the link's adapters call, where a caller and a definition disagree about an array dummy.
#include "copy/copy.h"
#include "core/section.h"
#include "core/stop.h"
#include "memory/memory.h"

void *cufc_bare_address(const cufc_descriptor *array, const char *procedure)
{
    if (!cufc_present(array))
        return NULL;
    cufc_section section = cufc_section_of(array);
    if (!cufc_is_contiguous(&section))
        cufc_stop(NULL,
                  "'%s' is given a strided array, but defines that dummy with an explicit shape; "
                  "make its interface match its definition",
                  procedure);
    return section.base;
}

void *cufc_host_scalar(void *given, void *room, int bytes)
{
    if (!given || !cufc_is_device_memory(given))
        return given;
    cufc_copy_bytes(NULL, room, given, (size_t)bytes);
    return room;
}

void cufc_return_scalar(void *given, void *used, int bytes)
{
    if (used != given)
        cufc_copy_bytes(NULL, given, used, (size_t)bytes);
}

void cufc_stop_without_shape(const char *procedure)
{
    cufc_stop(NULL,
              "'%s' has an assumed-shape dummy, and is called without an interface that says so",
              procedure);
}
