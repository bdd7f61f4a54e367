// Refuses the expressions of host code whose CUDA data has no translation where they stand.
#include "parser/fortran/walk.h"
#include "sema/fortran/host/check.h"
#include "sema/fortran/host/offload.h"

// ---- Temporaries ----

void check_type_has_name(Scope *scope, Type type, Location at)
{
    const DerivedType *derived = type.class == TYPE_DERIVED ? type.derived : NULL;
    const Symbol *symbol = derived ? derived->definition->info->symbol : NULL;
    if (!type_is_known(type))
        error_at(at, "the type or kind of this CUDA data is not known; rebuild the module that "
                     "defines it with cufc");
    else if (derived && !type_local_name(scope, derived) && !type_is_named(type, "dim3") &&
             !(symbol_is_module_entity(symbol) && symbol_is_public(symbol)))
        error_at(at, "this use of CUDA data is supported only where its type '%s' is accessible",
                 derived->name);
}

// The value needs `what`, which generated code provides ahead of the statement.
static void check_ahead(const Site *site, Value *value, const char *what)
{
    bool varies = false;
    VEC_EACH (index, site->indices)
        varies |= value_mentions(value, *index);
    if (!site->stmt || varies)
        error_at(value->at, "%s needs %s, which is not supported %s", quote(value), what,
                 site->stmt ? "when it depends on the statement's index; use a do loop"
                            : "in a declaration; use a statement of its own");
    else
        check_type_has_name(site->scope, value->type, value->at);
}

void check_layout_is_known(Type type, Location at)
{
    if (owns_cuda_components(type) && object_layout(type, false).count == 0)
        error_at(at,
                 "this copy needs the layout of type '%s', which depends on a module without a "
                 "summary; rebuild that module with cufc",
                 type.derived->name);
}

// ---- Expressions ----

static void check_read(Value *value, void *site)
{
    check_value(site, value, NEEDS_VALUE);
}

static void check_designator(const Site *site, Value *value, Need need)
{
    Value *root = value;
    for (; root->base && value_is_designator(root); root = root->base)
        value_each_child(&(Value){.subscripts = root->subscripts}, check_read, (void *)site);
    if (root->kind != VALUE_SYMBOL) {
        check_value(site, root, NEEDS_VALUE);
        return;
    }
    Symbol *symbol = root->symbol;
    Storage storage = storage_of(symbol);
    symbol->is_host_scalar |= need <= NEEDS_DEFINITION && symbol->is_dummy && symbol->rank == 0 &&
                              symbol->space == SPACE_HOST && !symbol->ignored;
    *site->needs_code_on_entry |= site->stmt && storage == STORAGE_MANAGED_STATIC;
    bool is_whole = site->stages_arrays || value_has_vector_subscript(value);
    if (is_out_of_reach(value) && (need == NEEDS_DEFINITION || (need == NEEDS_VALUE && is_whole))) {
        Value *part = is_whole ? staged_whole(value) : value;
        if (has_assumed_size(part) || part->rank < 0)
            error_at(part->at,
                     "this statement needs a host copy of all of %s, which is not "
                     "supported without its full shape",
                     quote(part));
        else
            check_ahead(site, part, "a host copy");
    } else if (storage == STORAGE_DEVICE_STATIC && need == NEEDS_ADDRESS) {
        check_ahead(site, root, "its address on the device");
    } else if (storage == STORAGE_MANAGED_STATIC &&
               (site->stmt ||
                type_has(root->type, HAS_ALLOCATABLE_COMPONENT | HAS_POINTER_COMPONENT))) {
        check_ahead(site, root, "its address in managed memory");
    }
}

