// Tells the runtime where each stretch of host code begins and ends: see ir/launching.h.
#include "base/text.h"
#include "codegen/host_c/edits.h"
#include "ir/launching.h"

static void patch_step(CEdits *edits, const IrUnit *unit, const IrHostStep *step)
{
    VEC_EACH (body, step->bodies)
        VEC_EACH (inner, *body)
            patch_step(edits, unit, *inner);
    const CStmt *last = step->statement;
    for (const IrStretch *stretch = last ? ir_stretch_ending(unit, last) : NULL; stretch;
         stretch = stretch->outer) {
        const CStmt *first = stretch->first->statement;
        const bool needs_braces = !c_token_is(first->parent->span.first, "{");
        c_surround(edits, (CSpan){first->span.first, last->span.last},
                   text_format("%scufc_begin_stretch(%d); ", needs_braces ? "{ " : "",
                               ir_stretch_terms(stretch)),
                   needs_braces ? " cufc_end_stretch(); }" : " cufc_end_stretch();");
    }
}

void c_patch_stretches(CEdits *edits, const IrUnit *unit)
{
    if (unit->launching)
        VEC_EACH (function, unit->launching->procedures)
            patch_step(edits, unit, *function);
}
