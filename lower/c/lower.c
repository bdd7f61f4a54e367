// Lowers a file's kernels, device functions and mapped loops, and checks how they use one another.
#include "base/arena.h"
#include "base/text.h"
#include "lower/c/lowering.h"
#include "sema/c/library.h"

#include <stdarg.h>

enum { TAG_LENGTH = 10 };

void c_reject(CLowering *lowering, Location at, const char *format, ...)
{
    if (at.file == lowering->last_refusal.file && at.line == lowering->last_refusal.line)
        return;
    lowering->last_refusal = at;
    va_list arguments;
    va_start(arguments, format);
    error_at(at, "%s", (char *)arena_adopt(g_strdup_vprintf(format, arguments), g_free));
    va_end(arguments);
}

CBody *c_new_body(CLowering *lowering, IrFunctionKind kind, const char *name, Location at)
{
    IrFunction *function = NEW(IrFunction);
    *function = (IrFunction){kind, name, at, .result = ir_scalar_type(IR_VOID, 0)};
    CBody *body = NEW(CBody);
    *body = (CBody){lowering,
                    function,
                    .variables = arena_table(),
                    .extents = arena_table(),
                    .views = arena_table(),
                    .labels = arena_table(),
                    .out = &function->body,
                    .at = at};
    VEC_PUSH(lowering->bodies, body);
    if (kind == IR_KERNEL || kind == IR_REGION) {
        body->launch = NEW(CLaunch);
        VEC_PUSH(lowering->result->launches, body->launch);
        VEC_PUSH(lowering->result->unit->functions, function);
    }
    return body;
}

// ---- Functions ----

static void lower_definition(CBody *body)
{
    VEC_EACH (each, body->symbol->parameters) {
        const CSymbol *parameter = *each;
        const CType *type = parameter->type;
        c_bind_extents(body, type);
        // A matrix keeps its axes, by which the analyses tell its elements apart.
        if (type->kind == C_TYPE_POINTER && type->target->kind == C_TYPE_ARRAY &&
            parameter->references.count &&
            !c_find_change(parameter, body->symbol->definition->span))
            c_declare_pointer_view(body, g_hash_table_lookup(body->variables, parameter), type,
                                   body->out);
    }
    c_lower_items(body, body->symbol->definition->body, 0);
    ir_append_all(&body->hoisted, body->function->body);
    body->function->body = body->hoisted;
}

// A function that the host has too needs another name for its device code.
static const char *link_name(const CSymbol *function)
{
    return c_is_device_only(function) ? function->name : device_name_in_c(function->name);
}

static bool is_declared_by_cuda(const char *name)
{
    return c_find_builtin(name) ||
           g_regex_match_simple("^(r?norm([34]d)?|fdivide|cyl_bessel_i[01])f?$", name, 0, 0);
}

static CBody *procedure_body(CLowering *lowering, const CSymbol *symbol)
{
    CBody *body = g_hash_table_lookup(lowering->functions, symbol);
    if (body)
        return body;
    const CDeclaration *definition = symbol->definition;
    const CToken *name = definition ? definition->declarators.items[0]->name : symbol->token;
    body = c_new_body(lowering, IR_PROCEDURE, symbol->name, name->at);
    body->symbol = symbol;
    body->function->has_gang_loops = symbol->loops == GANG_LOOPS;
    body->function->result = c_ir_type(body, symbol->type->target);
    g_hash_table_insert(lowering->functions, (void *)symbol, body);
    if (symbol->type->is_variadic)
        c_reject(lowering, body->at, "variadic device functions are not supported");
    VEC_EACH (parameter, symbol->parameters)
        VEC_PUSH(body->function->parameters, c_new_variable(body, *parameter, IR_PARAMETER));
    if (definition) {
        lower_definition(body);
        return body;
    }
    body->function->kind = IR_EXTERNAL;
    body->function->has_vector_loops = symbol->loops != NO_LOOPS;
    body->function->symbol = link_name(symbol);
    VEC_EACH (type, symbol->type->parameters)
        VEC_PUSH(body->function->parameters,
                 ir_variable("argument", body->at, IR_PARAMETER, c_ir_type(body, *type)));
    if (symbol->flags & C_SPEC_STATIC)
        c_reject(lowering, body->at, "the static function '%s' is never defined", symbol->name);
    return body;
}

