// Writes the calls that open a directive's region and apply its clauses.
#include "codegen/host_fortran/regions/calls.h"

#include "codegen/actions.h"
#include "codegen/host_fortran/data/data.h"
#include "codegen/host_fortran/statements/statements.h"
#include "sema/directives/openacc.h"

static const char DEFAULT_QUEUE[] = "-1";

void append_lines(GString *lines, const char *more)
{
    if (more && *more)
        g_string_append(lines->len ? g_string_append_c(lines, '\n') : lines, more);
}

const char *actions_text(unsigned actions)
{
    return spell_actions(actions, "cufc_acc_", " + ", "cufc_acc_none");
}

const char *quoted_name(const Value *variable)
{
    g_autofree char *text = g_strdup(expr_text(variable->syntax));
    return text_format("'%s'", g_strdelimit(text, "'\\", '"'));
}

const char *if_present(const Value *variable, const char *lines)
{
    const Value *root = whole_variable(variable);
    if (root->kind != VALUE_SYMBOL || !symbol_has(root->symbol, ATTR_OPTIONAL))
        return lines;
    return text_format("if (cufc_present(%s)) then\n%s\nend if", root->symbol->name, lines);
}

// Under -gpu=managed, a dummy or a pointer may still stand for an ordinary array.
static bool is_only_presumed_managed(const Value *variable)
{
    for (const Value *part = variable; part; part = part->base)
        if (part->symbol && part->symbol->space == SPACE_MANAGED)
            return part->symbol->selector ? is_only_presumed_managed(part->symbol->selector)
                                          : part->symbol->implicitly_managed &&
                                                !symbol_has(part->symbol, ATTR_ALLOCATABLE);
    return false;
}

bool needs_device_copy(const Value *variable)
{
    if (variable->space == SPACE_MANAGED)
        return is_only_presumed_managed(variable);
    return variable->space <= SPACE_PINNED &&
           (variable->kind == VALUE_UNKNOWN || value_is_variable(variable));
}

const char *declaring_call(const Symbol *variable, const char *text)
{
    if (!variable->acc_declared || variable->acc_linked || variable->space > SPACE_PINNED ||
        variable->kind != SYMBOL_VARIABLE || variable->is_dummy ||
        !(symbol_is_saved(variable) || symbol_has(variable, ATTR_ALLOCATABLE)))
        return NULL;
    const bool has_value = variable->acc_copied_in && (variable->initial || variable->in_data);
    const char *actions = actions_text(symbol_is_indirect(variable) ? DATA_OPTIONAL
                                       : has_value                  ? DATA_IN
                                                                    : 0);
    const DirectiveArgumentList block = variable->common
                                            ? common_members(variable->scope, variable->common)
                                            : (DirectiveArgumentList){0};
    if (block.count)
        return text_format("call cufc_acc_declare('%s', %s, %s, last=%s)", variable->name,
                           block.items[0].value->name, actions, VEC_LAST(block).value->name);
    return text_format("call cufc_acc_declare('%s', %s, %s)", variable->name,
                       object_operand(variable->type, text), actions);
}

// A module's static data is declared as the program starts, and a pointer's target as it is
// allocated. Assignments and callees allocate unseen.
const char *declared_call(Patcher *patcher, const Value *variable)
{
    variable = whole_variable(variable);
    const Symbol *symbol =
        variable->kind == VALUE_SYMBOL && variable->syntax ? variable->symbol : NULL;
    if (!symbol || symbol_has(symbol, ATTR_POINTER) ||
        (symbol_is_module_entity(symbol) && !symbol_has(symbol, ATTR_ALLOCATABLE)))
        return NULL;
    return declaring_call(symbol, text_of(patcher, variable));
}

static const char *scalar_text(Patcher *patcher, Expr *expr)
{
    patch_read_syntax(patcher, expr);
    return edited_expr(patcher->edits, expr);
}

const char *async_text(Patcher *patcher, const Stmt *directive)
{
    const Clause *clause = find_clause(directive, CLAUSE_ASYNC);
    if (!clause)
        return is_openmp(directive) ? spell_task_queue(&directive->acc, "cufc_acc_") : NULL;
    return clause->arguments.count ? scalar_text(patcher, clause->arguments.items[0].value)
                                   : DEFAULT_QUEUE;
}

const char *clause_text(Patcher *patcher, const Stmt *directive, ClauseKind kind)
{
    const Clause *clause = find_clause(directive, kind);
    return clause ? scalar_text(patcher, clause->arguments.items[0].value) : NULL;
}

const char *wait_calls(Patcher *patcher, DirectiveArgumentList queues, const char *async)
{
    const char *options = async ? text_format(", async=%s", async) : "";
    const char *lines = NULL;
    VEC_EACH (queue, queues) {
        const char *text = scalar_text(patcher, queue->value);
        if (text_equal(queue->keyword, "devnum"))
            options = text_format("%s, device=%s", options, text);
        else
            lines = join_lines(
                lines, text_format("call cufc_acc_wait(%s, %s%s)", site(patcher), text, options));
    }
    return lines ? lines : text_format("call cufc_acc_wait(%s%s)", site(patcher), options);
}

