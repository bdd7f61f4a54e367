// Prints statements.
#include "codegen/device/printer.h"

#include "ir/build.h"

#include <inttypes.h>

static void print_body(Printer *printer, IrStmtList body)
{
    bool is_block = body.count == 1 && body.items[0]->kind == IR_BLOCK && !body.items[0]->lanes;
    cuda_print_statements(printer, is_block ? body.items[0]->body : body);
}

// A warp's lanes leave the scope in hand together.
static void print_divergence(Printer *printer)
{
    cuda_line(printer, "[[maybe_unused]] const cufc::Divergence cufc_divergence{};");
}

static void print_loop_body(Printer *printer, const IrStmt *loop)
{
    if (loop->iteration_diverges)
        print_divergence(printer);
    print_body(printer, loop->body);
}

static void print_if(Printer *printer, const IrStmt *statement)
{
    cuda_open(printer, "if (%s) ", cuda_value(printer, statement->value));
    print_body(printer, statement->body);
    while (statement->otherwise.count == 1 && statement->otherwise.items[0]->kind == IR_IF) {
        statement = statement->otherwise.items[0];
        cuda_locate(printer, statement->at);
        printer->indent--;
        cuda_open(printer, "} else if (%s) ", cuda_value(printer, statement->value));
        print_body(printer, statement->body);
    }
    if (statement->otherwise.count) {
        printer->indent--;
        cuda_open(printer, "} else ");
        print_body(printer, statement->otherwise);
    }
    cuda_close(printer, "");
}

// The arrays for whose sake the loop may be unrolled. The top bit stands for lanes.
static uint64_t unrolled_for(const IrStmt *loop)
{
    return loop->indexed_scratch | (uint64_t)loop->unrolls_in_lanes << 63;
}

static void print_unroll_request(Printer *printer, const IrStmt *loop)
{
    if (loop->is_simd) {
        cuda_directive(printer, "#pragma GCC ivdep");
    } else if (loop->unroll < 0) {
        cuda_directive(printer, "#pragma unroll");
    } else if (loop->unroll > 0) {
        cuda_directive(printer, "#pragma unroll %d", loop->unroll);
    } else if (loop->unrolls_up_to || unrolled_for(loop)) {
        if (loop->unrolls_up_to)
            cuda_directive(printer, "#if CUFC_HAS_BOUNDS_UP_TO(%d)", loop->unrolls_up_to);
        else
            cuda_directive(printer, "#if CUFC_UNROLLS(%#" PRIx64 ")", unrolled_for(loop));
        cuda_directive(printer, "#pragma unroll");
        cuda_directive(printer, "#endif");
        printer->next_line.file = NULL;
    }
    cuda_locate(printer, loop->at);
}

// Whether evaluating `expr` on every trip is as good as evaluating it once.
static bool is_steady(const IrExpr *expr)
{
    const IrVariable *variable = ir_plain_variable(expr);
    if (variable)
        return !variable->by_reference && !variable->is_volatile &&
               variable->storage != IR_SHARED && !(variable->facts->marks.own & IR_MARK_WRITTEN);
    if (expr->kind != IR_BINARY && expr->kind != IR_CAST && expr->kind != IR_UNARY)
        return expr->kind == IR_INTEGER_LITERAL || expr->kind == IR_LOWER ||
               expr->kind == IR_EXTENT || expr->kind >= IR_THREAD_INDEX;
    VEC_EACH (operand, expr->operands)
        if (!is_steady(*operand))
            return false;
    return true;
}

static const char *evaluated_once(Printer *printer, const IrStmt *loop, const IrExpr *expr,
                                  const char *suffix)
{
    if (is_steady(expr))
        return cuda_operand(printer, expr);
    const char *name = cuda_fresh_name(printer, cuda_name(printer, loop->variable), suffix);
    cuda_line(printer, "const %s = %s;", cuda_declaration(printer, loop->variable->type, name),
              cuda_argument(printer, expr));
    return name;
}

