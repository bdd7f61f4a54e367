// Looks at the host code after a directive loop, for a use of a value that the loop would lose.
#include "lower/fortran/regions/captures.h"
#include "lower/fortran/usage.h"

typedef enum { UNTOUCHED, READ, DEFINED } Fate;

typedef struct {
    const Value *variable;
    const Value *ignored;
    Fate fate;
} Watch;

static void note_reference(Value *reference, void *context)
{
    Watch *watch = context;
    if (reference != watch->ignored && same_value(reference, watch->variable) &&
        watch->fate == UNTOUCHED)
        watch->fate = READ;
}

// An actual argument may be defined, unless its dummy says otherwise; so may an implied do's index.
static void note_possible_definition(Value *value, void *context)
{
    Watch *watch = context;
    if (value->kind == VALUE_IMPLIED_DO && value->symbol == watch->variable->symbol)
        watch->fate = DEFINED;
    bool is_call = value->kind == VALUE_CALL || value->kind == VALUE_UNKNOWN ||
                   (value->kind == VALUE_INTRINSIC &&
                    intrinsic_row(value->intrinsic)->class == CLASS_SUBROUTINE);
    for (int k = 0; is_call && k < value->operands.count; k++) {
        const Value *actual = value->operands.items[k];
        const Symbol *callee = value->symbol;
        const Symbol *dummy = callee && k < callee->dummies.count ? callee->dummies.items[k] : NULL;
        bool is_input = dummy && (dummy->intent == INTENT_IN || symbol_has(dummy, ATTR_VALUE));
        if (actual && !is_input && value_is_variable(actual) &&
            may_share_storage(actual, watch->variable))
            watch->fate = DEFINED;
    }
}

static void watch_value(Value *value, void *context)
{
    Watch *watch = context;
    if (watch->fate == UNTOUCHED)
        value_walk(value, note_possible_definition, watch);
    each_reference(value, note_reference, watch);
}

static const Value *defined_by(const Stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGNMENT)
        return stmt->assignment.target->info;
    bool is_counted = stmt->kind == STMT_DO && stmt->loop->controls.count > 0;
    return is_counted ? stmt->loop->controls.items[0].variable->info : NULL;
}

// Whether a mention of the variable in the statement itself is sure to read it.
static bool only_reads(const Stmt *stmt)
{
    if (stmt->kind == STMT_IO)
        return stmt->action.specifiers.count <= 2 &&
               (text_equal(stmt->keyword, "print") || text_equal(stmt->keyword, "write"));
    if (stmt->kind == STMT_CALL)
        return stmt->info->call != NULL;
    return stmt->kind == STMT_ASSIGNMENT || stmt->kind == STMT_IF || stmt->kind == STMT_ELSE ||
           stmt->kind == STMT_DO || stmt->kind == STMT_SELECT_CASE || stmt->kind == STMT_STOP;
}

static Fate fate_in(StmtList statements, int first, const Value *variable)
{
    for (int k = first; k < statements.count; k++) {
        const Stmt *stmt = statements.items[k];
        Watch watch = {variable, defined_by(stmt), UNTOUCHED};
        each_own_value(stmt, watch_value, &watch);
        if (watch.fate != UNTOUCHED)
            return only_reads(stmt) ? watch.fate : DEFINED;
        if ((watch.ignored && value_is_variable(watch.ignored) &&
             may_share_storage(watch.ignored, variable)) ||
            stmt->kind == STMT_GOTO || stmt->kind == STMT_UNPARSED)
            return DEFINED;
        Fate inner = fate_in(stmt->body, 0, variable);
        inner = inner == UNTOUCHED ? fate_in(stmt->branches, 0, variable) : inner;
        if (inner != UNTOUCHED)
            return inner;
    }
    return UNTOUCHED;
}

bool is_read_after(const Stmt *stmt, const Value *variable)
{
    const Unit *unit = stmt->info->scope->unit;
    for (; stmt; stmt = stmt->parent) {
        StmtList siblings = stmt->parent ? stmt->parent->body : unit->body;
        int index = 0;
        while (index < siblings.count && siblings.items[index] != stmt)
            index++;
        Fate fate = fate_in(siblings, index + 1, variable);
        if (fate != UNTOUCHED)
            return fate == READ;
    }
    const Symbol *root = value_root(variable);
    return variable->kind == VALUE_SYMBOL &&
           (root->is_result || root->intent == INTENT_OUT || root->intent == INTENT_INOUT);
}