static const char *verb_of(const Stmt *directive)
{
    const unsigned roles = acc_roles(directive);
    return roles & ACC_ENTER    ? "cufc_acc_enter"
           : roles & ACC_EXIT   ? "cufc_acc_exit"
           : roles & ACC_UPDATE ? "cufc_acc_update"
                                : "cufc_acc_map";
}

const char *deep_layout(const Patcher *patcher, const Stmt *directive, const Value *object)
{
    const bool with_pointers = patcher->options->deep_copy;
    if (!(with_pointers || is_openmp(directive)) ||
        !type_has(object->type,
                  HAS_ALLOCATABLE_COMPONENT | (with_pointers ? HAS_POINTER_COMPONENT : 0)))
        return "";
    const char *layout = layout_argument(object->type, with_pointers);
    if (!*layout)
        error_at(object->at,
                 "the components of %s cannot be copied, since the layout of its type is not "
                 "known; compile all of its modules with cufc",
                 quoted_name(object));
    return layout;
}

// A region takes a number by value, and puts its result in the host's variable. If nothing else
// can reach the number, and the clause brings it back, then a copy of it would only cost time.
static bool needs_no_copy(const Patcher *patcher, const Stmt *directive, const Value *variable,
                          unsigned actions)
{
    const Symbol *symbol = variable->kind == VALUE_SYMBOL ? variable->symbol : NULL;
    return is_region(directive) && patcher->lowering && symbol && counts_as_scalar(symbol) &&
           (actions & ~DATA_IN) == DATA_OUT && !symbol->acc_declared && !symbol->common &&
           !symbol_has(symbol, ATTR_TARGET) && !find_clause(directive, CLAUSE_ASYNC);
}

static bool is_mapped_round(const Stmt *directive, const Symbol *variable)
{
    while (directive && !(acc_roles(directive) & ACC_DATA && !is_openmp(directive) &&
                          data_clause_for(directive, variable)))
        directive = directive->parent;
    return directive;
}

// `last` ends the common block that starts with the variable, or is NULL.
static const char *data_call(Patcher *patcher, const Stmt *directive, unsigned actions,
                             Value *variable, const DirectiveArgument *last)
{
    const unsigned roles = acc_roles(directive);
    if (roles & ACC_EXIT)
        actions |= DATA_OPTIONAL | (find_clause(directive, CLAUSE_FINALIZE) ? DATA_FINALIZE : 0) |
                   (is_mapped_round(directive, value_root(variable)) ? DATA_ENCLOSED : 0);
    if (roles & ACC_UPDATE)
        actions |= find_clause(directive, CLAUSE_IF_PRESENT) ? DATA_OPTIONAL : DATA_PRESENT;
    if (!last && needs_no_copy(patcher, directive, variable, actions))
        actions |= DATA_OPTIONAL;
    if (last)
        return text_format("call cufc_acc_data(%s, '/%s/', %s, %s, last=%s)", verb_of(directive),
                           last->keyword, text_of(patcher, variable), actions_text(actions),
                           last->value->name);
    const Value *whole = variable->kind == VALUE_ELEMENT ? variable->base : variable;
    const bool has_assumed_size =
        whole->kind == VALUE_SYMBOL && whole->symbol->shape == SHAPE_ASSUMED_SIZE;
    const bool names_array =
        has_assumed_size || (whole != variable && whole->syntax &&
                             !(roles & (ACC_EXIT | ACC_UPDATE)) && !needs_view((Value *)whole));
    const char *data = has_assumed_size && whole == variable
                           ? "actions="
                           : text_format("%s, ", patch_operand(patcher, variable));
    const char *call =
        text_format("call cufc_acc_data(%s, %s, %s%s%s%s)", verb_of(directive),
                    quoted_name(variable), data, actions_text(actions),
                    names_array ? text_format(", array=%s", text_of(patcher, whole)) : "",
                    actions == DATA_PRESENT ? "" : deep_layout(patcher, directive, variable));
    // Bounds would give a section of nothing an address.
    if (whole != variable && whole->syntax && whole->symbol && symbol_is_indirect(whole->symbol))
        call = text_format("if (cufc_%s(%s)) %s",
                           value_has(whole, ATTR_POINTER) ? "associated" : "allocated",
                           text_of(patcher, whole), call);
    return if_present(variable, call);
}