IrFunction *c_device_function(CBody *caller, const CSymbol *function, const CToken *at)
{
    VEC_EACH (other, caller->lowering->result->program->globals)
        if (!function->bound_name)
            break;
        else if ((*other)->name == function->bound_name)
            return c_device_function(caller, *other, at);
    if (!(function->flags & C_SPEC_DEVICE) ||
        (function->token->is_system && !function->definition)) {
        const char *fault =
            "is a host function; put '#pragma cuf device' before it to call it from device code";
        if (c_is_construct(caller->region) || (caller->symbol && caller->symbol->routine))
            fault = function->definition
                        ? "is not called by name here, so it needs '#pragma acc routine' or "
                          "'#pragma omp declare target'"
                        : "is a host function of another file; declare it with '#pragma acc "
                          "routine' or '#pragma omp declare target' in both";
        if (function->is_undeclared)
            fault = "is not declared";
        else if (function->token->is_system)
            fault = "is a host function, which device code cannot call";
        c_reject(caller->lowering, at->at, "'%s' %s", function->name, fault);
        return NULL;
    }
    CBody *callee = procedure_body(caller->lowering, function);
    callee->is_called = true;
    caller->uses_cuda |= c_is_device_only(function);
    VEC_PUSH(caller->callees, callee);
    return callee->function;
}

const char *c_public_launcher(const char *kernel)
{
    return text_format("cufc_c_kernel_%s", kernel);
}

static void lower_kernel(CLowering *lowering, const CSymbol *kernel)
{
    Location at = kernel->definition->declarators.items[0]->name->at;
    CBody *body = c_new_body(lowering, IR_KERNEL, kernel->name, at);
    bool is_local = kernel->flags & (C_SPEC_STATIC | C_SPEC_INLINE);
    body->symbol = body->launch->kernel = kernel;
    body->function->launcher = body->launch->launcher =
        is_local ? text_format("cufc_c_%s_%s", lowering->tag, kernel->name)
                 : c_public_launcher(kernel->name);
    body->function->max_threads = kernel->launch_bounds[0];
    body->function->min_blocks = kernel->launch_bounds[1];
    VEC_EACH (parameter, kernel->parameters)
        c_bind_kernel_parameter(body, *parameter);
    lower_definition(body);
}

// ---- Checks over the call graph ----

typedef VEC(const CBody *) Bodies;

static void collect_reached(const CBody *body, Bodies *reached)
{
    VEC_EACH (known, *reached)
        if (*known == body)
            return;
    VEC_PUSH(*reached, body);
    VEC_EACH (callee, body->callees)
        collect_reached(*callee, reached);
}

// A function reads the host's value of a global, so it would miss what the loop does to its own.
static void check_shared_globals(const CBody *loop, Bodies reached)
{
    CSpan span = loop->region->statement->body->span;
    VEC_EACH (callee, reached) {
        VEC_EACH (global, (*callee)->exports) {
            const CSymbol *symbol = (*global)->path->symbol;
            const CExpr *change = c_find_change(symbol, span);
            if (change && (*global)->passing != C_PASS_DEVICE_DATA &&
                (*global)->passing != C_PASS_OBJECT && symbol->type->kind != C_TYPE_ARRAY)
                c_reject(loop->lowering, change->token->at,
                         "the loop changes the host variable '%s', which the device function '%s' "
                         "reads; pass it as an argument",
                         symbol->name, (*callee)->function->name);
        }
    }
}

