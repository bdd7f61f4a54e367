// NVTX for the CPU back end, where no profiler listens: ranges and marks go to CUFC_TRACE.
#include "core/stop.h"

#include <stdint.h>

enum { ASCII_MESSAGE = 1 };

typedef struct {
    uint32_t version_and_size, category, colour_type, colour, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const char *message;
} Event;

static _Thread_local int depth;
static _Atomic uint64_t ranges;

static const char *label_of(const Event *event)
{
    return event->message_type == ASCII_MESSAGE && event->message ? event->message : "";
}

int nvtxRangePushA(const char *label)
{
    cufc_trace("nvtx: push '%s'", label);
    return depth++;
}

int nvtxRangePushEx(const Event *event)
{
    return nvtxRangePushA(label_of(event));
}

int nvtxRangePop(void)
{
    cufc_trace("nvtx: pop");
    return depth > 0 ? --depth : -1;
}

uint64_t nvtxRangeStartA(const char *label)
{
    uint64_t id = ++ranges;
    cufc_trace("nvtx: start %ju '%s'", (uintmax_t)id, label);
    return id;
}

uint64_t nvtxRangeStartEx(const Event *event)
{
    return nvtxRangeStartA(label_of(event));
}

void nvtxRangeEnd(uint64_t id)
{
    cufc_trace("nvtx: end %ju", (uintmax_t)id);
}

void nvtxMarkA(const char *label)
{
    cufc_trace("nvtx: mark '%s'", label);
}

void nvtxMarkEx(const Event *event)
{
    nvtxMarkA(label_of(event));
}

void nvtxNameOsThreadA(uint32_t thread, const char *name)
{
    cufc_trace("nvtx: thread %u is '%s'", thread, name);
}
