// Hands each statement of host code to the rewrite for its kind.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/calls/c_interfaces.h"
#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/calls/externals.h"
#include "codegen/host_fortran/calls/generics.h"
#include "codegen/host_fortran/calls/launch.h"
#include "codegen/host_fortran/calls/stubs.h"
#include "codegen/host_fortran/data/allocation.h"
#include "codegen/host_fortran/data/declarations.h"
#include "codegen/host_fortran/data/entry.h"
#include "codegen/host_fortran/data/modules.h"
#include "codegen/host_fortran/data/openmp.h"
#include "codegen/host_fortran/data/storage.h"
#include "codegen/host_fortran/lenient/imports.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/lenient/names.h"
#include "codegen/host_fortran/statements/assignment.h"
#include "codegen/host_fortran/statements/expressions.h"
#include "codegen/host_fortran/statements/io.h"
#include "parser/fortran/walk.h"

static void read_part(Expr *expr, void *patcher)
{
    patch_read_syntax(patcher, expr);
}

static void patch_condition(Patcher *patcher, Expr *condition)
{
    patch_read_syntax(patcher, condition);
    forgive_condition(patcher, condition ? condition->info : NULL);
}

static void patch_loop_head(Patcher *patcher, Loop *loop)
{
    VEC_EACH (control, loop->controls) {
        const Value *index = control->variable->info;
        note_definition(patcher, index);
        if (index && on_device(patcher, index))
            error_at(index->at, "the variable of a host loop cannot be the %s variable '%s'",
                     space_spelling(index->space), expr_text(index->syntax));
        patch_read_syntax(patcher, control->first);
        patch_read_syntax(patcher, control->last);
        patch_read_syntax(patcher, control->step);
    }
    patch_condition(patcher, loop->condition);
}

// gfortran has no two-byte reals, so no object can take such a branch.
static bool drop_impossible_guard(Patcher *patcher, const Stmt *branch)
{
    const TypeSpec *type = branch->guard.type;
    const Expr *kind = type && type->kind == SPEC_REAL ? type->kind_value : NULL;
    if (!kind || kind->kind != EXPR_INTEGER || !text_equal(kind->literal.text, "2"))
        return false;
    edit_remove(patcher->edits, branch);
    return true;
}

// The code needs no blank before it.
static void patch_stop(Patcher *patcher, Stmt *stmt)
{
    stmt_each_expr(stmt, read_part, patcher);
    note_effects(patcher, stmt);
    const Expr *code = stmt->action.items.count > 0 ? stmt->action.items.items[0] : NULL;
    if (code && !patcher->edits->tree->source->fixed_form &&
        g_ascii_isalpha(stmt->source->text[code->span.begin - 1]))
        edit_expr(patcher->edits, code, text_format(" %s", edited_expr(patcher->edits, code)));
}

// Where and forall take no other statements, so one frame holds the whole construct.
static void patch_masked(Stmt *stmt, void *context)
{
    Patcher *patcher = context;
    patcher->frame->stages_everything = true;
    patcher->frame->stmt = stmt;
    if (stmt->kind == STMT_ASSIGNMENT)
        patch_assignment(patcher, stmt);
    else if (stmt->kind == STMT_POINTER_ASSIGNMENT)
        patch_pointer_assignment(patcher, stmt);
    else
        stmt_each_expr(stmt, read_part, patcher);
    if (stmt == patcher->frame->anchor && stmt->kind == STMT_FORALL)
        forgive_concurrent(patcher, stmt);
}

static void patch_kernel_do(Patcher *patcher, Stmt *stmt)
{
    const LoweredLoop *loop = lowered_loop(patcher->lowering, stmt);
    if (patcher->options->patch_acc)
        patcher->options->patch_acc(patcher, stmt, patcher->options->acc_context);
    edit_replace(patcher->edits, stmt, loop_launch(patcher, loop, NULL));
}

