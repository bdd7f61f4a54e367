// Writes the calls that open a directive's region and apply its clauses.
#include "codegen/host_fortran/regions/calls.h"

#include "codegen/host_fortran/statements/statements.h"

static const char DEFAULT_QUEUE[] = "-1";

void append_lines(GString *lines, const char *more)
{
    if (more && *more)
        g_string_append(lines->len ? g_string_append_c(lines, '\n') : lines, more);
}

const char *actions_text(unsigned actions)
{
    static const struct {
        DataAction action;
        const char *name;
    } NAMES[] = {
        {DATA_IN, "in"},
        {DATA_OUT, "out"},
        {DATA_PRESENT, "present"},
        {DATA_OPTIONAL, "optional"},
        {DATA_FINALIZE, "finalize"},
        {DATA_DEEP, "deep"},
        {DATA_ZERO, "zero"},
    };
    if (!actions)
        return "cufc_acc_none";
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (actions & NAMES[i].action)
            g_string_append_printf(text, "%scufc_acc_%s", text->len ? " + " : "", NAMES[i].name);
    return text_finish(text);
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

// Other variables of `!$acc declare` are mapped while their procedure runs.
static bool is_declared_for_life(const Symbol *variable)
{
    return variable->acc_declared && !variable->is_dummy &&
           (symbol_is_saved(variable) || symbol_has(variable, ATTR_ALLOCATABLE));
}

const char *declared_call(Patcher *patcher, const Value *variable)
{
    variable = whole_variable(variable);
    if (variable->kind != VALUE_SYMBOL || !is_declared_for_life(variable->symbol) ||
        variable->symbol->space > SPACE_PINNED || !variable->syntax)
        return NULL;
    return text_format("call cufc_acc_declare(%s, %s)", quoted_name(variable),
                       object_operand(variable->type, text_of(patcher, variable)));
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
        return NULL;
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
    const char *waiter = async ? text_format(", async=%s", async) : "";
    const char *lines = NULL;
    VEC_EACH (queue, queues)
        lines = join_lines(lines, text_format("call cufc_acc_wait(%s, %s%s)", site(patcher),
                                              scalar_text(patcher, queue->value), waiter));
    return lines ? lines : text_format("call cufc_acc_wait(%s%s)", site(patcher), waiter);
}

static const char *data_call(Patcher *patcher, const Stmt *directive, unsigned actions,
                             Value *variable)
{
    const unsigned roles = acc_roles(directive);
    const char *procedure = roles & ACC_ENTER    ? "enter"
                            : roles & ACC_EXIT   ? "exit"
                            : roles & ACC_UPDATE ? "update"
                                                 : "map";
    if (roles & ACC_EXIT)
        actions |= DATA_OPTIONAL | (find_clause(directive, CLAUSE_FINALIZE) ? DATA_FINALIZE : 0);
    if (roles & ACC_UPDATE)
        actions |= find_clause(directive, CLAUSE_IF_PRESENT) ? DATA_OPTIONAL : DATA_PRESENT;
    const Value *whole = variable->kind == VALUE_ELEMENT ? variable->base : NULL;
    bool has_assumed_size =
        whole && whole->kind == VALUE_SYMBOL && whole->symbol->shape == SHAPE_ASSUMED_SIZE;
    const char *operand = patch_operand(patcher, variable);
    return if_present(variable, text_format("call cufc_acc_%s(%s, %s, %s%s%s)", procedure,
                                            quoted_name(variable), operand, actions_text(actions),
                                            has_assumed_size ? ", " : "",
                                            has_assumed_size ? text_of(patcher, whole) : ""));
}

static const char *data_calls(Patcher *patcher, const Stmt *directive, const Clause *clause)
{
    const bool is_use = clause->kind == CLAUSE_USE_DEVICE;
    const char *lines = NULL;
    VEC_EACH (argument, clause->arguments) {
        Value *variable = argument->value->info;
        if (!variable || (!is_use && clause->kind != CLAUSE_DATA))
            continue;
        const char *declared = declared_call(patcher, variable);
        lines = join_lines(lines, declared);
        if (is_use || !needs_device_copy(variable) || clause->actions & DATA_ATTACH ||
            (declared && acc_roles(directive) & ACC_DECLARE))
            continue;
        lines = join_lines(lines, data_call(patcher, directive, clause->actions, variable));
    }
    return lines;
}

static const char *attach_calls(const Patcher *patcher, const Clause *clause, const char *verb)
{
    const char *lines = NULL;
    VEC_EACH (argument, clause->arguments) {
        const Value *part = clause->kind == CLAUSE_DATA ? argument->value->info : NULL;
        part = part && part->kind == VALUE_ELEMENT ? part->base : part;
        if (!part || !is_indirect_component(part) || !needs_device_copy(part) || !part->syntax)
            continue;
        const Value *object = part->base;
        while (!object->syntax) // a parent component that the user did not write
            object = object->base;
        lines = join_lines(
            lines,
            if_present(part, text_format("call cufc_acc_%s(%s, %s)", verb,
                                         object_operand(object->type, text_of(patcher, object)),
                                         object_operand(part->type, text_of(patcher, part)))));
    }
    return lines;
}

const char *open_directive(Patcher *patcher, const Stmt *directive)
{
    const ClauseList clauses = clauses_of(directive);
    const char *async = async_text(patcher, directive);
    const char *condition = clause_text(patcher, directive, CLAUSE_IF);
    const char *lines =
        text_format("call cufc_acc_begin(%s%s%s%s)", site(patcher),
                    is_region(directive) ? ", compute=.true._4" : "",
                    async ? text_format(", async=%s", async) : "",
                    condition ? text_format(", condition=cufc_logical(%s, 4)", condition) : "");
    add_use(patcher, "cufc_acc");
    VEC_EACH (clause, clauses)
        if (clause->kind == CLAUSE_WAIT)
            lines = join_lines(lines, wait_calls(patcher, clause->arguments, async));
    const char *data = NULL;
    VEC_EACH (clause, clauses)
        data = join_lines(data, data_calls(patcher, directive, clause));
    VEC_EACH (clause, clauses)
        if (acc_roles(directive) & ACC_EXIT && clause->actions & DATA_ATTACH)
            data = join_lines(attach_calls(patcher, clause, "detach"), data);
        else if (!(acc_roles(directive) & (ACC_EXIT | ACC_UPDATE)))
            data = join_lines(data, attach_calls(patcher, clause, "attach"));
    if (condition && data) // the variables need not exist otherwise
        data = text_format("if (cufc_acc_offloads()) then\n%s\nend if", data);
    return join_lines(lines, data);
}
