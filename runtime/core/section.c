// Reads gfortran's descriptors.
#include "core/section.h"

#include "core/number.h"
#include "core/stop.h"

#include <stdlib.h>
#include <string.h>

// type(cufc_described): a tag, then a section.
typedef struct {
    char bytes[CUFC_VIEW_BYTES];
} described;

static const char view_tag[16] = "cufc's own view";
_Static_assert(sizeof view_tag + sizeof(cufc_section) <= sizeof(described), "a view holds both");

static bool is_view(const cufc_descriptor *operand)
{
    return operand->element_bytes == sizeof(described) && operand->type == CUFC_DERIVED &&
           operand->rank == 0 && memcmp(operand->base, view_tag, sizeof view_tag) == 0;
}

static void append_dimensions(cufc_section *section, const cufc_descriptor *from, int64_t span)
{
    for (int d = 0; d < from->rank; d++) {
        section->extent[section->rank] = from->base ? cufc_extent(from, d) : 0;
        section->stride[section->rank++] = from->dimensions[d].stride * span;
    }
}

cufc_section cufc_section_of(const cufc_descriptor *operand)
{
    cufc_section section;
    if (operand->base && is_view(operand)) {
        memcpy(&section, (char *)operand->base + sizeof view_tag, sizeof section);
        return section;
    }
    // Its base is sometimes the pointer and sometimes its address, so translated code uses a view.
    if (operand->type == CUFC_C_POINTER && operand->rank == 0)
        cufc_stop(NULL, "a c_ptr reached the runtime from code that cufc did not translate");
    section.base = operand->base;
    section.element = (cufc_element){(cufc_type)operand->type, operand->element_bytes};
    section.rank = 0;
    // The span exceeds the element in a pointer to components.
    int64_t bytes = (int64_t)operand->element_bytes;
    append_dimensions(&section, operand, operand->span > bytes ? operand->span : bytes);
    return section;
}

cufc_section cufc_section_of_object(const cufc_polymorphic *object)
{
    cufc_section section = {.base = object->data.base, .element.type = object->data.type};
    if (section.base && section.element.type == CUFC_UNTYPED && object->dynamic_type->hash == 0)
        section.element.type = CUFC_C_POINTER; // the one type without a hash
    if (section.base)
        section.element.bytes = object->dynamic_type->bytes * (object->length ? object->length : 1);
    append_dimensions(&section, &object->data, (int64_t)section.element.bytes);
    return section;
}

static cufc_section section_of_parts(const cufc_polymorphic *whole, const cufc_descriptor *part)
{
    cufc_section section = cufc_section_of_object(whole);
    if (part) {
        int64_t span = (int64_t)section.element.bytes;
        section = cufc_section_of(part);
        append_dimensions(&section, &whole->data, span);
    }
    return section;
}

static described view_of(cufc_section section)
{
    described view;
    memcpy(view.bytes, view_tag, sizeof view_tag);
    memcpy(view.bytes + sizeof view_tag, &section, sizeof section);
    return view;
}

described cufc_view_(const cufc_polymorphic *whole, const cufc_descriptor *part)
{
    return view_of(section_of_parts(whole, part));
}

described cufc_substring_view_(const cufc_polymorphic *whole, const cufc_descriptor *part,
                               int64_t bytes)
{
    cufc_section section = section_of_parts(whole, part);
    section.element.bytes = (size_t)bytes;
    return view_of(section);
}

cufc_section cufc_packed_like(const cufc_section *model, cufc_element element, void *base)
{
    cufc_section section = *model;
    section.base = base;
    section.element = element;
    int64_t stride = (int64_t)element.bytes;
    for (int d = 0; d < section.rank; d++) {
        section.stride[d] = stride;
        stride *= section.extent[d];
    }
    return section;
}

cufc_section cufc_section_of_bytes(void *base, size_t bytes)
{
    return (cufc_section){base, {CUFC_INTEGER, 1}, 1, {(int64_t)bytes}, {1}};
}