static void print_prefetches(Printer *printer, const IrStmt *loop, const char *last, int64_t step)
{
    if (!loop->prefetches.count || !is_steady(loop->first) || printer->options->check_bounds)
        return;
    const char *name = cuda_name(printer, loop->variable);
    GString *addresses = text_buffer();
    VEC_EACH (load, loop->prefetches)
        cuda_append_item(addresses, text_format("&%s", cuda_place(printer, *load)));
    const char *always = !loop->computes_long ? ""
                         : loop->indexed_scratch
                             ? text_format("<CUFC_UNROLLS(%#" PRIx64 ")>", loop->indexed_scratch)
                             : "<true>";
    cuda_line(printer, "cufc::look_ahead%s(%s, %s, %s, %s, [&](%s) { cufc::prefetch(%s); });",
              always, name, cuda_argument(printer, loop->first), last, cuda_integer(step),
              cuda_declaration(printer, loop->variable->type, name), addresses->str);
}

// A variable that runs to the end of its type could never be seen to pass it.
static bool may_wrap(const IrStmt *loop)
{
    const IrType *type = loop->variable->type;
    int64_t last = 0, end = type->bytes == 4 ? INT32_MAX : INT64_MAX;
    return type->bytes < 4 || type->kind == IR_UNSIGNED ||
           (ir_constant(loop->last, &last) && (last >= end - 1 || last <= 1 - end));
}

// All lanes count the first one's trips, so that the count stays a constant where it was one.
static void print_divided_loop(Printer *printer, const IrStmt *loop)
{
    int64_t step = 1;
    if (loop->step)
        ir_constant(loop->step, &step);
    cuda_open(printer, "%s", "");
    const char *name = cuda_name(printer, loop->variable),
               *turn = cuda_fresh_name(printer, name, "_turn"),
               *last = evaluated_once(printer, loop, loop->last, "_last");
    print_unroll_request(printer, loop);
    cuda_open(printer, "for (%s = %s; %s %s %s; %s += %s * cufc::item::lanes) ",
              cuda_declaration(printer, loop->variable->type, turn),
              cuda_argument(printer, loop->first), turn, step > 0 ? "<=" : ">=", last, turn,
              cuda_integer(step));
    cuda_line(printer, "if (!cufc::item::takes_trip(%s, %s, %s, %s)) continue;", name, turn, last,
              cuda_integer(step));
    print_prefetches(printer, loop, last, step);
    print_loop_body(printer, loop);
    cuda_close(printer, "");
    cuda_close(printer, "");
}

static void print_first_lane(Printer *printer, const IrStmt *block)
{
    cuda_open(printer, "if (cufc::item::lane() == 0) ");
    print_body(printer, block->body);
    cuda_close(printer, "");
    GString *results = text_buffer();
    VEC_EACH (result, block->results)
        cuda_append_item(results, cuda_name(printer, *result));
    if (results->len)
        cuda_line(printer, "cufc::item::hand_over<%d>(%s);", printer->mailboxes, results->str);
    printer->mailboxes += block->results.count;
}