// Patches the statement's own text, and returns whether its body and branches remain to be done.
static bool patch_own_text(Patcher *patcher, Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_USE:
        patch_use(patcher, stmt);
        break;
    case STMT_COMMON:
        respell_commons(patcher, stmt);
        break;
    case STMT_ATTRIBUTE:
        respell_commons(patcher, stmt);
        patch_declaration(patcher, stmt);
        break;
    case STMT_DECLARATION:
    case STMT_PARAMETER:
    case STMT_ENUMERATOR:
        patch_declaration(patcher, stmt);
        break;
    case STMT_INTERFACE:
        VEC_EACH (body, stmt->interface.bodies)
            if (!forgive_redundant_interface(patcher, *body))
                patch_unit(patcher, *body);
        patch_interface_block(patcher, stmt);
        return false;
    case STMT_TYPE_DEFINITION:
        patch_c_type(patcher, stmt);
        break;
    case STMT_GENERIC:
        patch_generic_binding(patcher, stmt);
        break;
    case STMT_ASSIGNMENT:
        patch_assignment(patcher, stmt);
        break;
    case STMT_POINTER_ASSIGNMENT:
        patch_pointer_assignment(patcher, stmt);
        break;
    case STMT_CALL:
        if (patcher->options->patch_acc)
            patcher->options->patch_acc(patcher, stmt, patcher->options->acc_context);
        patch_call_statement(patcher, stmt);
        break;
    case STMT_ALLOCATE:
        patch_allocate(patcher, stmt);
        break;
    case STMT_DEALLOCATE:
    case STMT_NULLIFY:
        patch_release(patcher, stmt);
        break;
    case STMT_IO:
        patch_io(patcher, stmt);
        break;
    case STMT_FORMAT:
        forgive_format_statement(patcher, stmt);
        break;
    case STMT_IF:
    case STMT_ELSE:
        patch_condition(patcher, stmt->condition);
        break;
    case STMT_DO:
    case STMT_CONCURRENT:
        patch_loop_head(patcher, stmt->loop);
        forgive_concurrent(patcher, stmt);
        break;
    case STMT_WHERE:
    case STMT_FORALL:
        stmt_walk(stmt, patch_masked, patcher);
        return false;
    case STMT_ASSOCIATE:
    case STMT_SELECT_TYPE:
    case STMT_SELECT_RANK:
        VEC_EACH (association, stmt->associations)
            patch_association(patcher, association->value->info);
        break;
    case STMT_KERNEL_DO:
        patch_kernel_do(patcher, stmt);
        return false;
    case STMT_ACC:
        if (!patcher->options->patch_acc)
            break;
        patcher->options->patch_acc(patcher, stmt, patcher->options->acc_context);
        return false;
    case STMT_STOP:
    case STMT_RETURN:
        patch_stop(patcher, stmt);
        break;
    case STMT_DATA:
        forgive_data(patcher, stmt);
        break;
    case STMT_UNPARSED:
        patcher->file->has_unparsed = true;
        break;
    case STMT_CASE:
        if (drop_impossible_guard(patcher, stmt))
            return false;
        stmt_each_expr(stmt, read_part, patcher);
        forgive_type_spec(patcher, stmt->guard.type);
        break;
    case STMT_SELECT_CASE:
    case STMT_GOTO:
    case STMT_ARITHMETIC_IF:
    case STMT_OTHER:
        stmt_each_expr(stmt, read_part, patcher);
        break;
    default:
        break;
    }
    return true;
}

static Evaluation evaluation_of(const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_ELSE:
        return WHEN_LATER;
    case STMT_DO:
    case STMT_CONCURRENT:
        return stmt->loop->condition ? WHEN_LATER : WHEN_ENTERING;
    case STMT_IF:
    case STMT_SELECT_CASE:
    case STMT_SELECT_TYPE:
    case STMT_SELECT_RANK:
    case STMT_ASSOCIATE:
    case STMT_GOTO:
    case STMT_ARITHMETIC_IF:
    case STMT_RETURN:
        return WHEN_ENTERING;
    default:
        return stmt_is_executable(stmt) ? WHEN_BETWEEN : WHEN_DECLARED;
    }
}

