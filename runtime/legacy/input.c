// nvfortran's list-directed input takes "1e5" for an integer, and "1" for a logical. Fortran
// objects call these in place of libgfortran's routines. A statement that looks for errors itself
// keeps the strict rule.
#include "core/number.h"
#include "core/section.h"
#include "core/stop.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How libgfortran's description of a statement starts.
typedef struct {
    int flags, unit;
    const char *file;
    int line;
} statement;

enum { FAILED = 3, HAS_ERR = 1 << 2, HAS_IOSTAT = 1 << 5, IS_LIST_DIRECTED = 1 << 7 };
enum { LONG_DOUBLE_KIND = LDBL_MANT_DIG == 64 ? 10 : 16 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): libgfortran's names
void _gfortran_transfer_integer(statement *, void *item, int kind);
void _gfortran_transfer_logical(statement *, void *item, int kind);
void _gfortran_transfer_character(statement *, char *item, size_t length);
void _gfortran_transfer_real(statement *, void *item, int kind);
void _gfortran_transfer_array(statement *, const cufc_descriptor *, int kind, size_t length);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool is_lenient(const statement *read, int kind)
{
    return (read->flags & (FAILED | HAS_ERR | HAS_IOSTAT | IS_LIST_DIRECTED)) == IS_LIST_DIRECTED &&
           kind <= (int)sizeof(int64_t);
}

static void store(void *item, int kind, int64_t integer)
{
    cufc_store_number(item, (cufc_element){CUFC_INTEGER, (size_t)kind},
                      (cufc_number){.is_integer = true, .integer = integer});
}

static const char *site_of(const statement *read)
{
    char *site = NULL;
    return asprintf(&site, "%s:%d", read->file, read->line) < 0 ? NULL : site;
}

// A null value leaves the number as it was. One that the integer cannot hold stops the program.
static void read_as_real(statement *read, void *item, int kind)
{
    long double number = (long double)cufc_load_integer(item, (size_t)kind);
    if (kind == sizeof(int64_t)) {
        _gfortran_transfer_real(read, &number, LONG_DOUBLE_KIND);
    } else {
        double narrow = (double)number;
        _gfortran_transfer_real(read, &narrow, sizeof narrow);
        number = narrow;
    }
    long double limit = (long double)((uint64_t)1 << (CHAR_BIT * kind - 1));
    if (number < -limit || number >= limit)
        cufc_stop(site_of(read),
                  "integer overflow: list-directed input has %.20Lg for an integer(%d)", number,
                  kind);
    if (isnan(number) || number != (long double)(int64_t)number)
        cufc_stop(site_of(read), "list-directed input has %Lg where an integer is wanted", number);
    store(item, kind, (int64_t)number);
}

void cufc_transfer_integer(statement *read, void *item, int kind)
{
    if (is_lenient(read, kind))
        read_as_real(read, item, kind);
    else
        _gfortran_transfer_integer(read, item, kind);
}

void cufc_transfer_logical(statement *read, void *item, int kind)
{
    if (!is_lenient(read, kind)) {
        _gfortran_transfer_logical(read, item, kind);
        return;
    }
    char word[16] = "";
    _gfortran_transfer_character(read, word, sizeof word - 1);
    int letter = tolower((unsigned char)word[*word == '.']);
    if (!*word)
        return;
    if (letter != 't' && letter != 'f' && !isdigit((unsigned char)word[*word == '-']))
        cufc_stop(site_of(read), "list-directed input has '%.*s' where a logical is wanted",
                  (int)strcspn(word, " "), word);
    store(item, kind, letter == 't' || strtol(word, NULL, 10) != 0);
}

// A repeated value, as in `3*1`, may run from a scalar into an array, which must read it alike.
void cufc_transfer_array(statement *read, const cufc_descriptor *array, int kind, size_t length)
{
    if ((array->type != CUFC_INTEGER && array->type != CUFC_LOGICAL) || !is_lenient(read, kind)) {
        _gfortran_transfer_array(read, array, kind, length);
        return;
    }
    int64_t count = 1;
    for (int d = 0; d < array->rank; d++)
        count *= cufc_extent(array, d);
    for (int64_t i = 0; i < count && !(read->flags & FAILED); i++) {
        char *item = array->base;
        for (int64_t d = 0, rest = i; d < array->rank; rest /= cufc_extent(array, (int)d++))
            item += rest % cufc_extent(array, (int)d) * array->dimensions[d].stride * kind;
        (array->type == CUFC_INTEGER ? cufc_transfer_integer : cufc_transfer_logical)(read, item,
                                                                                      kind);
    }
}
