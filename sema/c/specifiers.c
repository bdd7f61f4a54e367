// Works out the type that specifiers and a declarator describe.
#include "base/text.h"
#include "sema/c/sema.h"

static const struct {
    const char *word;
    CBasicType type;
} TYPE_WORDS[] = {
    {"void", C_VOID},         {"_Bool", C_BOOL},
    {"bool", C_BOOL},         {"char", C_SIGNED_CHAR},
    {"int", C_INT},           {"float", C_FLOAT},
    {"double", C_DOUBLE},     {"__int128", C_INT128},
    {"__int128_t", C_INT128}, {"__uint128_t", C_UNSIGNED_INT128},
    {"_Float32", C_FLOAT},    {"_Float32x", C_DOUBLE},
    {"_Float64", C_DOUBLE},   {"_Float64x", C_LONG_DOUBLE},
};

static const struct {
    const char *name;
    int bytes;
} INTEGER_MODES[] = {{"QI", 1}, {"byte", 1}, {"HI", 2},      {"SI", 4},
                     {"DI", 8}, {"word", 8}, {"pointer", 8}, {"TI", 16}};

static const CType *basic_type(const CSema *sema, const CToken *word, unsigned flags)
{
    CBasicType type = word ? C_INVALID : flags & C_SPEC_COMPLEX ? C_DOUBLE : C_INT;
    for (size_t i = 0; word && i < G_N_ELEMENTS(TYPE_WORDS); i++)
        if (c_token_is(word, TYPE_WORDS[i].word))
            type = TYPE_WORDS[i].type;
    if (word && type == C_INVALID)
        return c_opaque(word->text);
    if (type == C_DOUBLE && (flags & C_SPEC_LONG))
        return c_basic(C_LONG_DOUBLE);
    if (type == C_SIGNED_CHAR && !(flags & (C_SPEC_SIGNED | C_SPEC_UNSIGNED)))
        return sema->char_type;
    if (type == C_INT && (flags & C_SPEC_SHORT))
        type = C_SHORT;
    if (type == C_INT && (flags & C_SPEC_LONG))
        type = flags & C_SPEC_LONG_LONG ? C_LONG_LONG : C_LONG;
    bool has_counterpart = c_basic(type)->kind == C_TYPE_INTEGER && !c_basic(type)->is_unsigned;
    return c_basic(has_counterpart && (flags & C_SPEC_UNSIGNED) ? type + 1 : type);
}

static const CType *unqualified_type(CSema *sema, const CDeclaration *declaration)
{
    CSpecifiers *specifiers = declaration->specifiers;
    if (specifiers->typedef_name) {
        CSymbol *symbol = c_look_up(sema, specifiers->typedef_name->text);
        if (symbol)
            c_note_mention(sema, symbol);
        return symbol ? symbol->type : c_basic(C_INVALID);
    }
    if (specifiers->tag)
        return c_tagged_type(sema, specifiers->tag, declaration->declarators.count == 0);
    if (specifiers->typeof_type)
        return c_named_type(sema, specifiers->typeof_type);
    if (specifiers->typeof_expr)
        return c_analyse_unevaluated(sema, specifiers->typeof_expr)->type;
    const CType *type = basic_type(sema, specifiers->word, specifiers->flags);
    return specifiers->flags & C_SPEC_COMPLEX ? c_complex_of(type) : type;
}

const CType *c_specified_type(CSema *sema, const CDeclaration *declaration)
{
    return c_qualified(unqualified_type(sema, declaration), declaration->specifiers->flags);
}

static const CType *attributed_type(const CType *type, const CAttributes *attributes)
{
    if (attributes->unknown_layout)
        return c_opaque(
            text_format("%s with the attribute %s", c_type_text(type), attributes->unknown_layout));
    if (!attributes->mode)
        return type;
    for (size_t i = 0; i < G_N_ELEMENTS(INTEGER_MODES); i++)
        if (c_is_integer(type) && text_equal(attributes->mode, INTEGER_MODES[i].name))
            return c_qualified(c_integer_of(INTEGER_MODES[i].bytes, type->is_unsigned),
                               type->qualifiers);
    return c_opaque(text_format("%s with the mode %s", c_type_text(type), attributes->mode));
}

static const CType *array_type(CSema *sema, const CType *element, CDerivation *derivation)
{
    CType *array = c_array_of(element, C_UNKNOWN_COUNT);
    if (!derivation->length)
        return array;
    CExpr *length = c_analyse_value(sema, derivation->length);
    if (length->type->kind == C_TYPE_INVALID)
        return length->type;
    if (!c_is_integer(length->type))
        return c_refuse(sema, length->span.first, "the length of an array must be an integer");
    if (!length->is_constant)
        array->length = length;
    else if (length->integer >= 0)
        array->count = length->integer;
    else
        return c_refuse(sema, length->span.first, "the length of an array cannot be negative");
    return array;
}

const CType *c_parameter_type(const CType *declared)
{
    if (declared->kind == C_TYPE_ARRAY)
        return c_pointer_to(declared->target);
    return declared->kind == C_TYPE_FUNCTION ? c_pointer_to(declared) : declared;
}

static const CType *function_type(CSema *sema, const CType *result, const CDerivation *derivation)
{
    CType *function = c_copy_type(
        &(CType){C_TYPE_FUNCTION, .bytes = 1, .target = c_unqualified(result),
                 .is_variadic = derivation->is_variadic, .is_prototype = derivation->is_prototype});
    c_open_scope(sema);
    VEC_EACH (parameter, derivation->parameters) {
        CDeclarator *own = (*parameter)->declarators.items[0];
        const CType *declared = c_named_type(sema, *parameter), *type = c_parameter_type(declared);
        if (declared->kind == C_TYPE_ARRAY && own->derivations.count > 0)
            type = c_qualified(type, own->derivations.items[0]->qualifiers);
        own->symbol =
            c_new_symbol(C_SYMBOL_VARIABLE, own->name ? own->name : (*parameter)->span.first, type);
        own->symbol->flags = (*parameter)->specifiers->flags;
        own->symbol->is_device_local = sema->in_device_code;
        own->symbol->is_unnamed = !own->name;
        if (own->name)
            c_bind(sema->scope, own->symbol);
        if (type->kind != C_TYPE_VOID)
            VEC_PUSH(function->parameters, type);
    }
    c_close_scope(sema);
    return function;
}

const CType *c_declared_type(CSema *sema, const CType *base, const CDeclaration *declaration,
                             const CDeclarator *declarator)
{
    const CType *type = attributed_type(base, &declaration->specifiers->attributes);
    type = attributed_type(type, &declarator->attributes);
    for (int i = declarator->derivations.count - 1; i >= 0; i--) {
        CDerivation *derivation = declarator->derivations.items[i];
        if (derivation->kind == C_DERIVE_POINTER)
            type = c_qualified(c_pointer_to(type), derivation->qualifiers);
        else if (derivation->kind == C_DERIVE_ARRAY)
            type = array_type(sema, type, derivation);
        else
            type = function_type(sema, type, derivation);
    }
    return type;
}

const CType *c_named_type(CSema *sema, const CDeclaration *type_name)
{
    return c_declared_type(sema, c_specified_type(sema, type_name), type_name,
                           type_name->declarators.items[0]);
}

int64_t c_requested_alignment(CSema *sema, const CAttributes *attributes)
{
    int64_t largest = 0;
    VEC_EACH (request, attributes->alignments) {
        int64_t alignment = C_LARGEST_ALIGNMENT;
        if (!*request || c_analyse_integer(sema, *request, "an alignment", &alignment))
            largest = MAX(largest, alignment);
    }
    return largest;
}