static void patch_statement(Patcher *patcher, Stmt *stmt)
{
    Frame frame;
    frame_begin(patcher, &frame, stmt, evaluation_of(stmt));
    bool has_more = patch_own_text(patcher, stmt);
    frame_end(patcher);
    if (!has_more)
        return;
    patch_statements(patcher, stmt->body);
    patch_statements(patcher, stmt->branches);
    if (stmt->kind == STMT_BLOCK)
        patch_entry(patcher, stmt->info->inner, stmt->body, stmt->end);
}

void patch_statements(Patcher *patcher, StmtList statements)
{
    VEC_EACH (stmt, statements)
        patch_statement(patcher, *stmt);
}

// gfortran finds c_ptr ambiguous if a module that merely mentions it is read before iso_c_binding,
// and one that exports it afterwards. It reads a module at its first use statement.
static bool reads_c_binding_late(const Unit *unit, StringList added)
{
    bool follows_another = added.count > 0;
    VEC_EACH (stmt, unit->body) {
        if ((*stmt)->kind != STMT_USE)
            continue;
        if (text_equal((*stmt)->use.module.name, "iso_c_binding"))
            return follows_another;
        follows_another = true;
    }
    return false;
}

static void add_uses(Patcher *patcher, const Unit *unit, StringList uses)
{
    bool meets_runtime = patcher->uses_cuda || uses.count > 0;
    const char *lines =
        meets_runtime && reads_c_binding_late(unit, uses) ? "use iso_c_binding, only:" : NULL;
    VEC_EACH (clause, uses)
        lines = join_lines(lines, text_format("use %s", *clause));
    if (lines && unit->first)
        edit_enclose(patcher->edits, unit->first, NULL, lines);
    else if (lines)
        edit_lead(patcher->edits, unit->body.items[0], lines);
}

static void add_declarations(Patcher *patcher, const Unit *unit)
{
    int first = unit->info->scope->first_executable;
    const Stmt *next = first < unit->body.count ? unit->body.items[first]
                       : unit->contains         ? unit->contains
                                                : unit->end;
    VEC_EACH (statement, patcher->declarations)
        edit_lead(patcher->edits, next, *statement);
}

static void patch_host_unit(Patcher *patcher, Unit *unit)
{
    Scope *scope = unit->info->scope;
    read_openmp_clauses(patcher, unit);
    if (unit->first)
        patch_heading(patcher, unit);
    respell_unit(patcher, unit);
    if (unit->kind == UNIT_MODULE)
        note_module(patcher, scope);
    if (scope->needs_dim3)
        add_use(patcher, "cufc_types, only: dim3");
    patch_statements(patcher, unit->body);
    patch_interface_body(patcher, unit);
    patch_entry(patcher, scope, unit->body, unit->contains ? unit->contains : unit->end);
    VEC_EACH (inner, unit->contained)
        patch_unit(patcher, *inner);
    respell_external(patcher, unit);
    forgive_impurity(patcher, unit);
    forgive_specifications(patcher, unit);
    add_declarations(patcher, unit);
    if (unit->kind == UNIT_MODULE || unit->kind == UNIT_SUBMODULE)
        complete_module(patcher, unit);
}

void patch_unit(Patcher *patcher, Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    ExecutionSpace runs = procedure ? procedure->runs : RUNS_ON_HOST;
    Patcher outer = *patcher;
    patcher->uses = patcher->declarations = (StringList){0};
    patcher->formats = NULL;
    patcher->is_dual = unit->info->scope->is_device_code;
    patcher->is_pure = procedure && is_declared_pure(procedure);
    if (runs == RUNS_AS_KERNEL || runs == RUNS_ON_DEVICE)
        write_stub(patcher, unit);
    else
        patch_host_unit(patcher, unit);
    add_uses(patcher, unit, patcher->uses);
    note_external_unit(patcher, unit);
    *patcher = outer;
}
