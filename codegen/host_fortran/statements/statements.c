// Hands each statement of host code to the rewrite for its kind.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/calls/calls.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/lenient/lenient.h"
#include "codegen/host_fortran/regions/patch.h"
#include "parser/fortran/walk.h"

static void read_part(Expr *expr, void *patcher)
{
    patch_read_syntax(patcher, expr);
}

// ---- The heads of constructs ----

// Patches a scalar that controls a construct or a jump. Code that has to follow its evaluation
// cannot wait for the end of the statement, so the value then goes to a variable first. Returns the
// lines that open a block and set that variable, or NULL.
static const char *evaluate_apart(Patcher *patcher, Expr *expr, bool is_condition)
{
    Frame frame;
    frame_begin(patcher, &frame, patcher->frame->stmt);
    patch_read_syntax(patcher, expr);
    const Value *value = expr ? expr->info : NULL;
    patcher->frame = frame.outer;
    if (!value || frame.layers.count == 0)
        return NULL;
    const char *name = fresh_name(patcher, "value");
    const char *lines =
        within_layers(&frame, text_format("%s = %s", name, edited_expr(patcher->edits, expr)));
    edit_expr(patcher->edits, expr, name);
    return text_format("block\n%s\n%s",
                       is_condition                 ? text_format("logical :: %s", name)
                       : type_is_known(value->type) ? declare_allocatable_like(patcher, value, name)
                                                    : text_format("integer(8) :: %s", name),
                       lines);
}

static void patch_head(Expr *expr, void *context)
{
    Patcher *patcher = context;
    const char *lines = evaluate_apart(patcher, expr, patcher->frame->stmt->kind == STMT_IF);
    if (lines)
        add_layer(patcher, lines, "end block");
}

// It may become an if construct within an else, whose branches cannot have the construct's name.
static void patch_else(Patcher *patcher, const Stmt *branch)
{
    const char *lines = evaluate_apart(patcher, branch->condition, true);
    const Stmt *construct = branch->parent;
    const char *head =
        branch->condition
            ? text_format("if (%s) then", edited_expr(patcher->edits, branch->condition))
            : "";
    if (lines) {
        edit_replace_first(patcher->edits, branch, text_format("else\n%s\n%s", lines, head));
        edit_lead(patcher->edits, construct->end, "end if\nend block");
    } else if (construct->construct_name && edit_of(patcher->edits, construct->end)) {
        edit_replace_first(patcher->edits, branch, text_format("else %s", head));
    }
}

static void patch_do(Patcher *patcher, const Stmt *stmt)
{
    VEC_EACH (control, stmt->loop->controls) {
        patch_head(control->first, patcher);
        patch_head(control->last, patcher);
        patch_head(control->step, patcher);
    }
    Expr *condition = stmt->loop->condition;
    if (stmt->kind == STMT_CONCURRENT) {
        patcher->frame->in_implied_do = true;
        patch_read_syntax(patcher, condition);
        return;
    }
    const char *lines = evaluate_apart(patcher, condition, true);
    if (!lines)
        return;
    edit_lead(patcher->edits, stmt->body.count > 0 ? stmt->body.items[0] : stmt->end,
              text_format("%s\nif (.not. %s) exit\nend block", lines,
                          edited_expr(patcher->edits, condition)));
    edit_expr(patcher->edits, condition, ".true.");
}

// ---- Statements ----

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

// Where and forall take no other statements, so one frame holds the whole construct.
static void patch_masked(Stmt *stmt, void *context)
{
    Patcher *patcher = context;
    patcher->frame->stages_everything = true;
    patcher->frame->in_implied_do |= stmt->kind == STMT_FORALL;
    patcher->frame->stmt = stmt;
    if (stmt->kind == STMT_ASSIGNMENT)
        patch_assignment(patcher, stmt);
    else if (stmt->kind == STMT_POINTER_ASSIGNMENT)
        patch_pointer_assignment(patcher, stmt);
    else
        stmt_each_expr(stmt, read_part, patcher);
    if (stmt == patcher->frame->anchor && stmt->kind == STMT_FORALL)
        spell_loop(patcher, stmt);
}

// Patches the statement's own text, and returns whether its body and branches remain to be done.
static bool patch_own_text(Patcher *patcher, Stmt *stmt)
{
    patch_statement_data(patcher, stmt);
    switch (stmt->kind) {
    case STMT_ATTRIBUTE:
    case STMT_DECLARATION:
    case STMT_PARAMETER:
    case STMT_ENUMERATOR:
        patch_declaration(patcher, stmt);
        break;
    case STMT_INTERFACE:
        VEC_EACH (body, stmt->interface.bodies)
            if ((*body)->info->is_redundant)
                edit_remove_unit(patcher->edits, *body);
            else
                patch_unit(patcher, *body);
        patch_interface_block(patcher, stmt);
        return false;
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
        patch_call_statement(patcher, stmt);
        divert_jumps(patcher, stmt);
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
        divert_jumps(patcher, stmt);
        break;
    case STMT_IF:
    case STMT_SELECT_CASE:
    case STMT_GOTO:
    case STMT_ARITHMETIC_IF:
        stmt_each_expr(stmt, patch_head, patcher);
        break;
    case STMT_ELSE:
        patch_else(patcher, stmt);
        break;
    case STMT_DO:
    case STMT_CONCURRENT:
        patch_do(patcher, stmt);
        spell_loop(patcher, stmt);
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
    case STMT_ACC:
        if (!patcher->options->openacc)
            break;
        patch_acc(patcher, stmt);
        return false;
    case STMT_CASE:
        if (drop_impossible_guard(patcher, stmt))
            return false;
        stmt_each_expr(stmt, read_part, patcher);
        break;
    case STMT_STOP:
    case STMT_RETURN:
    case STMT_OTHER:
        stmt_each_expr(stmt, read_part, patcher);
        break;
    default:
        break;
    }
    return true;
}

