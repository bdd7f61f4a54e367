// Launch configurations, and `!$cuf kernel do`.
#include "sema/directives/clauses.h"
#include "sema/fortran/expressions/expression.h"

enum { MAX_LOOP_DEPTH = 15 };

// ---- Launch configurations ----

static void analyse_launch_part(const Context *context, Expr *expr, const char *what,
                                bool may_be_dim3)
{
    ValueList values = {0};
    analyse_parts(context, expr, &values);
    may_be_dim3 = may_be_dim3 && expr && expr->kind != EXPR_LIST;
    VEC_EACH (cursor, values) {
        Value *value = *cursor;
        bool suits = value->type.class == TYPE_INTEGER || value->type.class == TYPE_UNKNOWN ||
                     (may_be_dim3 && type_is_named(value->type, "dim3"));
        int64_t count = value_size(value);
        if (may_be_dim3 && value->type.class == TYPE_INTEGER && value->rank == 1 && count > 0 &&
            count <= 3 && context->code == CODE_HOST && context->stmt->kind == STMT_CALL)
            continue; // the runtime reads it as a dim3
        if (value->type.class == TYPE_REAL && value->rank == 0)
            warning_at(value->at, "the %s of a launch is a real, and is truncated to an integer",
                       what);
        else if (!suits || value->rank > 0)
            error_at(value->at, "the %s of a launch must be an integer%s, but %s is %s", what,
                     may_be_dim3 ? " or a type(dim3)" : "", quote(value),
                     describe_type(value->type, value->rank));
        check_device_value(context, value);
    }
}

void analyse_chevrons(const Context *context, const Chevrons *chevrons)
{
    analyse_launch_part(context, chevrons->grid, "grid", true);
    analyse_launch_part(context, chevrons->block, "block", true);
    analyse_launch_part(context, chevrons->bytes, "shared memory size", false);
    analyse_launch_part(context, chevrons->stream, "stream", false);
}

// ---- kernel do ----

bool is_private_in_loop(const Context *context, const Symbol *symbol)
{
    for (const Stmt *stmt = context->stmt; stmt; stmt = stmt->parent)
        if (clause_names(stmt, CLAUSE_PRIVATE, symbol) ||
            clause_names(stmt, CLAUSE_FIRST_PRIVATE, symbol))
            return true;
    return false;
}

static bool is_counted_loop(const Stmt *stmt)
{
    return (stmt->kind == STMT_DO || stmt->kind == STMT_CONCURRENT) && stmt->loop->controls.count;
}

// The bounds of the mapped loops are host code, and all else is the device's.
static void analyse_mapped_loop(const Context *host, Stmt *loop, int levels)
{
    Context header = *host, body = *host;
    header.stmt = body.stmt = loop;
    body.code = CODE_LOOP;
    annotate_statement(&body, loop);
    body.scope = analyse_loop_header(&header, loop, CODE_LOOP);
    header.scope = body.scope;
    levels -= loop->loop->controls.count;
    Stmt *inner = NULL;
    VEC_EACH (stmt, loop->body) {
        if (levels > 0 && !inner && is_counted_loop(*stmt)) {
            inner = *stmt;
            analyse_mapped_loop(&header, inner, levels);
        } else {
            analyse_statement(&body, *stmt);
        }
    }
    if (levels > 0 && !inner)
        error_at(stmt_location(loop),
                 "the directive maps %d more loop%s, but this one holds no "
                 "counted do loop",
                 levels, levels == 1 ? "" : "s");
}

void analyse_kernel_do(const Context *context, Stmt *stmt)
{
    KernelDo *directive = stmt->kernel_do;
    if (context->code != CODE_HOST)
        error_at(stmt_location(stmt), "a kernel do directive cannot stand in device code");
    context->scope->names->analysis->program->has_device_code = true;
    Context strict = *context;
    strict.code = CODE_LOOP;
    int64_t depth = 1;
    if (directive->depth && analyse_integer_constant(&strict, directive->depth, &depth) &&
        (depth < 1 || depth > MAX_LOOP_DEPTH)) {
        error_at(expr_location(directive->depth), "the depth of a kernel do must be from 1 to %d",
                 MAX_LOOP_DEPTH);
        depth = 1;
    }
    stmt->info->depth = (int)depth;
    analyse_chevrons(context, &directive->chevrons);
    analyse_clauses(&strict, &directive->clauses, CUF_LOOP);
    VEC_EACH (loop, stmt->body) {
        if (is_counted_loop(*loop))
            analyse_mapped_loop(context, *loop, stmt->info->depth);
        else
            error_at(stmt_location(*loop), "a kernel do directive needs a counted do loop");
    }
}
