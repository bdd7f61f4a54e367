// Host code for kernels: their stubs, chevron launches, arguments and exporters.
#include "base/text.h"
#include "codegen/host_c/edits.h"

static const char *shape_text(const CEdits *edits, CExprList extents, int depth)
{
    if (extents.count == 1 && extents.items[0] && extents.items[0]->type->record)
        return text_format("__extension__({ __auto_type cufc_size = %s; "
                           "cufc_c_dim3(cufc_size.x, cufc_size.y, cufc_size.z); })",
                           c_edited_text(edits, extents.items[0]->span));
    bool is_free = extents.count == 0 || (extents.count == 1 && !extents.items[0]);
    const char *axes[3];
    for (int axis = 0; axis < 3; axis++) {
        const CExpr *extent = axis < extents.count ? extents.items[axis] : NULL;
        bool is_star = axis < (is_free ? depth : extents.count);
        axes[axis] = extent    ? text_format("(long)(%s)", c_edited_text(edits, extent->span))
                     : is_star ? "-1"
                               : "1";
    }
    return text_format("cufc_c_extents(%s, %s, %s)", axes[0], axes[1], axes[2]);
}

const char *c_shape_arguments(const CEdits *edits, const CChevrons *chevrons, int depth)
{
    CChevrons written = chevrons ? *chevrons : (CChevrons){0};
    return text_format("%s, %s", shape_text(edits, written.grid, depth),
                       shape_text(edits, written.block, depth));
}

const char *c_stream_argument(const CEdits *edits, const CChevrons *chevrons)
{
    return chevrons->stream
               ? text_format("(void *)(long)(%s)", c_edited_text(edits, chevrons->stream->span))
               : "0";
}

void c_patch_chevrons(CEdits *edits, const CExpr *launch)
{
    const CChevrons *chevrons = c_details(launch)->chevrons;
    const CExpr *bytes = chevrons->shared_bytes;
    CCode code = c_new_code(launch->token);
    c_line(&code, "(cufc_c_push(%s, %s, %s, %s),", c_quoted_site(launch->token),
           c_shape_arguments(edits, chevrons, 0), bytes ? c_edited_text(edits, bytes->span) : "0",
           c_stream_argument(edits, chevrons));
    c_replace(edits, chevrons->span, "");
    c_surround(edits, launch->span, c_finish_code(&code), ")");
}

// The size of what a pointer points to, in a form that is valid for any target.
static const char *element_bytes(const CArgument *pointer)
{
    return c_is_complete(pointer->type->target) ? text_format("sizeof *(%s)", pointer->text) : "1";
}

static void write_argument(CCode *code, const CArgument *argument, int position)
{
    const char *text = argument->text, *name = c_quoted(text);
    switch (argument->passing) {
    case C_PASS_VALUE:
        c_line(code, "cufc_c_value(cufc_call, %d, &%s);", position, text);
        break;
    case C_PASS_POINTER:
        c_line(code, "cufc_c_pointer(cufc_call, %d, %s, %s, %s);", position, name, text,
               element_bytes(argument));
        break;
    case C_PASS_PLACE:
        c_line(code, "cufc_c_place(cufc_call, %d, %d, %" G_GINT64_FORMAT ");", position,
               argument->base, argument->offset);
        break;
    case C_PASS_EXTENT:
        c_line(code, "cufc_c_extent(cufc_call, %d, sizeof(%s), sizeof(%s[0]));", position, text,
               text);
        break;
    case C_PASS_SNAPSHOT:
        c_line(code, "cufc_c_copy(cufc_call, %d, %s, CUFC_C_IN, &%s, 0, 1, sizeof(%s));", position,
               name, text, text);
        break;
    default:
        break;
    }
}

void c_write_launch(CCode *code, const CLaunch *launch)
{
    c_line(code, "extern cufc_c_launcher %s;", launch->launcher);
    for (int i = 0; i < launch->arguments.count; i++)
        write_argument(code, launch->arguments.items[i], i);
    c_line(code, "cufc_c_launch(cufc_call, %s);", launch->launcher);
}

// The stub keeps the kernel's prototype, so other files and function pointers need no change.
const char *c_kernel_stub(const CLaunch *launch)
{
    CSpan body = launch->kernel->definition->body->span;
    CCode code = c_new_code(body.first);
    c_line(&code, "{");
    c_line(&code, "struct cufc_c_call *cufc_call = cufc_c_open_kernel(%s, %d);",
           c_quoted_site(launch->kernel->token), launch->arguments.count);
    c_write_launch(&code, launch);
    c_line(&code, "cufc_c_close(cufc_call);");
    c_line(&code, "}");
    return c_finish_code(&code);
}

const char *c_storage_text(const CSymbol *variable)
{
    return text_format("cufc_c_storage(&%s, sizeof %s, %d)", variable->name, variable->name,
                       (variable->flags & C_SPEC_MANAGED) != 0);
}

void c_write_exporter(CCode *code, const CArgument *argument)
{
    const CSymbol *symbol = argument->path->symbol;
    c_line(code, "void %s(void *cufc_data) {", argument->exporter);
    if (argument->passing == C_PASS_DEVICE_DATA)
        c_line(code, "cufc_c_export_address(cufc_data, %s);", c_storage_text(symbol));
    else if (argument->passing == C_PASS_OBJECT)
        c_line(code, "cufc_c_export_data(cufc_data, %s, &%s, sizeof %s, %s);",
               c_quoted(symbol->name), symbol->name, symbol->name,
               c_actions_text(argument->actions));
    else if (argument->passing == C_PASS_TARGET)
        c_line(code, "cufc_c_export_data(cufc_data, %s, %s, 0, %s);", c_quoted(symbol->name),
               symbol->name, c_actions_text(argument->actions));
    else if (argument->passing == C_PASS_POINTER)
        c_line(code, "cufc_c_export_pointer(cufc_data, %s, %s, %s, %s);",
               c_quoted_site(argument->path->token), c_quoted(symbol->name), symbol->name,
               element_bytes(argument));
    else
        c_line(code, "cufc_c_export_value(cufc_data, &%s);", symbol->name);
    c_line(code, "}");
}
