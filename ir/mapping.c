// Keeps each directive loop's mapping.
#include "ir/mapping.h"

#include "base/arena.h"

IrMapping *ir_mapping_of(const IrFunction *loop)
{
    if (!loop->mapping)
        *(((IrFunction *)loop)->mapping = NEW(IrMapping)) = (IrMapping){.work = 1};
    return loop->mapping;
}

bool ir_needs_own_launch(const IrFunction *loop)
{
    const IrMapping *mapping = ir_mapping_of(loop);
    return mapping->team || mapping->tile_bytes || mapping->copies.count || mapping->across;
}