// The runtime takes a kernel's handle, which goes by its name. Other procedures take its stub.
static void check_kernel_actual(const Value *actual, const Symbol *procedure)
{
    const Symbol *kernel = actual->symbol;
    if (!kernel || kernel->runs != RUNS_AS_KERNEL)
        return;
    if (!is_runtime_procedure(procedure) && kernel_is_foreign(kernel))
        error_at(actual->at, "passing the bind(c) kernel '%s' to a procedure is not supported",
                 kernel->name);
    else if (is_runtime_procedure(procedure) &&
             (kernel->is_dummy || symbol_has(kernel, ATTR_POINTER)))
        error_at(actual->at, "passing '%s' to '%s' is not supported; name the kernel itself",
                 kernel->name, procedure->name);
}

static void check_actual(const Site *site, Value *actual, const Symbol *dummy,
                         const Symbol *procedure)
{
    Need need = NEEDS_ADDRESS;
    switch (actual_passing(site->scope, actual, dummy, procedure)) {
    case ACTUAL_ADDRESS:
        if (dummy && dummy->space == SPACE_HOST && !dummy->ignored && actual->space == SPACE_HOST)
            need = NEEDS_VALUE;
        break;
    case ACTUAL_PROCEDURE:
        check_kernel_actual(actual, procedure);
        break;
    case ACTUAL_DEFINABLE:
        warning_at(actual->at, "the dummy '%s' may be changed, so it gets a copy of this",
                   dummy->name);
        check_ahead(site, actual, "a copy");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_OBJECT:
        if (owns_cuda_components(actual->type))
            check_ahead(site, actual, "a copy of its components");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_ON_HOST:
        need = dummy->intent >= INTENT_OUT || (site->stmt && site->indices.count == 0)
                   ? NEEDS_DEFINITION
                   : NEEDS_VALUE;
        break;
    case ACTUAL_ON_DEVICE:
        check_ahead(site, actual, "a copy for the device");
        need = NEEDS_VALUE;
        break;
    case ACTUAL_PACKED:
        check_ahead(site, actual, "a contiguous copy");
        break;
    case ACTUAL_REINTERPRETED:
        if (is_too_short(actual, dummy) && !dummy->ignored)
            warning_at(actual->at, "%s has fewer elements than the dummy '%s'", quote(actual),
                       dummy->name);
        if (dummy->rank != 0 && !is_sequence(dummy) && actual->rank != dummy->rank)
            error_at(actual->at,
                     "ignoring the rank of the assumed-shape dummy '%s' is not supported",
                     dummy->name);
        else if (dummy->type.class != TYPE_ANY || dummy->rank != 0)
            check_ahead(site, actual, "a change of type or rank");
        break;
    default:
        need = NEEDS_VALUE;
    }
    check_value(site, actual, need);
}

static bool takes_shape(const Symbol *dummy)
{
    return dummy && dummy->rank != 0 && !is_sequence(dummy) && !dummy->type.polymorphic;
}

static void check_against_definition(const Value *call)
{
    const Symbol *procedure = call->symbol;
    if (value_binding(call) || !has_fortran_linkage(procedure) || !procedure->definition)
        return;
    VEC_EACH (dummy, procedure->definition->dummies) {
        const Symbol *declared = *dummy && (*dummy)->index < procedure->dummies.count
                                     ? procedure->dummies.items[(*dummy)->index]
                                     : NULL;
        if (takes_shape(*dummy) && !takes_shape(declared)) {
            error_at(call->at,
                     "'%s' takes the shape of '%s' from its caller, so this call needs %s",
                     procedure->name, (*dummy)->name,
                     declared ? "an interface that says so" : "its interface");
            return;
        }
    }
}

// Where analysis has left a generic call open, gfortran cannot always choose rightly either.
static void check_unresolved(const Value *call)
{
    bool has_cuda_actual = false, is_ambiguous = false;
    VEC_EACH (operand, call->operands)
        has_cuda_actual |= *operand && (*operand)->space != SPACE_HOST;
    VEC_EACH (specific, value_generic(call)->specifics)
        is_ambiguous |= has_cuda_actual && specific_is_ambiguous(value_generic(call), *specific);
    if (is_ambiguous)
        error_at(call->at,
                 "cannot choose a specific of '%s', because the type of an argument is not "
                 "known; rebuild the module that defines it with cufc",
                 value_generic(call)->name);
}

