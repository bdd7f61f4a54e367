/* Splits preprocessed C into tokens. Keywords are left to the parser, as words. */
%top{
#include "base/text.h"
#include "lexer/c/scan.h"
}

%option reentrant prefix="c_yy" extra-type="CScan *"
%option 8bit nodefault noyywrap noinput nounput never-interactive warn

%{
#define YY_USER_ACTION yyextra->start = yyextra->end, yyextra->end += (size_t)yyleng;
#define ADD(kind, spelling) c_scan_add(yyextra, kind, intern(spelling))
#define ADD_LINE(kind) c_scan_add(yyextra, kind, "")
%}

%s PRAGMA

BLANK       [ \t\r\f\v]
HASH        {BLANK}*"#"{BLANK}*
PRAGMA_LINE {HASH}"pragma"{BLANK}+
REST        ([^A-Za-z0-9_\n].*)?
LETTER      [A-Za-z_$\x80-\xff]|\\[uU][0-9A-Fa-f]
ENCODING    ("L"|"u"|"U"|"u8")?
OPERATOR    [-+*/%&|^<>=!]"="?|"<<"[=<]?|">>"[=>]?|"++"|"--"|"&&"|"||"|"->"|"..."

%%

<INITIAL>{
^{HASH}("line"{BLANK}+)?[0-9]+{BLANK}+\".*  c_scan_line_marker(yyextra, yytext);
^{HASH}("define"|"undef"){BLANK}.*          c_scan_definition(yyextra, yytext);
^{PRAGMA_LINE}("cuf"|"acc"|"omp"){REST}     {
                                                int length = c_scan_pragma(yyextra, yytext);
                                                if (length) {
                                                    yyless(length);
                                                    BEGIN PRAGMA;
                                                }
                                            }
^{PRAGMA_LINE}"pack"{REST}                  c_scan_pack(yyextra, yytext);
^{PRAGMA_LINE}("GCC"{BLANK}+)?"unroll"{REST} c_scan_unroll(yyextra, yytext);
^{PRAGMA_LINE}"GCC"{BLANK}+("ivdep"|"novector"){REST} ADD_LINE(C_TOKEN_PARALLEL);
^{HASH}.*                                   ADD_LINE(C_TOKEN_DIRECTIVE);
\n                                          yyextra->at.line++;
}

<PRAGMA>\n                                  {
                                                c_scan_end_pragma(yyextra);
                                                yyextra->at.line++;
                                                BEGIN INITIAL;
                                            }

{BLANK}+                                    ;
{ENCODING}\"([^"\\\n]|\\.)*\"               ADD(C_TOKEN_STRING, yytext);
{ENCODING}'([^'\\\n]|\\.)+'                 ADD(C_TOKEN_CHARACTER, yytext);
{LETTER}({LETTER}|[0-9])*                   ADD(C_TOKEN_WORD, yytext);
"."?[0-9]([0-9A-Za-z_.]|[eEpP][-+]|'[0-9A-Fa-f])* ADD(C_TOKEN_NUMBER, yytext);
{OPERATOR}|[][(){}.,;:?~]                   ADD(C_TOKEN_PUNCTUATOR, yytext);
"<:"                                        ADD(C_TOKEN_PUNCTUATOR, "[");
":>"                                        ADD(C_TOKEN_PUNCTUATOR, "]");
"<%"                                        ADD(C_TOKEN_PUNCTUATOR, "{");
"%>"                                        ADD(C_TOKEN_PUNCTUATOR, "}");
.                                           ADD(C_TOKEN_STRAY, yytext);

%%

void c_scan_text(CScan *scan)
{
    yyscan_t scanner = NULL;
    yylex_init_extra(scan, &scanner);
    yy_scan_bytes(scan->source->text, (int)scan->source->length, scanner);
    yylex(scanner);
    yylex_destroy(scanner);
}
