// Indented lines, #line directives and string literals.
#include "codegen/device/printer.h"

#include <stdarg.h>
#include <string.h>

static void write_line(Printer *printer, int indent, const char *format, va_list arguments,
                       const char *ending)
{
    g_string_append_printf(printer->out, "%*s", *format ? 4 * indent : 0, "");
    g_string_append_vprintf(printer->out, format, arguments);
    g_string_append(printer->out, ending);
    printer->next_line.line++;
}

void cuda_line(Printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(printer, printer->indent, format, arguments, "\n");
    va_end(arguments);
}

void cuda_open(Printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(printer, printer->indent++, format, arguments, "{\n");
    va_end(arguments);
}

void cuda_close(Printer *printer, const char *after_brace)
{
    printer->indent--;
    cuda_line(printer, "}%s", after_brace);
}

void cuda_directive(Printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(printer, 0, format, arguments, "\n");
    va_end(arguments);
}

void cuda_locate(Printer *printer, Location at)
{
    if (!at.file || at.line < 1)
        return;
    printer->at = at;
    // nvcc copies the name into PTX without escapes, so these characters would end it there.
    if (!text_equal(at.file, printer->next_line.file))
        cuda_directive(printer, "#line %d %s", at.line,
                       cuda_string(g_strdelimit(text_format("%s", at.file), "\"\\\n", '_')));
    else if (at.line != printer->next_line.line)
        cuda_directive(printer, "#line %d", at.line);
    printer->next_line = at;
}

const char *cuda_quoted(const char *bytes, size_t length)
{
    GString *text = g_string_new("\"");
    for (size_t k = 0; k < length; k++) {
        unsigned char byte = (unsigned char)bytes[k];
        if (byte == '\n')
            g_string_append(text, "\\n");
        else if (byte == '"' || byte == '\\' || byte == '?')
            g_string_append_printf(text, "\\%c", byte);
        else if (g_ascii_isprint(byte))
            g_string_append_c(text, (char)byte);
        else
            g_string_append_printf(text, "\\%03o", byte);
    }
    return text_finish(g_string_append_c(text, '"'));
}

const char *cuda_string(const char *text)
{
    return cuda_quoted(text, strlen(text));
}

const char *cuda_site(Location at)
{
    return cuda_string(text_format("%s:%d", at.file ? at.file : "", at.line));
}

void cuda_append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}
