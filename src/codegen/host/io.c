// Output fetches device data, and input goes through host copies.
#include "codegen/host/io.h"

#include "codegen/host/expressions.h"
#include "codegen/host/formats.h"
#include "codegen/host/storage.h"
#include "codegen/host/twins.h"

// The specifiers that a statement other than inquire defines.
static const char *const result_keywords[] = {"iostat", "iomsg", "size", "newunit", "id", NULL};

static void patch_input_item(Patcher *patcher, Expr *item, bool is_alone)
{
    if (item->kind != EXPR_IMPLIED_DO) {
        patch_written(patcher, item->info, is_alone);
        return;
    }
    VEC_EACH (inner, item->implied_do.items)
        patch_input_item(patcher, *inner, false);
    const LoopControl *control = item->implied_do.control;
    patch_read_syntax(patcher, control->first);
    patch_read_syntax(patcher, control->last);
    patch_read_syntax(patcher, control->step);
}

// A namelist group holds a static variable's shadow, which therefore serves as the host copy.
static void patch_member(Patcher *patcher, const Symbol *member, bool is_input)
{
    const Frame *frame = patcher->frame;
    Storage storage = storage_of(member);
    if (!space_is_device(member->space) && storage != STORAGE_MANAGED_STATIC)
        return;
    const char *name = scope_name_of(frame->scope, member);
    if (storage != STORAGE_DEVICE_STATIC || !name) {
        error_at(stmt_location(frame->stmt),
                 "the %s variable '%s' in a namelist is not supported; it must be device or "
                 "constant data of fixed size that is saved and accessible here",
                 space_spelling(member->space), member->name);
        return;
    }
    const char *shadow = object_operand(member->type, name);
    const char *twin = static_twin(patcher, member, name, stmt_location(frame->stmt));
    const char *data = object_operand(member->type, twin);
    bool is_view = shadow != name;
    add_layer(patcher, copy_call(patcher, member->type, is_view, shadow, data),
              is_input ? copy_call(patcher, member->type, is_view, data, shadow) : NULL);
}

static void patch_namelist(Patcher *patcher, const Symbol *namelist, bool is_input)
{
    VEC_EACH (stmt, namelist->scope->unit->body) {
        if ((*stmt)->kind != STMT_NAMELIST)
            continue;
        VEC_EACH (group, (*stmt)->groups)
            for (int i = 0; group->name == namelist->name && i < group->entities.count; i++) {
                const Symbol *member = scope_find(namelist->scope, group->entities.items[i].name);
                if (member)
                    patch_member(patcher, member, is_input);
            }
    }
}

static void patch_specifier(Patcher *patcher, const Stmt *stmt, const Argument *specifier)
{
    Expr *expr = specifier->value;
    const char *keyword = specifier->keyword ? specifier->keyword : "";
    const Symbol *symbol =
        expr->kind == EXPR_NAME ? scope_find(patcher->frame->scope, expr->name) : NULL;
    if (symbol && symbol->kind == SYMBOL_NAMELIST) {
        if (!patcher->is_dual)
            patch_namelist(patcher, symbol, text_equal(stmt->keyword, "read"));
        return;
    }
    bool is_internal_file = text_equal(stmt->keyword, "write") && expr->info &&
                            specifier == stmt->action.specifiers.items &&
                            expr->info->type.class == TYPE_CHARACTER;
    if (expr->info && (is_internal_file || text_equal(stmt->keyword, "inquire") ||
                       g_strv_contains(result_keywords, keyword)))
        patch_written(patcher, expr->info, true);
    else
        patch_read_syntax(patcher, expr);
}

void patch_io(Patcher *patcher, Stmt *stmt)
{
    VEC_EACH (specifier, stmt->action.specifiers)
        patch_specifier(patcher, stmt, specifier);
    if (text_equal(stmt->keyword, "open"))
        forgive_open(patcher, stmt);
    else if (!text_equal(stmt->keyword, "inquire"))
        forgive_format_string(patcher, stmt);
    bool is_input = text_equal(stmt->keyword, "read");
    // Later items may depend on what earlier ones read, so all work on the same host copies.
    patcher->frame->stages_everything = is_input && stmt->action.items.count > 1;
    VEC_EACH (item, stmt->action.items)
        if (is_input)
            patch_input_item(patcher, *item, stmt->action.items.count == 1);
        else
            patch_read_syntax(patcher, *item);
}
