// Output fetches device data, and input goes through host copies.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/data/data.h"

// The specifiers that a statement other than inquire defines.
static const char *const result_keywords[] = {"iostat", "iomsg", "size", "newunit", "id", NULL};

static void patch_item(Patcher *patcher, const Stmt *stmt, Expr *item, bool is_alone)
{
    if (item->kind == EXPR_IMPLIED_DO) {
        const LoopControl *control = item->implied_do.control;
        Expr *limits[] = {control->first, control->last, control->step};
        bool was_inside = patcher->frame->in_implied_do;
        patcher->frame->in_implied_do = true;
        VEC_EACH (inner, item->implied_do.items)
            patch_item(patcher, stmt, *inner, false);
        patcher->frame->in_implied_do = was_inside;
        for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
            patch_read_syntax(patcher, limits[i]);
    } else if (text_equal(stmt->keyword, "read")) {
        patch_written(patcher, item->info, is_alone);
    } else {
        patch_read_syntax(patcher, item);
    }
}

// A namelist group holds a static variable's shadow, which therefore serves as the host copy.
static void patch_namelist(Patcher *patcher, const Symbol *namelist, bool is_input)
{
    SymbolList members = namelist_members(namelist);
    VEC_EACH (each, members) {
        const Symbol *member = *each;
        if (storage_of(member) < STORAGE_DEVICE_STATIC)
            continue;
        const char *call =
            text_format("call cufc_mirror_static(%s, %s, %s", site(patcher),
                        object_operand(member->type, scope_name_of(patcher->frame->scope, member)),
                        runtime_space(member->space, member->type));
        add_layer(patcher, text_format("%s, %s)", call, logical_text(true)),
                  is_input ? text_format("%s, %s)", call, logical_text(false)) : NULL);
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
    ExprList items = stmt->action.items;
    // Later items may depend on what earlier ones read, so all work on the same host copies.
    patcher->frame->stages_everything |= text_equal(stmt->keyword, "read") && items.count > 1;
    VEC_EACH (item, items)
        patch_item(patcher, stmt, *item, items.count == 1);
}