cufc_section cufc_split(cufc_section *section)
{
    int d = section->rank - 1;
    while (section->extent[d] == 1)
        d--;
    cufc_section upper = *section;
    section->extent[d] /= 2;
    upper.extent[d] -= section->extent[d];
    upper.base += section->extent[d] * section->stride[d];
    return upper;
}

int64_t cufc_count(const cufc_section *section)
{
    int64_t count = 1;
    for (int d = 0; d < section->rank; d++)
        count *= section->extent[d];
    return count;
}

size_t cufc_bytes(const cufc_section *section)
{
    return (size_t)cufc_count(section) * section->element.bytes;
}

int64_t cufc_bytes_in_(const cufc_descriptor *operand)
{
    cufc_section section = cufc_section_of(operand);
    return (int64_t)cufc_bytes(&section);
}

bool cufc_is_contiguous(const cufc_section *section)
{
    int64_t stride = (int64_t)section->element.bytes;
    for (int d = 0; d < section->rank; d++) {
        if (section->extent[d] > 1 && section->stride[d] != stride)
            return cufc_count(section) == 0;
        stride *= section->extent[d];
    }
    return true;
}

cufc_range cufc_range_of(const cufc_section *section)
{
    cufc_range range = {section->base, section->element.bytes};
    for (int d = 0; d < section->rank; d++) {
        int64_t reach = (section->extent[d] - 1) * section->stride[d];
        range.start += reach < 0 ? reach : 0;
        range.bytes += (size_t)llabs(reach);
    }
    return cufc_count(section) ? range : (cufc_range){section->base, 0};
}

int64_t cufc_integer(const cufc_descriptor *operand)
{
    return cufc_integer_at(operand, 0);
}

int64_t cufc_integer_or(const cufc_descriptor *operand, int64_t absent)
{
    return cufc_present(operand) ? cufc_integer(operand) : absent;
}

void *cufc_address(const cufc_descriptor *operand)
{
    if (operand->type != CUFC_INTEGER) {
        cufc_section holder = cufc_section_of(operand);
        if (holder.base && holder.element.bytes == sizeof(void *))
            return *(void **)holder.base;
    }
    return (void *)(intptr_t)cufc_integer(operand);
}

static void set_number(const cufc_descriptor *operand, cufc_number number)
{
    if (!cufc_present(operand))
        return;
    cufc_element element = {(cufc_type)operand->type, operand->element_bytes};
    if (element.type == CUFC_UNTYPED)
        element.type = number.is_integer ? CUFC_INTEGER : CUFC_REAL;
    if (!cufc_is_number(element))
        cufc_stop(NULL, "a variable that receives a result from CUDA must be a number");
    cufc_store_number(operand->base, element, number);
}

void cufc_set_integer(const cufc_descriptor *operand, int64_t value)
{
    set_number(operand, (cufc_number){.is_integer = true, .integer = value});
}

void cufc_set_real(const cufc_descriptor *operand, double value)
{
    set_number(operand, (cufc_number){.re = value});
}

// Strides in elements serve kernels and every kind of dummy, which a wider span would not.
void cufc_point_(const cufc_descriptor *box, const cufc_descriptor *view)
{
    cufc_descriptor *pointer = box->base;
    cufc_section parts = cufc_section_of(view);
    memset(pointer, 0, offsetof(cufc_descriptor, dimensions));
    pointer->base = parts.base;
    pointer->element_bytes = parts.element.bytes;
    pointer->rank = (signed char)parts.rank;
    pointer->type = (signed char)parts.element.type;
    pointer->span = (ptrdiff_t)parts.element.bytes;
    for (int d = 0; d < parts.rank; d++) {
        pointer->dimensions[d].stride = parts.stride[d] / pointer->span;
        pointer->dimensions[d].lower = 1;
        pointer->dimensions[d].upper = parts.extent[d];
        pointer->offset -= pointer->dimensions[d].stride;
    }
}
