// Fuzzes the Fortran preprocessor and the statement reader.
#include "base/text.h"
#include "harness.h"

void fuzz(const char *text, size_t length)
{
    const Source *source = read_fortran(text, length);
    if (source)
        source_print(source, text_buffer());
}