static void print_counted_loop(Printer *printer, const IrStmt *loop)
{
    int64_t step = 1;
    bool is_plain = (!loop->step || ir_constant(loop->step, &step)) && !may_wrap(loop);
    bool declares = !is_steady(loop->last) || (loop->step && !is_steady(loop->step));
    if (declares)
        cuda_open(printer, "%s", "");
    const char *name = cuda_name(printer, loop->variable);
    if (is_plain) {
        const char *last = evaluated_once(printer, loop, loop->last, "_last");
        const char *advance = step == 1    ? "++"
                              : step == -1 ? "--"
                                           : text_format(" += %s", cuda_integer(step));
        print_unroll_request(printer, loop);
        cuda_open(printer, "for (%s = %s; %s %s %s; %s%s) ", name,
                  cuda_argument(printer, loop->first), name, step > 0 ? "<=" : ">=", last, name,
                  advance);
        print_prefetches(printer, loop, last, step);
    } else {
        // Counts down the distance left, which needs no division and cannot overflow.
        const char *left = cuda_fresh_name(printer, name, "_left");
        const char *last = evaluated_once(printer, loop, loop->last, "_last");
        const char *stride = loop->step ? evaluated_once(printer, loop, loop->step, "_step") : "1";
        cuda_line(printer, "%s = %s;", name, cuda_argument(printer, loop->first));
        print_unroll_request(printer, loop);
        cuda_open(printer, "for (cufc::distance %s(%s, %s, %s); %s.remains(); %s.advance(%s)) ",
                  left, name, last, stride, left, left, name);
    }
    print_loop_body(printer, loop);
    cuda_close(printer, "");
    if (declares)
        cuda_close(printer, "");
}

static const char *optional_value(Printer *printer, const IrExpr *expr)
{
    return expr ? text_format(" %s", cuda_value(printer, expr)) : "";
}

static void print_open_loop(Printer *printer, const IrStmt *loop)
{
    print_unroll_request(printer, loop);
    if (loop->kind == IR_DO_WHILE)
        cuda_open(printer, "do ");
    else if (loop->value && !loop->step)
        cuda_open(printer, "while (%s) ", cuda_value(printer, loop->value));
    else
        cuda_open(printer, "for (;%s;%s) ", optional_value(printer, loop->value),
                  optional_value(printer, loop->step));
    print_loop_body(printer, loop);
    cuda_close(printer, loop->kind == IR_DO_WHILE
                            ? text_format(" while (%s);", cuda_value(printer, loop->value))
                            : "");
}

static void print_stop(Printer *printer, const IrStmt *stop)
{
    const char *site = cuda_site(stop->at), *message = cuda_string(stop->text ? stop->text : "");
    if (printer->on_host)
        cuda_line(printer, "cufc_region.stop(%s, %s%s%s);", site, message, stop->value ? ", " : "",
                  stop->value ? cuda_argument(printer, stop->value) : "");
    else if (stop->value)
        cuda_line(printer, "cufc::stop(%s, \"%%s %%lld\\n\", %s, (long long)(%s));", site, message,
                  cuda_value(printer, stop->value));
    else
        cuda_line(printer, "cufc::stop(%s, \"%%s\\n\", %s);", site, message);
}

static void print_strips(Printer *printer, const IrStmt *loop)
{
    const IrExpr *store = loop->held_store, *place = ir_operand(store, 0);
    const char *index =
        cuda_declaration(printer, loop->variable->type, cuda_name(printer, loop->variable));
    int64_t step = 1;
    if (loop->step)
        ir_constant(loop->step, &step);
    cuda_open(printer,
              "cufc::in_strips<%s, %s, cufc::trips::%s>(%s, %s, [&](%s) CUFC_IN_PLACE -> auto & { "
              "return %s; }, [&](%s, auto &cufc_held) CUFC_IN_PLACE ",
              cuda_type(printer, loop->variable->type), cuda_integer(step),
              loop->lanes             ? "divided"
              : loop->has_fixed_trips ? "fixed"
                                      : "varying",
              cuda_argument(printer, loop->first), cuda_argument(printer, loop->last), index,
              cuda_place(printer, place), index);
    if (store->op != IR_OP_NONE)
        cuda_line(printer, "cufc_held = %s;", cuda_value(printer, place));
    printer->held_store = store;
    print_body(printer, loop->body);
    printer->held_store = NULL;
    cuda_close(printer, ");");
}