// A common block is one piece of data, since other procedures may divide it differently.
static const char *data_calls(Patcher *patcher, const Stmt *directive, const Clause *clause)
{
    const bool is_use = clause->kind == CLAUSE_USE_DEVICE;
    const char *lines = NULL;
    VEC_EACH (argument, clause->arguments) {
        Value *variable = argument->value->info;
        if (!variable || (!is_use && clause->kind != CLAUSE_DATA))
            continue;
        const char *block = argument->keyword;
        while (block && argument < &VEC_LAST(clause->arguments) && argument[1].keyword == block)
            argument++;
        const char *declared = declared_call(patcher, variable);
        lines = join_lines(lines, declared);
        if (is_use || !needs_device_copy(variable) || clause->actions & (DATA_ATTACH | DATA_LINK) ||
            holds_device_address(clause, variable) ||
            (declared && acc_roles(directive) & ACC_DECLARE))
            continue;
        lines = join_lines(lines, data_call(patcher, directive,
                                            clause->actions & ~(DATA_DEVICE | DATA_RESIDENT),
                                            variable, block ? argument : NULL));
    }
    return lines;
}

const char *owner_text(const Patcher *patcher, const Value *part)
{
    if (!is_indirect_component(part) || !needs_device_copy(part) || !part->syntax)
        return NULL;
    const Value *object = part->base;
    while (!object->syntax) // a parent component that the user did not write
        object = object->base;
    return object_operand(object->type, text_of(patcher, object));
}

static const char *attach_calls(const Patcher *patcher, const Stmt *directive, const Clause *clause)
{
    const bool finalizes =
        find_clause(directive, CLAUSE_FINALIZE) || clause->actions & DATA_FINALIZE;
    const char *lines = NULL;
    VEC_EACH (argument, clause->arguments) {
        const Value *part = clause->kind == CLAUSE_DATA ? argument->value->info : NULL;
        part = part && part->kind == VALUE_ELEMENT ? part->base : part;
        const char *owner = part ? owner_text(patcher, part) : NULL;
        if (owner)
            lines = join_lines(
                lines,
                if_present(part, text_format("call cufc_acc_attach(%s, %s, %s, %s)", owner,
                                             object_operand(part->type, text_of(patcher, part)),
                                             verb_of(directive),
                                             actions_text(finalizes ? DATA_FINALIZE : 0))));
    }
    return lines;
}

const char *condition_text(Patcher *patcher, const Stmt *directive)
{
    const char *wanted = clause_text(patcher, directive, CLAUSE_IF);
    const Clause *self = find_clause(directive, CLAUSE_SELF);
    wanted = wanted ? text_format("cufc_acc_holds(%s)", wanted) : NULL;
    if (!self)
        return wanted;
    if (!self->arguments.count)
        return ".false._4";
    return text_format("%s%s.not. cufc_acc_holds(%s)", wanted ? wanted : "",
                       wanted ? " .and. " : "", clause_text(patcher, directive, CLAUSE_SELF));
}

// An empty task waits for the host's tasks, and tells the runtime of the dependence.
static const char *await_dependences(const Clause *clause)
{
    const char *lines = NULL;
    VEC_EACH (argument, clause->arguments)
        lines =
            join_lines(lines, text_format("!$omp task if(.false.) priority(cufc_acc_task_priority) "
                                          "depend(%s:%s)\n!$omp end task",
                                          VEC_LAST(clause->modifiers), expr_text(argument->value)));
    return lines;
}

const char *open_directive(Patcher *patcher, const Stmt *directive)
{
    const ClauseList clauses = clauses_of(directive);
    const char *async = async_text(patcher, directive);
    const char *condition = condition_text(patcher, directive);
    const char *device = clause_text(patcher, directive, CLAUSE_DEVICE_NUM);
    const char *kind = is_openmp(directive) ? "cufc_acc_openmp" : NULL;
    if (is_region(directive))
        kind = text_format("cufc_acc_compute%s%s", kind ? " + cufc_acc_openmp" : "",
                           has_host_version(patcher, directive) ? " + cufc_acc_host_version" : "");
    const char *lines = NULL;
    VEC_EACH (clause, clauses)
        if (clause->kind == CLAUSE_DEPEND && clause->modifiers.count)
            lines = join_lines(lines, await_dependences(clause));
    lines = join_lines(lines, text_format("call cufc_acc_begin(%s%s%s%s%s)", site(patcher),
                                          kind ? text_format(", %s", kind) : "",
                                          async ? text_format(", async=%s", async) : "",
                                          condition ? text_format(", condition=%s", condition) : "",
                                          device ? text_format(", device=%s", device) : ""));
    add_use(patcher, "cufc_acc");
    VEC_EACH (clause, clauses)
        if (clause->kind == CLAUSE_WAIT)
            lines = join_lines(lines, wait_calls(patcher, clause->arguments, async));
    const char *data = NULL;
    VEC_EACH (clause, clauses)
        data = join_lines(data, data_calls(patcher, directive, clause));
    VEC_EACH (clause, clauses)
        if (!(acc_roles(directive) & ACC_UPDATE))
            data = join_lines(data, attach_calls(patcher, directive, clause));
    if (condition && data) // the variables need not exist otherwise
        data = text_format("if (cufc_acc_offloads()) then\n%s\nend if", data);
    return join_lines(lines, data);
}
