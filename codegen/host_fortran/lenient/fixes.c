// Turns sema's fixes into edits.
#include "codegen/host_fortran/lenient/lenient.h"

// gfortran adds an underscore to a name, unless it is told not to.
void rename_symbol(Patcher *patcher, const char *name, const char *symbol, bool is_fortran)
{
    if (!note_once(patcher, text_format("rename %s", name)))
        return;
    VEC_PUSH(patcher->file->renames, text_format("%s_=%s%s", name, symbol, is_fortran ? "_" : ""));
    if (is_fortran)
        VEC_PUSH(patcher->file->renames, text_format("%s=%s", name, symbol));
}

void apply_fixes(Patcher *patcher, const Unit *unit)
{
    VEC_EACH (fix, unit->info->fixes)
        switch (fix->kind) {
        case FIX_REPLACE:
            edit_span(patcher->edits, fix->stmt->source, fix->span, fix->text);
            break;
        case FIX_REMOVE:
            edit_replace(patcher->edits, fix->stmt, "");
            break;
        case FIX_BEFORE:
            edit_enclose(patcher->edits, fix->stmt, fix->text, NULL);
            break;
        case FIX_AFTER:
            edit_enclose(patcher->edits, fix->stmt, NULL, fix->text);
            break;
        case FIX_USE:
            add_use(patcher, fix->text);
            break;
        case FIX_DECLARE:
            add_declaration(patcher, fix->text);
            break;
        case FIX_START:
            edit_lead(patcher->edits, fix->stmt, fix->text);
            break;
        case FIX_FLAG:
            if (note_once(patcher, fix->text))
                VEC_PUSH(patcher->file->flags, fix->text);
            break;
        case FIX_ALIAS:
            rename_symbol(patcher, external_alias(fix->text), fix->text, true);
            break;
        }
}