// A kernel that is compiled for its launch may take another form of the loop. Those would check
// subscripts out of order, and name the wrong trip first.
static void print_do(Printer *printer, const IrStmt *loop)
{
    const bool has_forms =
        (loop->pipeline || loop->held_store) && !printer->options->check_bounds && !may_wrap(loop);
    if (has_forms && loop->pipeline) {
        cuda_directive(printer, "#if CUFC_PIPELINES(%d, %#" PRIx64 ", %d)", loop->pipeline->bytes,
                       unrolled_for(loop), loop->pipeline->is_alone);
        cuda_print_pipeline(printer, loop);
    }
    if (has_forms && loop->held_store) {
        cuda_directive(printer, "#%s CUFC_MINES_STRIPS(%#" PRIx64 ")",
                       loop->pipeline ? "elif" : "if", loop->indexed_scratch);
        printer->next_line.file = NULL;
        print_strips(printer, loop);
    }
    if (has_forms) {
        cuda_directive(printer, "#else");
        printer->next_line.file = NULL;
    }
    (loop->lanes == IR_DIVIDED ? print_divided_loop : print_counted_loop)(printer, loop);
    if (has_forms) {
        cuda_directive(printer, "#endif");
        printer->next_line.file = NULL;
    }
}

static void print_statement(Printer *printer, const IrStmt *statement)
{
    if (statement->lanes == IR_FIRST_LANE) {
        print_first_lane(printer, statement);
        return;
    }
    switch (statement->kind) {
    case IR_BLOCK:
    case IR_SWITCH:
        cuda_open(printer, "%s",
                  statement->value
                      ? text_format("switch (%s) ", cuda_value(printer, statement->value))
                      : "");
        print_body(printer, statement->body);
        cuda_close(printer, "");
        break;
    case IR_DECLARE:
        cuda_print_declaration(printer, statement->variable);
        break;
    case IR_EVALUATE:
        cuda_line(printer, "%s;", cuda_value(printer, statement->value));
        break;
    case IR_IF:
        print_if(printer, statement);
        break;
    case IR_DO:
        print_do(printer, statement);
        break;
    case IR_WHILE:
    case IR_DO_WHILE:
        print_open_loop(printer, statement);
        break;
    case IR_CASE:
        cuda_line(printer, "%s%s:;", statement->value ? "case" : "default",
                  optional_value(printer, statement->value));
        break;
    case IR_BREAK:
    case IR_CONTINUE:
        cuda_line(printer, "%s;", statement->kind == IR_BREAK ? "break" : "continue");
        break;
    case IR_LABEL:
        cuda_line(printer, "%s:;", cuda_identifier(statement->text));
        break;
    case IR_GOTO:
        cuda_line(printer, "goto %s;", cuda_identifier(statement->text));
        break;
    case IR_RETURN:
        cuda_line(printer, "return%s;", optional_value(printer, statement->value));
        break;
    case IR_STOP:
        print_stop(printer, statement);
        break;
    case IR_LAUNCH:
        cuda_print_launch(printer, statement);
        break;
    }
}

// Blocks, labels and bare declarations make no code, so they need no line of their own.
static bool makes_code(const IrStmt *statement)
{
    if (statement->kind == IR_DECLARE)
        return statement->variable->initial || statement->variable->facts->scratch;
    return statement->kind != IR_BLOCK && statement->kind != IR_LABEL &&
           statement->kind != IR_CASE && !ir_is_loop(statement);
}

void cuda_print_statements(Printer *printer, IrStmtList list)
{
    VEC_EACH (statement, list) {
        bool diverges = (*statement)->diverges;
        if (diverges) {
            cuda_open(printer, "%s", "");
            print_divergence(printer);
        }
        if (makes_code(*statement))
            cuda_locate(printer, (*statement)->at);
        if ((*statement)->in_lockstep) {
            cuda_line(printer, "cufc::yield();");
            cuda_locate(printer, (*statement)->at);
        }
        print_statement(printer, *statement);
        if ((*statement)->in_lockstep)
            cuda_line(printer, "cufc::yield();");
        if (diverges)
            cuda_close(printer, "");
    }
}
