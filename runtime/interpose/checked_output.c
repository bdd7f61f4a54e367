// What Fortran that is built with --check calls in place of libgfortran's output of an item.
#include "check/host.h"
#include "core/section.h"

// NOLINTBEGIN(bugprone-reserved-identifier): libgfortran's names
#define SCALAR(type, parts)                                                                        \
    void _gfortran_transfer_##type##_write(void *unit, void *value, int kind);                     \
    void cufc_checked_##type##_write(void *unit, void *value, int kind)                            \
    {                                                                                              \
        cufc_check_host_access(value, (size_t)kind *(parts), false, __builtin_return_address(0));  \
        _gfortran_transfer_##type##_write(unit, value, kind);                                      \
    }

SCALAR(integer, 1)
SCALAR(logical, 1)
SCALAR(real, 1)
SCALAR(complex, 2)

void _gfortran_transfer_array_write(void *unit, cufc_descriptor *array, int kind, size_t length);
// NOLINTEND(bugprone-reserved-identifier)

static void check_section(cufc_section section, void *caller)
{
    while (cufc_count(&section) > 1 && !cufc_is_contiguous(&section))
        check_section(cufc_split(&section), caller);
    cufc_check_host_access(section.base, cufc_bytes(&section), false, caller);
}

void cufc_checked_array_write(void *unit, cufc_descriptor *array, int kind, size_t length)
{
    check_section(cufc_section_of(array), __builtin_return_address(0));
    _gfortran_transfer_array_write(unit, array, kind, length);
}