// Linking device code costs time, so a function is offered to other files only where it looks
// meant for them. One that needs the host's globals from the launch cannot be.
static void offer_to_other_files(CBody *body, Bodies reached)
{
    const CSymbol *symbol = body->symbol;
    if ((symbol->flags & (C_SPEC_STATIC | C_SPEC_INLINE)) || symbol->routine == C_IMPLIED_ROUTINE ||
        (body->is_called && !symbol->has_prototype && !symbol->routine))
        return;
    VEC_EACH (callee, reached) // only a region that it is inlined into can answer
        if ((*callee)->symbol && (*callee)->symbol->definition &&
            c_asks_who_runs((*callee)->symbol->definition->body))
            return;
    VEC_EACH (callee, reached)
        VEC_EACH (global, (*callee)->exports) {
            const CSymbol *variable = (*global)->path->symbol;
            if (variable->declared)
                continue;
            if (!body->is_called)
                warning_at(
                    body->function->at,
                    "'%s' uses the global '%s', so device code in other files cannot call it; %s",
                    symbol->name, variable->name,
                    symbol->routine ? "name the variable in a 'declare' directive"
                                    : "define it in a header");
            return;
        }
    body->function->symbol = link_name(symbol);
    if (symbol->routine && !c_is_device_only(symbol) && !is_declared_by_cuda(symbol->name))
        body->function->gpu_alias = symbol->name; // which Fortran and CUDA C call it by
    VEC_PUSH(body->lowering->result->unit->functions, body->function);
}

static void check_body(CBody *body)
{
    Bodies reached = {0};
    collect_reached(body, &reached);
    if (body->region)
        check_shared_globals(body, reached);
    if (body->launch && c_is_construct(body->region)) {
        body->launch->has_host_version = true;
        VEC_EACH (callee, reached)
            body->launch->has_host_version &= !(*callee)->uses_cuda;
        return;
    }
    for (int i = 0; body->launch && i < reached.count; i++)
        VEC_EACH (field, reached.items[i]->pointers_read)
            c_check_member_pointers(body->launch, *field);
    if (body->function->kind != IR_PROCEDURE || !body->symbol)
        return;
    offer_to_other_files(body, reached);
    if (!body->uses_cuda || c_is_device_only(body->symbol))
        return;
    VEC_PUSH(body->lowering->result->device_bound, (CSymbol *)body->symbol);
    VEC_EACH (name, body->lowering->result->program->host_uses)
        if ((*name)->symbol == body->symbol)
            error_at((*name)->token->at,
                     "'%s' uses CUDA's built-in functions or data, so host code cannot call it",
                     body->symbol->name);
}

CLowered *c_lower(const CProgram *program, const char *source_name, bool checks_bounds)
{
    CLowered *result = NEW(CLowered);
    *result = (CLowered){program, .unit = NEW(IrUnit)};
    result->unit->source_name = source_name;
    result->unit->is_from_c = true;
    const CSource *source = program->unit->source;
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, source->text, (gssize)source->length);
    CLowering lowering = {result,
                          checks_bounds,
                          .tag = text_copy(digest, TAG_LENGTH),
                          .records = arena_table(),
                          .tables = arena_table(),
                          .functions = arena_table(),
                          .exports = arena_table(),
                          .host_variables = arena_table()};
    VEC_EACH (region, program->regions)
        lowering.has_constructs |= c_is_construct(*region);
    VEC_EACH (symbol, program->globals) {
        lowering.has_constructs |= (*symbol)->routine != C_NO_ROUTINE;
        lowering.has_foreign_routines |= (*symbol)->routine && !(*symbol)->definition &&
                                         (*symbol)->references.count &&
                                         !(*symbol)->token->is_system;
    }
    VEC_EACH (item, program->globals) {
        const CSymbol *symbol = *item;
        if (symbol->routine == C_IMPLIED_ROUTINE)
            continue;
        if (symbol->definition && (symbol->flags & C_SPEC_GLOBAL))
            lower_kernel(&lowering, symbol);
        else if (symbol->definition && (symbol->flags & C_SPEC_DEVICE) && !symbol->token->is_system)
            procedure_body(&lowering, symbol);
    }
    VEC_EACH (region, program->regions)
        (c_is_construct(*region) ? c_lower_construct : c_lower_region)(&lowering, *region);
    c_finish_dispatchers(&lowering);
    c_outline_host_code(&lowering, program);
    c_describe_host_steps(&lowering, program);
    VEC_EACH (body, lowering.bodies)
        check_body(*body);
    return result;
}