// gfortran finds c_ptr ambiguous if a module that merely mentions it is read before iso_c_binding,
// and one that exports it afterwards. It reads a module at its first use statement.
static bool reads_c_binding_late(StmtList body, bool follows_another)
{
    VEC_EACH (stmt, body) {
        if ((*stmt)->kind != STMT_USE)
            continue;
        if (text_equal((*stmt)->use.module.name, "iso_c_binding"))
            return follows_another;
        follows_another = true;
    }
    return false;
}

static void patch_statement(Patcher *patcher, Stmt *stmt)
{
    Frame frame;
    frame_begin(patcher, &frame, stmt);
    const bool moves_elements = patch_element_loop(patcher, stmt);
    bool has_more = !patch_offloaded_statement(patcher, stmt) && !patch_region(patcher, stmt) &&
                    patch_own_text(patcher, stmt);
    if (frame.layers.count && stmt->info && stmt->info->is_host_atomic)
        error_at(stmt_location(stmt), "an atomic statement on host data cannot assign device data "
                                      "or prepare it for a call; use a host variable for that");
    frame_end(patcher);
    if (!has_more)
        return;
    patcher->is_in_element_loop |= moves_elements;
    patch_statements(patcher, stmt->body);
    patcher->is_in_element_loop &= !moves_elements;
    patch_statements(patcher, stmt->branches);
    if (stmt->kind == STMT_BLOCK && patcher->uses_cuda && reads_c_binding_late(stmt->body, false))
        edit_lead(patcher->edits, stmt->body.items[0], "use iso_c_binding, only:");
    if (stmt->kind == STMT_BLOCK)
        patch_entry(patcher, stmt->info->inner, stmt->body, stmt->end);
}

void patch_statements(Patcher *patcher, StmtList statements)
{
    VEC_EACH (stmt, statements) {
        patch_statement(patcher, *stmt);
        patch_stretch(patcher, *stmt);
    }
}

static void patch_host_unit(Patcher *patcher, Unit *unit)
{
    Scope *scope = unit->info->scope;
    if (unit->first)
        patch_heading(patcher, unit);
    if (scope->needs_dim3)
        add_use(patcher, "cufc_types, only: dim3");
    patch_statements(patcher, unit->body);
    patch_openmp(patcher, scope);
    VEC_EACH (symbol, scope->symbols)
        if (unit->interface && (*symbol)->is_dummy && takes_bare_address(*symbol, scope->procedure))
            redeclare_shape(patcher, *symbol, sequence_shape((*symbol)->rank, "*"));
    patch_entry(patcher, scope, unit->body, unit->contains ? unit->contains : unit->end);
    VEC_EACH (inner, unit->contained)
        patch_unit(patcher, *inner);
    // gfortran takes a function that has only a type for a variable, if a generated block calls it
    // first.
    VEC_EACH (symbol, scope->symbols)
        if ((patcher->uses_cuda || patcher->file->has_layers) && implied_attribute(*symbol))
            add_declaration(patcher,
                            text_format("%s :: %s", implied_attribute(*symbol), (*symbol)->name));
    int first = unit->info->scope->first_executable;
    const Stmt *next = first < unit->body.count ? unit->body.items[first]
                       : unit->contains         ? unit->contains
                                                : unit->end;
    VEC_EACH (statement, patcher->declarations)
        edit_lead(patcher->edits, next, *statement);
    if (unit->kind == UNIT_MODULE || unit->kind == UNIT_SUBMODULE)
        complete_module(patcher, unit);
}

void patch_unit(Patcher *patcher, Unit *unit)
{
    const Symbol *procedure = unit->info->symbol;
    ExecutionSpace runs = procedure ? procedure->runs : RUNS_ON_HOST;
    Patcher outer = *patcher;
    patcher->uses = patcher->declarations = (StringList){0};
    patcher->is_dual = unit->info->scope->is_device_code;
    patcher->is_pure = procedure && symbol_is_pure(procedure);
    apply_fixes(patcher, unit);
    if (runs == RUNS_AS_KERNEL || runs == RUNS_ON_DEVICE)
        write_stub(patcher, unit);
    else
        patch_host_unit(patcher, unit);
    StringList uses = patcher->uses;
    bool meets_runtime = patcher->uses_cuda || uses.count > 0;
    const char *lines = meets_runtime && reads_c_binding_late(unit->body, uses.count > 0)
                            ? "use iso_c_binding, only:"
                            : NULL;
    VEC_EACH (clause, uses)
        lines = join_lines(lines, text_format("use %s", *clause));
    if (lines && unit->first)
        edit_enclose(patcher->edits, unit->first, NULL, lines);
    else if (lines)
        edit_lead(patcher->edits, unit->body.items[0], lines);
    note_external_unit(patcher, unit);
    *patcher = outer;
}
