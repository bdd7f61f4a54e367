// Fuzzes the C scanner and parser, and the passes after them, on text that is already preprocessed.
#include "codegen/host_c/patch.h"
#include "harness.h"
#include "lower/c/lower.h"
#include "parser/c/parse.h"

#include <string.h>

void fuzz(const char *text, size_t length)
{
    CSource *source = c_scan(text, strnlen(text, length), (CDialect){true, true});
    const CUnit *unit = error_count() ? NULL : c_parse(source);
    const CProgram *program = error_count() ? NULL : c_analyse(unit);
    const CLowered *lowered = error_count() ? NULL : c_lower(program, "input", false);
    if (!lowered || error_count())
        return;
    translate_kernels(lowered->unit);
    if (!error_count() && source->is_annotated)
        c_patch_host(lowered);
}
