// Reports what CUDA's way of launching and linking cannot carry.
#include "ir/facts.h"

#include <inttypes.h>

enum { MOST_ARGUMENT_BYTES = 32000 }; // CUDA's limit of 32,764, less room for the plans

void ir_check_limits(IrFunction *function)
{
    int64_t bytes = 0;
    VEC_EACH (use, function->facts->inputs)
        bytes += use->variable->by_reference ? 8 : MAX(use->variable->type->bytes, 8);
    if (ir_is_launched(function) &&
        bytes + 32 * (int64_t)function->facts->scratch.count > MOST_ARGUMENT_BYTES)
        error_at(function->at,
                 "'%s' needs %" PRId64 " bytes of value arguments and constant data, and a "
                 "launch can carry %d; make the largest of them 'device'",
                 function->name, bytes, MOST_ARGUMENT_BYTES);
}
