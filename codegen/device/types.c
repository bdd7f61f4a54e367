// Spells types and declarators, and defines the unit's structs.
#include "codegen/device/printer.h"

#include "base/arena.h"

#include <inttypes.h>

static const char *integer_name(int64_t bytes)
{
    return bytes == 1   ? "char"
           : bytes == 2 ? "short"
           : bytes == 4 ? "int"
           : bytes == 8 ? "long long"
                        : "__int128";
}

static const char *real_name(int64_t bytes)
{
    return bytes == 4 ? "float" : bytes == 8 ? "double" : "cufc::long_double";
}

static const char *specifier(const Printer *printer, const IrType *type)
{
    switch (type->kind) {
    case IR_BOOL:
        return "bool";
    case IR_INT:
        return type->bytes == 1 ? "signed char" : integer_name(type->bytes);
    case IR_UNSIGNED:
        return type->bytes == 4 ? "unsigned"
                                : text_format("unsigned %s", integer_name(type->bytes));
    case IR_INDEX:
        return printer->on_host ? "long long" : "cufc::index";
    case IR_REAL:
        return real_name(type->bytes);
    case IR_COMPLEX:
        return text_format("cufc::complex<%s>", real_name(type->bytes / 2));
    case IR_STRUCT:
        return cuda_name(printer, type);
    case IR_DESCRIPTOR:
        return text_format("cufc::descriptor<%s, %" PRId64 ">", cuda_type(printer, type->element),
                           type->count);
    case IR_NAMED:
        return type->name;
    default:
        return "void";
    }
}

const char *cuda_declaration(const Printer *printer, const IrType *type, const char *declarator)
{
    if (type && type->kind == IR_POINTER)
        return cuda_declaration(printer, type->element, text_format("*%s", declarator));
    if (type && type->kind == IR_FIXED_ARRAY) {
        bool binds_loosely = *declarator == '*' || *declarator == '&';
        return cuda_declaration(printer, type->element,
                                text_format(binds_loosely ? "(%s)[%" PRId64 "]" : "%s[%" PRId64 "]",
                                            declarator, type->count));
    }
    return text_format("%s%s%s", type ? specifier(printer, type) : "void", *declarator ? " " : "",
                       declarator);
}

const char *cuda_type(const Printer *printer, const IrType *type)
{
    return cuda_declaration(printer, type, "");
}

static void define_struct(Printer *printer, const IrType *type, GHashTable *defined)
{
    while (type->kind == IR_FIXED_ARRAY)
        type = type->element;
    if (type->kind != IR_STRUCT || !g_hash_table_add(defined, (void *)type))
        return;
    VEC_EACH (field, type->fields)
        define_struct(printer, field->type, defined);
    const char *name = cuda_name(printer, type);
    cuda_line(printer, "%s", "");
    if (type->is_packed)
        cuda_directive(printer, "#pragma pack(push, 1)");
    cuda_open(printer, "%s alignas(%" PRId64 ") %s ", type->is_union ? "union" : "struct",
              type->alignment, name);
    VEC_EACH (field, type->fields) {
        const char *member = field->name ? cuda_identifier(field->name) : "";
        const char *alignment =
            field->alignment ? text_format("alignas(%" PRId64 ") ", field->alignment) : "";
        const char *width = field->bit_width ? text_format(" : %d", field->bit_width) : "";
        cuda_line(printer, "%s%s%s;", alignment, cuda_declaration(printer, field->type, member),
                  width);
    }
    cuda_close(printer, ";");
    if (type->is_packed)
        cuda_directive(printer, "#pragma pack(pop)");
    if (type->bytes)
        cuda_line(printer, "static_assert(sizeof(%s) == %" PRId64 ", \"the host's layout\");", name,
                  type->bytes);
}

void cuda_print_structs(Printer *printer)
{
    VEC_EACH (type, printer->structs)
        cuda_line(printer, "%s %s;", (*type)->is_union ? "union" : "struct",
                  cuda_name(printer, *type));
    GHashTable *defined = arena_table();
    VEC_EACH (type, printer->structs)
        define_struct(printer, *type, defined);
}
