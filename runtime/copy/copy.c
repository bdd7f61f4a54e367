// Assignment: checks the operands, finds where they live, and picks the route and the stream.
#include "copy/copy.h"

#include "copy/elements.h"
#include "copy/pinning.h"
#include "copy/queued.h"
#include "copy/transfer.h"
#include "core/stop.h"
#include "core/streams.h"
#include "memory/constants.h"
#include "memory/statics.h"
#include "profile/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const cufc_section *section;
    cufc_space space;
    int device;
} side;

static side locate(const char *site, const cufc_section *section)
{
    side found = {section, CUFC_HOST, 0};
    found.space = cufc_space_of(site, section->base, &found.device);
    return found;
}

static bool kernels_reach(side operand)
{
    return operand.space == CUFC_DEVICE || operand.space == CUFC_MANAGED;
}

static void copy_through_host(cufc_transfer *transfer, side to, side from)
{
    void *buffer = cufc_host_buffer(transfer->site, cufc_bytes(from.section));
    cufc_section on_host = cufc_packed_like(from.section, from.section->element, buffer);
    cufc_copy_on_stream(transfer->site, &on_host, from.section, transfer->stream);
    cufc_copy_on_stream(transfer->site, to.section, &on_host, transfer->stream);
    free(buffer);
    transfer->method = "the two steps above";
}

static void copy_between_devices(cufc_transfer *transfer, side to, side from)
{
    size_t bytes = cufc_bytes(to.section);
    if (cufc_converts(to.section, from.section) || bytes != cufc_bytes(from.section) ||
        !cufc_is_contiguous(to.section) || !cufc_is_contiguous(from.section)) {
        copy_through_host(transfer, to, from);
        return;
    }
    transfer->method = "cudaMemcpyPeer";
    cufc_check(cudaMemcpyPeer(to.section->base, to.device, from.section->base, from.device, bytes),
               transfer->site, "the copy");
}

static void route(cufc_transfer *transfer, side to, side from)
{
    bool broadcasts = from.section->rank < to.section->rank;
    if (to.space == CUFC_DEVICE && from.space == CUFC_DEVICE && to.device != from.device) {
        copy_between_devices(transfer, to, from);
    } else if (kernels_reach(to) && kernels_reach(from)) {
        cufc_copy_in_device(transfer, to.section, from.section);
    } else if (kernels_reach(to) && broadcasts) {
        cufc_fill(transfer, to.section, from.section);
    } else if (kernels_reach(from) && broadcasts) {
        copy_through_host(transfer, to, from);
    } else if (kernels_reach(to) || kernels_reach(from)) {
        cufc_copy_across(transfer, to.section, from.section, kernels_reach(to));
    } else {
        if (to.space == CUFC_PINNED || from.space == CUFC_PINNED)
            cufc_finish(transfer);
        cufc_copy_in_host(transfer->site, to.section, from.section);
    }
}

// Kernels can only be sure to reach the memory of the device that they run on.
static void route_on_owner(cufc_transfer *transfer, side to, side from)
{
    int current = cufc_current_device(transfer->site);
    int owner = to.space == CUFC_DEVICE     ? to.device
                : from.space == CUFC_DEVICE ? from.device
                                            : current;
    if (owner == current && (from.space != CUFC_DEVICE || from.device == current)) {
        route(transfer, to, from);
        return;
    }
    cufc_finish(transfer);
    transfer->stream = NULL;
    cufc_check(cudaSetDevice(owner), transfer->site, "the copy");
    route(transfer, to, from);
    cufc_finish(transfer);
    cufc_check(cudaSetDevice(current), transfer->site, "the copy");
}

static void update_constant(const char *site, side to, side from)
{
    cufc_section mirror = *to.section;
    mirror.base = cufc_constant_mirror(to.section->base);
    if (mirror.base && kernels_reach(from))
        cufc_constant_changed(to.section->base);
    else if (mirror.base)
        cufc_copy_in_host(site, &mirror, from.section);
}