// A local device array is allocated on entry, so other declarations see only its own declaration.
static void check_early_inquiry(const Site *site, Value *call, const Value *array)
{
    const Symbol *root = value_root(array);
    if (site->stmt || call->constant || storage_of(root) != STORAGE_LOCAL || array->rank == 0 ||
        root->scope != site->scope || storage_of(site->declared) == STORAGE_LOCAL)
        return;
    const Value *dim = value_argument(call, "dim");
    bool is_bound = call->intrinsic == INTRINSIC_LBOUND || call->intrinsic == INTRINSIC_UBOUND;
    if (array->kind != VALUE_SYMBOL || (dim && !dim->constant) ||
        !(call->intrinsic == INTRINSIC_SIZE || (is_bound && dim)))
        check_ahead(site, call, "a local array on the device");
}

static void check_intrinsic(const Site *site, Value *call)
{
    IntrinsicId id = call->intrinsic;
    IntrinsicClass class = intrinsic_row(id)->class;
    Value *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    bool takes_addresses = id == INTRINSIC_MOVE_ALLOC || id == INTRINSIC_ASSOCIATED ||
                           id == INTRINSIC_LOC || id == INTRINSIC_C_LOC;
    VEC_EACH (operand, call->operands)
        check_value(site, *operand,
                    takes_addresses ? NEEDS_ADDRESS
                    : id == INTRINSIC_C_F_POINTER || (class == CLASS_INQUIRY && *operand == first)
                        ? NEEDS_SHAPE
                    : class == CLASS_SUBROUTINE ? NEEDS_DEFINITION
                                                : NEEDS_VALUE);
    if (class == CLASS_INQUIRY && first)
        check_early_inquiry(site, call, first);
    const Value *to = id == INTRINSIC_MOVE_ALLOC ? call->operands.items[1] : NULL;
    if (first && to && first->space != to->space && first->space != SPACE_MANAGED &&
        (value_on_device(first) || to->space >= SPACE_MANAGED))
        error_at(call->at, "move_alloc cannot give %s memory to the %s variable %s",
                 space_spelling(first->space), space_spelling(to->space), quote(to));
}

void check_value(const Site *site, Value *value, Need need)
{
    if (!value || value->constant)
        return;
    if (value->kind == VALUE_STRUCTURE && copy_needs_layout(value))
        check_layout_is_known(value->type, value->at);
    if (value_is_designator(value)) {
        check_designator(site, value, need);
    } else if (value->kind == VALUE_INTRINSIC) {
        check_intrinsic(site, value);
    } else if (value->kind == VALUE_IMPLIED_DO) {
        Site inside = *site;
        VEC_PUSH(inside.indices, value->symbol);
        value_each_child(value, check_read, &inside);
    } else if (value->kind == VALUE_CALL || value->kind == VALUE_UNKNOWN) {
        for (int i = 0; i < value->operands.count; i++)
            if (needs_copy_of_object(site->scope, value, i))
                check_ahead(site, value->operands.items[i], "a host copy");
            else if (value->operands.items[i])
                check_actual(site, value->operands.items[i], dummy_of_operand(value, i),
                             value->symbol);
        if (value->kind == VALUE_CALL && value->symbol->runs == RUNS_ON_DEVICE &&
            !is_offloaded_call(site->scope->names->analysis->program, value))
            error_at(value->at,
                     "host code can apply the device procedure '%s' only to device arrays, in a "
                     "statement that the device can run; give it attributes(host,device)",
                     value->symbol->name);
        else if (value->kind == VALUE_CALL)
            check_against_definition(value);
        else if (value_generic(value))
            check_unresolved(value);
    } else {
        value_each_child(value, check_read, (void *)site);
    }
}

void check_syntax(Expr *expr, void *site)
{
    if (expr->info)
        check_value(site, expr->info, NEEDS_VALUE);
    else
        expr_each_child(expr, check_syntax, site);
}
