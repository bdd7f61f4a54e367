// The words that start Fortran statements and directives. Those with the same syntax share a token.
#include "lexer/fortran/token.h"

enum {
    OUTSIDE = 1 << PLACE_OUTSIDE,
    PROCEDURES = 1 << PLACE_PROCEDURES,
    INSIDE = ~OUTSIDE & ((1 << (PLACE_BODY + 1)) - 1),
};

#define WORDS(...)                                                                                 \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

const Keyword TYPE_KEYWORDS[] = {
    {TOKEN_TYPE_WORD, .words = WORDS("integer", "real", "double precision", "double complex",
                                     "complex", "logical", "character", "byte")},
    {TOKEN_TYPE_WORD, WORDS("type", "class"), .before = " ("},
    {TOKEN_TYPE_WORD, WORDS("procedure"), .whole = true},
    {0},
};

const Keyword PREFIX_KEYWORDS[] = {
    {TOKEN_PROCEDURE_KIND, WORDS("subroutine", "function"), .whole = true},
    {TOKEN_NAME, WORDS("attributes", "launch_bounds", "cluster_dims"), .before = " ("},
    {TOKEN_NAME, WORDS("elemental", "impure", "non_recursive", "pure", "recursive"), .whole = true},
    {TOKEN_NAME, WORDS("module"), .whole = true, .places = INSIDE},
    {0},
};

const Keyword LOOP_KEYWORDS[] = {
    {TOKEN_WHILE, WORDS("while"), .before = " ("},
    {TOKEN_CONCURRENT, WORDS("concurrent"), .before = " ("},
    {0},
};

const Keyword STATEMENT_KEYWORDS[] = {
    // Words that need a certain place or sequel.
    {TOKEN_BLOCK_DATA, WORDS("block data"), .places = OUTSIDE},
    {TOKEN_CRAY_POINTER, WORDS("pointer"), .before = " ("},
    {TOKEN_ELSEWHERE, WORDS("else where"), .whole = true},
    {TOKEN_ELSE_IF, WORDS("else if"), .before = " ("},
    {TOKEN_END, WORDS("end block data"), .whole = true},
    {TOKEN_FORMAT, WORDS("format"), .before = " ("},
    {TOKEN_IO, WORDS("backspace", "end file", "flush", "read", "rewind"), .before = " ("},
    {TOKEN_MODULE_PROCEDURE, WORDS("module procedure"), .places = PROCEDURES},
    {TOKEN_TYPE_GUARD, WORDS("type"), .before = " is ("},
    // The rest.
    {TOKEN_ABSTRACT, .words = WORDS("abstract")},
    {TOKEN_ACC, .words = WORDS("!$acc", "!$omp")},
    {TOKEN_ALLOCATE, .words = WORDS("allocate", "deallocate", "nullify")},
    {TOKEN_ASSIGN, .words = WORDS("assign")},
    {TOKEN_ASSOCIATE, .words = WORDS("associate")},
    {TOKEN_ATTRIBUTE,
     .words =
         WORDS("allocatable", "asynchronous", "attributes", "automatic", "bind", "codimension",
               "contiguous", "dimension", "external", "intent", "intrinsic", "optional", "pointer",
               "private", "protected", "public", "save", "static", "target", "value", "volatile")},
    {TOKEN_BLOCK, .words = WORDS("block")},
    {TOKEN_CALL, .words = WORDS("call")},
    {TOKEN_CASE, .words = WORDS("case", "rank")},
    {TOKEN_COMMON, .words = WORDS("common", "namelist")},
    {TOKEN_CONTAINS, .words = WORDS("contains")},
    {TOKEN_CONTINUE, .words = WORDS("continue")},
    {TOKEN_CRITICAL, .words = WORDS("change team", "critical")},
    {TOKEN_CUFC, .words = WORDS("!cufc$")},
    {TOKEN_DATA, .words = WORDS("data")},
    {TOKEN_DO, .words = WORDS("do")},
    {TOKEN_ELSE, .words = WORDS("else")},
    {TOKEN_END,
     .words = WORDS("end associate", "end block", "end critical", "end do", "end enum",
                    "end forall", "end function", "end if", "end interface", "end module",
                    "end procedure", "end program", "end select", "end submodule", "end subroutine",
                    "end team", "end type", "end where", "end")},
    {TOKEN_ENTRY, .words = WORDS("entry")},
    {TOKEN_ENUM, .words = WORDS("enum")},
    {TOKEN_ENUMERATOR, .words = WORDS("enumerator")},
    {TOKEN_EQUIVALENCE, .words = WORDS("equivalence")},
    {TOKEN_ERROR, .words = WORDS("error")},
    {TOKEN_FINAL, .words = WORDS("final")},
    {TOKEN_FORALL, .words = WORDS("forall")},
    {TOKEN_GENERIC, .words = WORDS("generic")},
    {TOKEN_GOTO, .words = WORDS("go to")},
    {TOKEN_IF, .words = WORDS("if")},
    {TOKEN_IGNORE_TKR, .words = WORDS("!dec$ ignore_tkr", "!dir$ ignore_tkr", "!pgi$ ignore_tkr")},
    {TOKEN_IMAGE_CONTROL,
     .words = WORDS("event post", "event wait", "fail image", "form team", "lock", "sync all",
                    "sync images", "sync memory", "sync team", "unlock")},
    {TOKEN_IMPLICIT, .words = WORDS("implicit")},
    {TOKEN_IMPORT, .words = WORDS("import")},
    {TOKEN_INTERFACE, .words = WORDS("interface")},
    {TOKEN_IO, .words = WORDS("close", "inquire", "open", "wait", "write")},
    {TOKEN_JUMP, .words = WORDS("cycle", "exit")},
    {TOKEN_KERNEL_DO, .words = WORDS("!$cuf kernel do")},
    {TOKEN_MODULE, .words = WORDS("module")},
    {TOKEN_PARAMETER, .words = WORDS("parameter")},
    {TOKEN_PROGRAM, .words = WORDS("program")},
    {TOKEN_SELECT, .words = WORDS("select case", "select rank", "select type")},
    {TOKEN_SEQUENCE, .words = WORDS("sequence")},
    {TOKEN_SHORT_IO, .words = WORDS("backspace", "end file", "flush", "print", "read", "rewind")},
    {TOKEN_STOP, .words = WORDS("pause", "return", "stop")},
    {TOKEN_SUBMODULE, .words = WORDS("submodule")},
    {TOKEN_TYPE, .words = WORDS("type")},
    {TOKEN_TYPE_GUARD, .words = WORDS("class")},
    {TOKEN_UNROLL, .words = WORDS("!dec$ nounroll", "!dec$ unroll", "!dir$ nounroll",
                                  "!dir$ unroll", "!pgi$ nounroll", "!pgi$ unroll")},
    {TOKEN_USE, .words = WORDS("use")},
    {TOKEN_WHERE, .words = WORDS("where")},
    {0},
};
