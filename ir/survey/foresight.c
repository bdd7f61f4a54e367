// Finds the scratch whose size a launcher may be unable to bound closely. Only such an array pays,
// in the general kernel, for the code that moves it to the heap. A miss here is harmless: the
// launch then takes a version of the kernel in which every array can move.
#include "ir/survey/survey.h"

#include "base/text.h"

static const char *const OPEN_ENDED[] = {"cufc::range::unknown", "cufc_survey.block_index",
                                         "cufc_survey.mapped", NULL};

// `open` holds the intervals, and the surveys' results, that may have no useful bound.
static bool is_open(const IrExpr *expr, GHashTable *open)
{
    bool found = expr->kind == IR_LIBRARY_CALL ? g_strv_contains(OPEN_ENDED, expr->text)
                 : expr->kind == IR_CALL       ? g_hash_table_contains(open, expr->function)
                                               : g_hash_table_contains(open, expr->variable);
    for (int k = 0; expr->kind != IR_CALL && k < expr->operands.count; k++)
        found |= is_open(ir_operand(expr, k), open);
    return found;
}

static void follow(const IrUnit *unit, IrFunction *survey, const IrExpr *expr, GHashTable *open)
{
    if (expr->kind == IR_ASSIGN && is_open(ir_operand(expr, 1), open)) {
        IrVariable *range = ir_plain_variable(ir_operand(expr, 0));
        g_hash_table_add(open, range ? (void *)range : survey);
    }
    for (int k = 0; expr->kind == IR_CALL && k < expr->operands.count; k++)
        if (is_open(ir_operand(expr, k), open))
            g_hash_table_add(open, expr->function->parameters.items[k]);
    if (text_equal(expr->text, "cufc_survey.declare") && is_open(expr, open)) {
        IrScratch *scratch = unit->facts->scratch.items[ir_operand(expr, 0)->integer];
        scratch->is_unforeseen = !scratch->array->max_elements;
    }
}

void survey_find_unforeseen(const IrUnit *unit)
{
    IrFunctionList functions = unit->facts->functions;
    GHashTable *open = arena_table();
    for (unsigned known = UINT_MAX;
         unit->facts->scratch.count && known != g_hash_table_size(open);) {
        known = g_hash_table_size(open);
        for (int k = functions.count - 1; k >= 0; k--) { // callers first
            IrFunction *survey = functions.items[k]->facts->survey;
            IrStmtList statements = {0};
            if (survey)
                ir_flatten_statements(survey->body, &statements);
            VEC_EACH (statement, statements) {
                IrExprList own = ir_all_own_expressions(*statement);
                VEC_EACH (expr, own)
                    follow(unit, survey, *expr, open);
            }
            arena_release_passing();
        }
    }
}
