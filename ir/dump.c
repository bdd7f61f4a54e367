// Prints the IR for people, with what the passes have found so far after a `!`. A variable whose
// name is already taken in its function gets `#2`, `#3`...
#include "ir/facts.h"

#include "ir/build.h"

#include "base/text.h"
#include "ir/mapping.h"

#include <inttypes.h>

// Each lists an enumeration of ir.h or facts.h, in its order.
static const char *const TYPES[] = {"void", "bool", "int", "unsigned", "index", "real", "complex"};
static const char *const STORAGES[] = {"local",        "parameter",      "input", "shared",
                                       "shared-sized", "shared-assumed", "table"};
static const char *const PLACEMENTS[] = {"auto", "fixed", "shared", "pool"};
static const char *const PARTS[] = {"value", "address", "lower", "extent", "stride", "bound"};
static const char *const OPERATORS[] = {
    "",  "-", "!", "~",  "",   "+", "-",  "*", "/",  "%",  "min", "max", "<<",   ">>",
    "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "&&", "||",  "eqv", "neqv", ","};
static const char *const STATEMENTS[] = {"block",    "",       "",     "if",    "do",       "while",
                                         "do-while", "switch", "case", "break", "continue", "label",
                                         "goto",     "return", "stop", "launch"};
static const char *const FUNCTIONS[] = {"kernel",  "loop",   "procedure", "external",
                                        "foreign", "region", "host"};
static const char *const ORDERS[] = {"", " independent", " elementwise", " seq"};
static const char *const MARKS[] = {"written", "adjacent",     "passed-on",
                                    "escapes", "to-recursion", "addressed"};
static const char *const EFFECTS[] = {"barrier",     "warp",    "fence",    "atomic",    "lock",
                                      "grid",        "cluster", "volatile", "recursion", "external",
                                      "wide-actual", "heap",    "output"};

typedef struct {
    GString *out;
    GHashTable *names, *uses; // of the function in hand: by variable, and counts by name
} Dump;

#define PUT(...) g_string_append_printf(dump->out, __VA_ARGS__)
#define PUT_IF(condition, ...) ((condition) ? PUT(__VA_ARGS__) : (void)0)

static const char *type_name(const IrType *type)
{
    const char *qualifier = type->is_volatile ? " volatile" : "";
    if (type->kind == IR_POINTER)
        return text_format("%s%s*", type_name(type->element), qualifier);
    if (type->element)
        return text_format(type->kind == IR_DESCRIPTOR ? "descriptor<%s, %" PRId64 ">"
                                                       : "%s[%" PRId64 "]",
                           type_name(type->element), type->count);
    if (type->kind > IR_COMPLEX)
        return type->name ? type->name : "struct";
    bool has_size = type->kind > IR_BOOL && type->kind != IR_INDEX;
    return has_size ? text_format("%s%" PRId64, TYPES[type->kind], type->bytes) : TYPES[type->kind];
}

static const char *name_of(Dump *dump, const IrVariable *variable)
{
    const char *name = dump->names ? g_hash_table_lookup(dump->names, variable) : variable->name;
    if (name)
        return name;
    name = intern(variable->name);
    int uses = GPOINTER_TO_INT(g_hash_table_lookup(dump->uses, name)) + 1;
    g_hash_table_insert(dump->uses, (void *)name, GINT_TO_POINTER(uses));
    name = uses > 1 ? text_format("%s#%d", name, uses) : name;
    g_hash_table_insert(dump->names, (void *)variable, (void *)name);
    return name;
}

static const char *expression(Dump *dump, const IrExpr *expr);

static const char *listed(Dump *dump, IrExprList list, int first)
{
    GString *text = g_string_new(NULL);
    for (int k = first; k < list.count; k++)
        g_string_append_printf(text, k > first ? ", %s" : "%s", expression(dump, list.items[k]));
    return text_finish(text);
}

static const char *operand(Dump *dump, const IrExpr *expr, int position)
{
    const IrExpr *part = ir_operand(expr, position);
    bool is_infix = part->kind >= IR_BINARY && part->kind <= IR_CONDITIONAL;
    return text_format(is_infix ? "(%s)" : "%s", expression(dump, part));
}

static const char *expression(Dump *dump, const IrExpr *expr)
{
    static const char *const CALLED[] = {
        [IR_BASE] = "base",           [IR_LOWER] = "lower",       [IR_EXTENT] = "extent",
        [IR_STRIDE] = "stride",       [IR_ADDRESS] = "&",         [IR_DEREFERENCE] = "*",
        [IR_THREAD_INDEX] = "thread", [IR_BLOCK_INDEX] = "block", [IR_BLOCK_SIZE] = "threads",
        [IR_GRID_SIZE] = "blocks"};
    if (!expr)
        return "";
    const IrVariable *view =
        ir_plain_variable(expr->kind == IR_ELEMENT ? ir_operand(expr, 0) : expr);
    if (!dump->names && view && view->c_name) { // a message
        const char *text = view->c_name;
        for (int k = expr->operands.count - 1; k > 0; k--)
            text = text_format("%s[%s]", text, expression(dump, ir_operand(expr, k)));
        return text;
    }
    const char *first = expr->operands.count && expr->kind < IR_AGGREGATE && expr->kind != IR_CAST
                            ? operand(dump, expr, 0)
                            : NULL;
    switch (expr->kind) {
    case IR_INTEGER_LITERAL:
        return text_format("%" PRId64, expr->integer);
    case IR_REAL_LITERAL:
        return text_format(expr->type->bytes == 4 ? "%.9gf" : "%.17gd", expr->real);
    case IR_STRING_LITERAL:
        return text_format(
            "\"%s\"", (char *)arena_adopt(
                          g_strescape(text_copy(expr->text, (size_t)expr->integer), NULL), g_free));
    case IR_VARIABLE:
        return name_of(dump, expr->variable);
    case IR_ELEMENT:
    case IR_SUBSCRIPT:
        return text_format(expr->kind == IR_ELEMENT ? "%s(%s)" : "%s[%s]", first,
                           listed(dump, expr->operands, 1));
    case IR_BASE:
        return text_format("base(%s)", first);
    case IR_LOWER:
    case IR_EXTENT:
    case IR_STRIDE:
        return text_format("%s(%s, %" PRId64 ")", CALLED[expr->kind], first, expr->integer + 1);
    case IR_MEMBER:
        return text_format("%s.%s", first, expr->text);
    case IR_ADDRESS:
    case IR_DEREFERENCE:
        return text_format("%s%s", CALLED[expr->kind], first);
    case IR_UNARY:
        return text_format("%s%s", OPERATORS[expr->op], first);
    case IR_BINARY:
        return text_format("%s %s %s", first, OPERATORS[expr->op], operand(dump, expr, 1));
    case IR_ASSIGN:
    case IR_POST_ASSIGN:
        return text_format("%s %s= %s", first,
                           expr->kind == IR_ASSIGN ? OPERATORS[expr->op] : "post+",
                           listed(dump, expr->operands, 1));
    case IR_CONDITIONAL: {
        const char *if_true = operand(dump, expr, 1);
        return text_format("%s ? %s : %s", first, if_true, operand(dump, expr, 2));
    }
    case IR_CAST:
    case IR_AGGREGATE:
        return text_format(expr->kind == IR_CAST ? "%s(%s)" : "%s{%s}", type_name(expr->type),
                           listed(dump, expr->operands, 0));
    case IR_CALL:
    case IR_LIBRARY_CALL:
        return text_format("%s(%s)", expr->kind == IR_CALL ? expr->function->name : expr->text,
                           listed(dump, expr->operands, 0));
    default:
        return text_format("%s.%c", CALLED[expr->kind], "xyz"[expr->integer]);
    }
}

const char *ir_expression_text(const IrExpr *expr)
{
    return expression(&(Dump){0}, expr);
}

// Ends a line, and drops its `!` if nothing has been found.
static void end_line(Dump *dump)
{
    if (g_str_has_suffix(dump->out->str + MAX(dump->out->len, 3) - 3, "  !"))
        g_string_truncate(dump->out, dump->out->len - 3);
    PUT("\n");
}

static void put_variable_facts(Dump *dump, const IrVariableFacts *facts)
{
    for (size_t bit = 0; bit < G_N_ELEMENTS(MARKS); bit++) {
        PUT_IF(facts->marks.own >> bit & 1, " %s", MARKS[bit]);
        PUT_IF(facts->marks.target >> bit & 1, " target-%s", MARKS[bit]);
    }
    const IrScratch *scratch = facts->scratch;
    if (scratch) {
        PUT(" scratch=%d,%s", scratch->number, PLACEMENTS[scratch->placement]);
        VEC_EACH (outer, scratch->enclosing)
            PUT(" inside=%d", (*outer)->number);
        PUT_IF(scratch->is_recursive, " stacked");
        PUT_IF(scratch->is_unconditional, " unconditional");
        PUT_IF(scratch->is_unrollable, " unrollable");
        PUT_IF(scratch->is_busy, " busy");
        PUT_IF(scratch->is_unforeseen, " unforeseen");
    }
    PUT_IF(facts->is_lent, " lent");
    PUT_IF(facts->sizes_scratch, " sizes-scratch");
    PUT_IF(facts->key >= 0, " key=%d", facts->key);
    PUT_IF(facts->surveyed, " surveyed");
}

static void put_variable(Dump *dump, const IrVariable *variable)
{
    PUT("%s %s%s %s", STORAGES[variable->storage], type_name(variable->type),
        variable->by_reference ? "&" : "", name_of(dump, variable));
    for (int k = 0; k < variable->rank; k++) {
        const IrDimension *dimension = &variable->dimensions[k];
        PUT("[%s", dimension->extent ? expression(dump, dimension->extent) : "*");
        PUT(" from %s", expression(dump, dimension->lower));
        PUT_IF(dimension->stride, " by %s", expression(dump, dimension->stride));
        PUT("]");
    }
    PUT_IF(variable->base, " at %s", expression(dump, variable->base));
    PUT_IF(variable->initial, " = %s", expression(dump, variable->initial));
    const IrSource *source = &variable->source;
    if (variable->storage == IR_INPUT) {
        PUT(" = %s of %s", PARTS[source->part],
            source->exporter ? source->exporter : text_format("argument %d", source->argument));
        PUT_IF(source->part >= IR_PART_LOWER, ", %d", source->dimension + 1);
    }
    PUT_IF(variable->is_volatile, " volatile");
    PUT_IF(variable->may_alias, " may-alias");
    PUT_IF(variable->wide_index, " wide");
    PUT_IF(variable->is_private, " private");
    PUT_IF(variable->reduction, " reduce=%s", ir_reduction_name(variable->reduction));
    PUT("  !");
    if (variable->facts)
        put_variable_facts(dump, variable->facts);
}

static void put_reductions(Dump *dump, IrReductionList reductions)
{
    VEC_EACH (use, reductions)
        PUT(" %s(%s)", ir_reduction_name(use->operation), name_of(dump, use->variable));
}

static void put_statements(Dump *dump, IrStmtList list, int depth)
{
    VEC_EACH (each, list) {
        const IrStmt *statement = *each;
        const char *word = STATEMENTS[statement->kind];
        PUT("%*s%s", 2 * depth, "", word);
        if (statement->kind == IR_DECLARE) {
            put_variable(dump, statement->variable);
        } else {
            PUT_IF(statement->text, " %s", statement->text);
            PUT_IF(statement->variable, " %s =", name_of(dump, statement->variable));
            IrExprList own = ir_own_expressions(statement);
            PUT_IF(own.count, "%s%s", *word ? " " : "", listed(dump, own, 0));
            PUT_IF(statement->unroll, " unroll=%d", statement->unroll);
            if (statement->claims) {
                PUT("%s", ORDERS[statement->claims->order]);
                put_reductions(dump, statement->claims->reductions);
            }
            PUT("  !");
        }
        for (int k = 0; statement->kind == IR_DO && k < statement->live.count; k++)
            PUT(" live(%s)", name_of(dump, statement->live.items[k]));
        PUT_IF(statement->launch, " levels=%d", statement->launch->levels.count);
        PUT_IF(statement->indexed_scratch, " unrolls-for=%#" PRIx64, statement->indexed_scratch);
        PUT_IF(statement->prefetches.count, " prefetch %s", listed(dump, statement->prefetches, 0));
        PUT_IF(statement->computes_long, " on a full card");
        PUT_IF(statement->lanes, statement->lanes == IR_DIVIDED ? " divided" : " first-lane");
        VEC_EACH (result, statement->results)
            PUT(" hands-over=%s", (*result)->name);
        for (int k = 0; statement->pipeline && k < statement->pipeline->loads.count; k++) {
            const IrEarlyLoad *load = &statement->pipeline->loads.items[k];
            PUT(" early(%s)", listed(dump, IR_LIST(load->element, load->guard), 0));
        }
        PUT_IF(statement->held_store, " strip-mined");
        PUT_IF(statement->in_lockstep, " lockstep");
        PUT_IF(statement->diverges, " diverges");
        PUT_IF(statement->iteration_diverges, " iteration-diverges");
        end_line(dump);
        put_statements(dump, statement->body, depth + 1);
        PUT_IF(statement->otherwise.count, "%*selse\n", 2 * depth, "");
        put_statements(dump, statement->otherwise, depth + 1);
    }
}

static void put_function(Dump *dump, const IrFunction *function)
{
    const IrFunctionFacts *facts = function->facts;
    PUT("%s %s", FUNCTIONS[function->kind], function->name);
    if (function->result && function->result->kind != IR_VOID)
        PUT(" -> %s", type_name(function->result));
    PUT("  !");
    if (facts) {
        for (size_t bit = 0; bit < G_N_ELEMENTS(EFFECTS); bit++)
            PUT_IF(facts->effects >> bit & 1, " %s", EFFECTS[bit]);
        PUT_IF(function->mapping && function->mapping->reads_before_storing,
               " reads-before-storing");
        PUT_IF(function->mapping, " work=%d", function->mapping->work);
        PUT_IF(function->mapping && function->mapping->across, " block=%dx%d",
               function->mapping->across, function->mapping->down);
        for (int k = 0; function->mapping && k < function->mapping->returned.count; k++)
            PUT(" returns(%s)", function->mapping->returned.items[k]->name);
    }
    end_line(dump);
    IrVariableList given = ir_given_variables(function);
    VEC_EACH (variable, given) {
        PUT("  ");
        put_variable(dump, *variable);
        end_line(dump);
    }
    put_statements(dump, function->prologue, 1);
    for (int k = function->mapped.count - 1; k >= 0; k--)
        PUT("  mapped %s%s\n", name_of(dump, function->mapped.items[k].variable),
            function->explicit_grid ? " on the user's grid" : "");
    put_statements(dump, function->body, function->mapped.count ? 2 : 1);
}

const char *ir_dump(const IrUnit *unit)
{
    GString *out = text_buffer();
    IrFunctionList functions = ir_all_functions(unit);
    VEC_EACH (function, functions)
        put_function(&(Dump){out, arena_table_passing(), arena_table_passing()}, *function);
    return out->str;
}