static void copy_alike(const char *site, const cufc_section *to_section,
                       const cufc_section *from_section, cudaStream_t stream)
{
    if (cufc_bytes(to_section) == 0)
        return;
    cufc_gpu_in_use = true;
    cufc_prepare_pinned_copy(to_section);
    cufc_prepare_pinned_copy(from_section);
    side to = locate(site, to_section);
    side from = locate(site, from_section);
    cufc_transfer transfer = {site, stream, "the host",
                              to.space == CUFC_HOST || from.space == CUFC_HOST};
    const cufc_range read = cufc_range_of(from_section), written = cufc_range_of(to_section);
    if (!kernels_reach(from))
        cufc_await_queued_writes(site, read.start, read.bytes);
    if (!kernels_reach(to))
        cufc_await_queued_reads(site, written.start, written.bytes, NULL);
    CUFC_PROFILE_COPY(site, to_section->base,
                      from_section->rank || !to_section->rank ? from_section->base : NULL,
                      cufc_bytes(to_section), stream);
    route_on_owner(&transfer, to, from);
    if (to.space == CUFC_MANAGED || from.space == CUFC_MANAGED)
        cufc_finish(&transfer); // the next statement may touch it
    update_constant(site, to, from);
    cufc_trace("%s: copy of %zu bytes, %s to %s, by %s", site ? site : "runtime",
               cufc_bytes(to_section), cufc_space_name(from.space), cufc_space_name(to.space),
               transfer.method);
}

// Strings are cut, or padded with blanks.
static void copy_strings(const char *site, cufc_section to, cufc_section from, cudaStream_t stream)
{
    cufc_section padding = to;
    if (from.element.bytes < to.element.bytes)
        to.element = from.element;
    from.element = to.element;
    copy_alike(site, &to, &from, stream);
    padding.base += to.element.bytes;
    padding.element.bytes -= to.element.bytes;
    cufc_section blanks = {.base = cufc_host_buffer(site, padding.element.bytes),
                           .element = padding.element};
    memset(blanks.base, ' ', blanks.element.bytes);
    copy_alike(site, &padding, &blanks, stream);
    free(blanks.base);
}

bool cufc_conforms(const cufc_section *array, const cufc_section *other)
{
    return other->rank == 0 ||
           (other->rank == array->rank &&
            memcmp(array->extent, other->extent, (size_t)array->rank * sizeof(int64_t)) == 0);
}

typedef struct {
    char text[CUFC_MAX_RANK * 22 + 1];
} shape_text;

static shape_text shape_of(const cufc_section *section)
{
    shape_text shape = {""};
    for (int d = 0, length = 0; d < section->rank; d++)
        length += sprintf(shape.text + length, d ? ",%lld" : "%lld", (long long)section->extent[d]);
    return shape;
}

void cufc_check_shapes(const char *site, const cufc_section *to, const cufc_section *from)
{
    if (!cufc_conforms(to, from))
        cufc_stop(site, "an array of shape (%s) cannot be assigned to one of shape (%s)",
                  shape_of(from).text, shape_of(to).text);
}

static void check_operands(const char *site, const cufc_section *to, const cufc_section *from)
{
    if (!to->base || !from->base)
        cufc_stop(site, "the %s of this copy is not allocated or associated",
                  to->base ? "source" : "destination");
    cufc_check_shapes(site, to, from);
    bool numbers = to->element.type <= CUFC_COMPLEX && from->element.type <= CUFC_COMPLEX;
    bool strings = to->element.type == CUFC_CHARACTER && from->element.type == CUFC_CHARACTER;
    bool records = to->element.type > CUFC_COMPLEX && from->element.type > CUFC_COMPLEX &&
                   to->element.bytes == from->element.bytes;
    if (!numbers && !strings && !records)
        cufc_stop(site, "the two sides of this copy have types that cannot be assigned");
}

void cufc_copy_on_stream(const char *site, const cufc_section *to, const cufc_section *from,
                         cudaStream_t stream)
{
    if (cufc_count(to) == 0 && cufc_count(from) == 0)
        return;
    cufc_section target = *to, source = *from;
    cufc_share_type(&target.element, &source.element);
    check_operands(site, &target, &source);
    if (target.element.type == CUFC_CHARACTER)
        copy_strings(site, target, source, stream);
    else
        copy_alike(site, &target, &source, stream);
}

void cufc_copy(const char *site, const cufc_section *to, const cufc_section *from)
{
    cudaStream_t stream = cufc_default_stream();
    bool own = cufc_array_stream(to->base, &stream) || cufc_array_stream(from->base, &stream);
    cufc_copy_on_stream(site, to, from, stream);
    // An assignment reads as finished, and the next use of its data may be in any stream.
    if (own || (!stream && cufc_has_unordered_streams()))
        cufc_check(cudaStreamSynchronize(stream), site, "the copy");
}

void cufc_copy_bytes(const char *site, void *to, const void *from, size_t bytes)
{
    cufc_section to_bytes = cufc_section_of_bytes(to, bytes);
    cufc_section from_bytes = cufc_section_of_bytes((void *)from, bytes);
    cufc_copy(site, &to_bytes, &from_bytes);
}

