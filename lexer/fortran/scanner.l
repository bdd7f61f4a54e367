/* Scans the names, constants and punctuation of a Fortran statement. Keywords are left to
   tokenize.c, which moves the cursor past them and restarts this scanner. */
%top{
#include "lexer/fortran/token.h"
}

%option reentrant prefix="fortran_" extra-type="Cursor *"
%option case-insensitive nodefault noyywrap nounput noinput never-interactive 8bit warn

%{
// Most restarts come after a few characters, so the buffer starts with only a little of the text.
enum { FIRST_READ = 256 };

#define YY_INPUT(buffer, result, room)                                                             \
    do {                                                                                           \
        Cursor *cursor = yyextra;                                                                  \
        int wanted = MIN(room, FIRST_READ + cursor->buffered - cursor->next);                      \
        (result) = MIN(wanted, cursor->length - cursor->buffered);                                 \
        memcpy(buffer, cursor->text + cursor->buffered, (size_t)(result));                         \
        cursor->buffered += (result);                                                              \
    } while (0)
#define YY_READ_BUF_SIZE G_MAXINT
#undef YY_BUF_SIZE
#define YY_BUF_SIZE 1024 // it grows; OpenACC parses many short sources

#define YY_USER_ACTION                                                                             \
    yyextra->begin = yyextra->next;                                                                \
    yyextra->next += yyleng;

#define KEEP(count)                                                                                \
    do {                                                                                           \
        int kept = (int)(count);                                                                   \
        yyextra->next = yyextra->begin + kept;                                                     \
        yyless(kept);                                                                              \
    } while (0)
%}

blank     [ \t\f\r]
name      [a-z_][a-z0-9_$]*
digits    [0-9]+
kind      _({digits}|{name})
exponent  [edq][+-]?{digits}
string    '([^']|'')*'|\"([^\"]|\"\")*\"
boz       '[0-9a-f]+'|\"[0-9a-f]+\"
dotted    \.[a-z]+\.
symbol    [-+*/<>]|"**"|"//"|"=="|"/="|"<="|">="

%%

{blank}+                                    ;

double{blank}+(precision|complex)           |
in{blank}+out                               |
{name}                                      return TOKEN_NAME;

operator{blank}*\({blank}*({symbol}|{dotted}){blank}*\) |
assignment{blank}*\({blank}*={blank}*\)     return TOKEN_GENERIC_NAME;

{digits}{dotted}                            { KEEP(strcspn(yytext, ".")); return TOKEN_INTEGER; }
{digits}{kind}?                             return TOKEN_INTEGER;
{digits}h                                   return TOKEN_HOLLERITH;
({digits}\.[0-9]*|\.{digits}){exponent}?{kind}? |
{digits}{exponent}{kind}?                   return TOKEN_REAL;
\.(true|false)\.{kind}?                     return TOKEN_LOGICAL;
[bozx]{boz}|{boz}[bozx]                     return TOKEN_BOZ;
(({digits}|{name})_)?{string}               return TOKEN_STRING;

"**"                                        return TOKEN_POWER;
"//"                                        return TOKEN_CONCATENATE;
"=="|".eq."                                 return TOKEN_EQ;
"/="|".ne."|"<>"                            return TOKEN_NE;
"<"|".lt."                                  return TOKEN_LT;
"<="|".le."                                 return TOKEN_LE;
">"|".gt."                                  return TOKEN_GT;
">="|".ge."                                 return TOKEN_GE;
".not."                                     return TOKEN_NOT;
".and."                                     return TOKEN_AND;
".or."                                      return TOKEN_OR;
".eqv."                                     return TOKEN_EQV;
".neqv."|".xor."                            return TOKEN_NEQV;
{dotted}                                    return TOKEN_DEFINED_OPERATOR;

"=>"                                        return TOKEN_ARROW;
"::"                                        return TOKEN_COLONS;
".."                                        return TOKEN_DOTS;
"(/"                                        return TOKEN_ARRAY_OPEN;
"/)"                                        return TOKEN_ARRAY_CLOSE;
"<<<"                                       return TOKEN_CHEVRONS_OPEN;
">>>"                                       return TOKEN_CHEVRONS_CLOSE;
[-+*/=%,:()\[\]]                            return yytext[0];
[\x80-\xff]+|.|\n                           return TOKEN_INVALID;
