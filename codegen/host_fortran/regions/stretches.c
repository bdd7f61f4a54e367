// Tells the runtime where each stretch of host code begins and ends: see ir/launching.h.
#include "codegen/host_fortran/regions/patch.h"
#include "ir/launching.h"

void patch_stretch(Patcher *patcher, const Stmt *last)
{
    const IrStretch *stretch =
        patcher->lowering ? ir_stretch_ending(lowered_unit((Lowering *)patcher->lowering), last)
                          : NULL;
    for (; stretch; stretch = stretch->outer) {
        use_runtime(patcher);
        edit_enclose(patcher->edits, stretch->first->statement,
                     text_format("call cufc_begin_stretch(%d_4)", ir_stretch_terms(stretch)), NULL);
        edit_enclose(patcher->edits, last, NULL, "call cufc_end_stretch()");
    }
}