void cufc_fit_to_shorter(const char *site, cufc_section *to, cufc_section *from)
{
    int last = to->rank - 1;
    if (last < 0 || from->rank != to->rank || from->extent[last] == to->extent[last])
        return;
    bool is_source_shorter = from->extent[last] < to->extent[last];
    cufc_section *longer = is_source_shorter ? to : from, *shorter = is_source_shorter ? from : to;
    cufc_section leading = *longer;
    leading.extent[last] = shorter->extent[last];
    if (!cufc_conforms(&leading, shorter))
        return;
    cufc_warn(site, "an array of shape (%s) %s only the start of one of shape (%s)",
              shape_of(shorter).text, is_source_shorter ? "fills" : "takes", shape_of(longer).text);
    *longer = leading;
}

static void assign(const char *site, cufc_section to_section, cufc_section from_section)
{
    // A polymorphic source gives only the part that has its declared type.
    if (from_section.element.type != CUFC_CHARACTER && to_section.element.type == CUFC_DERIVED &&
        from_section.element.bytes > to_section.element.bytes)
        from_section.element = to_section.element;
    if (to_section.base && from_section.base)
        cufc_fit_to_shorter(site, &to_section, &from_section);
    // nvfortran copies as much as the source holds.
    if (!from_section.base && from_section.rank > 0 && cufc_count(&to_section) > 0)
        cufc_warn(site,
                  "the source of this copy is not allocated or associated; nothing is copied");
    else
        cufc_copy(site, &to_section, &from_section);
}

static bool are_like_numbers(const cufc_descriptor *to, const cufc_descriptor *from)
{
    cufc_element left = {(cufc_type)to->type, to->element_bytes};
    cufc_element right = {(cufc_type)from->type, from->element_bytes};
    cufc_share_type(&left, &right);
    return !to->rank && !from->rank && left.type == right.type && left.type <= CUFC_COMPLEX &&
           left.bytes == right.bytes;
}

void cufc_load_(const char *site, const cufc_descriptor *to, const cufc_descriptor *from,
                const cufc_descriptor *shadow, const int *space, size_t site_length)
{
    const bool is_element = are_like_numbers(to, from);
    if (is_element && !shadow && cufc_read_ahead(to->base, from->base, to->element_bytes))
        return;
    site = cufc_site(site, site_length);
    const cufc_section from_section = cufc_static_part(site, from, shadow, space);
    if (!is_element)
        cufc_settle_elements();
    else if (shadow && cufc_read_ahead(to->base, from_section.base, to->element_bytes))
        return;
    assign(site, cufc_section_of(to), from_section);
}

// In a loop over elements, host code has fetched any source that is on the device.
void cufc_copy_(const char *site, const cufc_descriptor *to, const cufc_descriptor *from,
                size_t site_length)
{
    if (!are_like_numbers(to, from))
        cufc_settle_elements();
    else if (from->base && cufc_store_behind(to->base, from->base, to->element_bytes))
        return;
    site = cufc_site(site, site_length);
    assign(site, cufc_section_of(to), cufc_static_part(site, from, NULL, NULL));
}

void cufc_copy_text_(const char *site, const cufc_descriptor *to, const cufc_descriptor *from,
                     size_t site_length, size_t to_length, size_t from_length)
{
    cufc_section to_text = cufc_section_of(to);
    cufc_section from_text = cufc_section_of(from);
    to_text.element = (cufc_element){CUFC_CHARACTER, to_length};
    from_text.element = (cufc_element){CUFC_CHARACTER, from_length};
    cufc_copy(cufc_site(site, site_length), &to_text, &from_text);
}

void cufc_copy_to_view_(const char *site, void *view, const cufc_descriptor *from,
                        size_t site_length)
{
    cufc_descriptor to = {.base = view, .element_bytes = CUFC_VIEW_BYTES, .type = CUFC_DERIVED};
    cufc_copy_(site, &to, from, site_length);
}

void cufc_load_bytes_(const char *site, void *bytes, const cufc_descriptor *from,
                      const cufc_descriptor *shadow, const int *space, size_t site_length)
{
    site = cufc_site(site, site_length);
    cufc_section from_section = cufc_static_part(site, from, shadow, space);
    cufc_section to_section = cufc_packed_like(&from_section, from_section.element, bytes);
    cufc_copy(site, &to_section, &from_section);
}

void cufc_mirror_static_(const char *site, const cufc_descriptor *given, int space, int to_shadow,
                         size_t site_length)
{
    site = cufc_site(site, site_length);
    cufc_section shadow = cufc_section_of(given), data = shadow;
    shadow.base = cufc_shadow_behind(shadow.base);
    data.base = cufc_static_storage(site, &shadow, (cufc_space)space, NULL);
    cufc_copy(site, to_shadow ? &shadow : &data, to_shadow ? &data : &shadow);
}
