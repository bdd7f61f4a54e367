// Random expressions. Each carries a bound on its magnitude, and an operand that could make its
// operation overflow is reduced first. Parentheses appear only where precedence needs them.
#include "generator.h"

#include <math.h>
#include <string.h>

enum { EQV, OR, AND, NOT, RELATION, SUM, PRODUCT, POWER, PRIMARY };

typedef struct {
    const char *text;
    int precedence;
    double bound;
} Term;

// How the magnitude of a result follows from those of its operands.
typedef enum {
    LARGEST,    // of the operands, plus one
    ADDED,      // their sum
    MULTIPLIED, // their product
    CUBED,
    SMALL,   // at most VARIABLE_BOUND
    REDUCED, // any operands will do, and the result is small
    ANY_BITS,
} Growth;

// A hole is `{letter}` or, with the least precedence that needs no parentheses, `{letter digit}`:
//   s the result's type    n a numeric type that converts to it    i r z l any of that class
//   j x one integer, or real, kind throughout the rule             p the result's kind, but real
//   c the result's kind, but complex       # a subscript from 1 to 5       1 2 4 8 integer(kind)
//   f d real(4) and real(8)                K the result's kind             W its width in bits
typedef struct {
    const char *classes;
    int kind; // 0 for any
    int precedence;
    Growth growth;
    const char *pattern;
} Rule;

static const Rule exact_rules[] = {
    {"irz", 0, SUM, ADDED, "{s5} + {n6}"},
    {"irz", 0, SUM, ADDED, "{n5} + {s6}"},
    {"irz", 0, SUM, ADDED, "{s5} - {n6}"},
    {"irz", 0, SUM, ADDED, "{n5} - {s6}"},
    {"ir", 0, PRODUCT, MULTIPLIED, "{s6}*{n7}"},
    {"ir", 0, PRODUCT, MULTIPLIED, "{n6}*{s7}"},
    {"irz", 0, SUM, LARGEST, "-{s6}"},
    {"irz", 0, PRIMARY, LARGEST, "({s})"},
    {"ir", 0, POWER, CUBED, "{s8}**2_{K}"},
    {"ir", 0, PRIMARY, LARGEST, "abs({s})"},
    {"ir", 0, PRIMARY, LARGEST, "max({s}, {s})"},
    {"ir", 0, PRIMARY, LARGEST, "min({s}, {s}, {s})"},
    {"ir", 0, PRIMARY, ADDED, "dim({s}, {s})"},
    {"irzl", 0, PRIMARY, LARGEST, "merge({s}, {s}, {l})"},
    {"ir", 0, PRIMARY, LARGEST, "maxval([{s}, {s}, {s}])"},

    {"i", 0, PRODUCT, LARGEST, "{n6}/ior({s}, 1_{K})"},
    {"i", 0, POWER, CUBED, "{s8}**modulo({s}, 4_{K})"},
    {"i", 0, POWER, SMALL, "ior({s}, 1_{K})**(-modulo({s}, 4_{K}))"},
    {"i", 0, PRIMARY, LARGEST, "mod({s}, ior({s}, 1_{K}))"},
    {"i", 0, PRIMARY, LARGEST, "modulo({s}, ior({s}, 1_{K}))"},
    {"i", 0, PRIMARY, LARGEST, "sign({s}, {s})"},
    {"i", 0, PRIMARY, LARGEST, "int({i}, {K})"},
    {"i", 0, PRIMARY, LARGEST, "int({r}, kind={K})"},
    {"i", 0, PRIMARY, LARGEST, "int({z}, {K})"},
    {"i", 0, PRIMARY, LARGEST, "nint({r}, {K})"},
    {"i", 0, PRIMARY, LARGEST, "floor({r}, {K})"},
    {"i", 0, PRIMARY, LARGEST, "ceiling({r}, {K})"},
    {"i", 0, PRIMARY, ADDED, "sum([{s}, {s}])"},
    {"i", 0, PRIMARY, REDUCED, "count([logical :: {l}, {l}, {l}], kind={K})"},
    {"i", 0, PRIMARY, REDUCED, "minloc([{j}, {j}, {j}], dim=1, kind={K})"},
    {"i", 0, PRIMARY, ANY_BITS, "iand({s}, {s})"},
    {"i", 0, PRIMARY, ANY_BITS, "ior({s}, {s})"},
    {"i", 0, PRIMARY, ANY_BITS, "ieor({s}, {s})"},
    {"i", 0, PRIMARY, ANY_BITS, "not({s})"},
    {"i", 0, PRIMARY, ANY_BITS, "ishft({s}, mod(int({i}, 8), {W} + 1_8))"},
    {"i", 0, PRIMARY, ANY_BITS, "ishftc({s}, mod({4}, {W}))"},
    {"i", 0, PRIMARY, ANY_BITS, "ishftc({s}, mod({4}, 6), 7)"},
    {"i", 0, PRIMARY, ANY_BITS, "shiftl({s}, modulo({4}, {W} + 1))"},
    {"i", 0, PRIMARY, ANY_BITS, "shiftr({s}, modulo({4}, {W} + 1))"},
    {"i", 0, PRIMARY, ANY_BITS, "shifta({s}, modulo({4}, {W}))"},
    {"i", 0, PRIMARY, ANY_BITS, "dshiftl({s}, {s}, modulo({4}, {W} + 1))"},
    {"i", 0, PRIMARY, ANY_BITS, "dshiftr({s}, {s}, modulo({4}, {W} + 1))"},
    {"i", 0, PRIMARY, ANY_BITS, "ibset({s}, modulo({4}, {W}))"},
    {"i", 0, PRIMARY, ANY_BITS, "ibclr({s}, modulo({4}, {W}))"},
    {"i", 0, PRIMARY, ANY_BITS, "ibits({s}, modulo({4}, {W} - 4), {#})"},
    {"i", 0, PRIMARY, ANY_BITS, "merge_bits({s}, {s}, {s})"},
    {"i", 0, PRIMARY, ANY_BITS, "maskl(modulo({4}, {W} + 1), {K})"},
    {"i", 0, PRIMARY, ANY_BITS, "maskr(modulo({4}, {W} + 1), {K})"},
    {"i", 4, PRIMARY, REDUCED, "popcnt({i})"},
    {"i", 4, PRIMARY, REDUCED, "poppar({i})"},
    {"i", 4, PRIMARY, REDUCED, "leadz({i})"},
    {"i", 4, PRIMARY, REDUCED, "trailz({i})"},
    {"i", 4, PRIMARY, REDUCED, "kind({i5} + {i6})"},
    {"i", 4, PRIMARY, REDUCED, "kind({r6}*{z7})"},
    {"i", 4, PRIMARY, REDUCED, "exponent(abs({r}) + 1)"},
    {"i", 4, PRIMARY, REDUCED, "v({#})"},
    {"i", 4, PRIMARY, REDUCED, "m({#} - 3, {#})"},
    {"i", 4, PRIMARY, REDUCED, "table({#})"},
    {"i", 4, PRIMARY, REDUCED, "size(v({#}:{#}))"},
    {"i", 4, PRIMARY, REDUCED, "count(v({#}:{#}:-1) > {i5})"},
    {"i", 4, PRIMARY, ANY_BITS, "sum(m(:, {#}), mask=v > {i5})"},
    {"i", 4, PRIMARY, ANY_BITS, "dot_product(v, m({#} - 3, :))"},
    {"i", 4, PRIMARY, ANY_BITS, "transfer(abs({f}), 0)"},
    {"i", 8, PRIMARY, ANY_BITS, "transfer(abs({d}), 0_8)"},
    {"i", 4, PRIMARY, LARGEST, "isign(iabs({4}), {4})"},
    {"i", 4, PRIMARY, LARGEST, "max0(ifix({f}), idnint({d}))"},
    {"i", 4, PRIMARY, LARGEST, "min1({f}, {f})"},

    {"r", 0, PRODUCT, LARGEST, "{n6}/(abs({s}) + 1)"},
    {"r", 0, PRODUCT, LARGEST, "{s6}/ior({4}, 1)"},
    {"r", 0, PRIMARY, LARGEST, "sqrt(abs({s}))"},
    {"r", 0, PRIMARY, LARGEST, "sign({s}, {s5} + 0.3_{K})"},
    {"r", 0, PRIMARY, ADDED, "mod({s}, abs({s}) + 1)"},
    {"r", 0, PRIMARY, ADDED, "modulo({s}, -abs({s}) - 1)"},
    {"r", 0, PRIMARY, LARGEST, "aint({s})"},
    {"r", 0, PRIMARY, LARGEST, "anint({s})"},
    {"r", 0, PRIMARY, LARGEST, "real({i}, {K})"},
    {"r", 0, PRIMARY, LARGEST, "real({r}, {K})"},
    {"r", 0, PRIMARY, LARGEST, "real({c})"},
    {"r", 0, PRIMARY, LARGEST, "aimag({c})"},
    {"r", 0, PRIMARY, REDUCED, "fraction({s})"},
    {"r", 0, PRIMARY, LARGEST, "scale({s}, -{#})"},
    {"r", 0, PRIMARY, LARGEST, "spacing(abs({s}) + 1)"},
    {"r", 0, PRIMARY, ADDED, "nearest(abs({s}) + 1, -1.0)"},
    {"r", 0, PRIMARY, REDUCED, "set_exponent(abs({s}), {#})"}, // gfortran folds away a sign
    {"r", 4, PRIMARY, LARGEST, "amax1(float({4}), sngl({d}))"},
    {"r", 4, PRIMARY, LARGEST, "amin0({4}, {4})"},
    {"r", 4, PRIMARY, REDUCED, "w({#})"},
    {"r", 4, PRIMARY, REDUCED, "minval(w(:{#}))"},
    {"r", 8, PRIMARY, LARGEST, "dmin1(dble({r}), dsqrt(dabs({d})))"},
    {"r", 8, PRIMARY, MULTIPLIED, "dprod({f}, {f})"},

    {"z", 0, PRIMARY, ADDED, "cmplx({r}, {i}, {K})"},
    {"z", 0, PRIMARY, LARGEST, "cmplx({z}, kind={K})"},
    {"z", 0, PRIMARY, LARGEST, "conjg({s})"},
    {"z", 0, PRODUCT, MULTIPLIED, "{s6}*{p7}"},
    {"z", 4, PRIMARY, ADDED, "cmplx({d}, {d})"},
    {"z", 8, PRIMARY, ADDED, "dcmplx({d}, {d})"},

    {"l", 0, AND, REDUCED, "{s2} .and. {s3}"},
    {"l", 0, OR, REDUCED, "{s1} .or. {s2}"},
    {"l", 0, EQV, REDUCED, "{s0} .eqv. {s1}"},
    {"l", 0, EQV, REDUCED, "{s0} .neqv. {s1}"},
    {"l", 0, NOT, REDUCED, ".not. {s4}"},
    {"l", 0, PRIMARY, REDUCED, "logical({l}, {K})"},
    {"l", 0, PRIMARY, REDUCED, "any([{s}, {s}])"},
    {"l", 4, RELATION, REDUCED, "{i5} < {i5}"},
    {"l", 4, RELATION, REDUCED, "{i5} >= {r5}"},
    {"l", 4, RELATION, REDUCED, "{r5} .le. {r5}"},
    {"l", 4, RELATION, REDUCED, "{x5} > {x5}"},
    {"l", 4, RELATION, REDUCED, "{j5} == {j5}"},
    {"l", 4, RELATION, REDUCED, "{z5} /= {r5}"},
    {"l", 4, PRIMARY, REDUCED, "btest({i}, modulo({4}, 8))"},
    {"l", 4, PRIMARY, REDUCED, "bge({j}, {j})"},
    {"l", 4, PRIMARY, REDUCED, "all(v(:{#}) < {i5})"},
};

static const Rule rounded_rules[] = {
    {"r", 0, PRIMARY, SMALL, "sin({s})"},
    {"r", 0, PRIMARY, SMALL, "cos({s})"},
    {"r", 0, PRIMARY, SMALL, "tan({s})"},
    {"rz", 0, PRIMARY, SMALL, "exp({s6}/8)"},
    {"rz", 0, PRIMARY, SMALL, "sinh({s6}/8)"},
    {"rz", 0, PRIMARY, SMALL, "cosh({s6}/8)"},
    {"r", 0, PRIMARY, SMALL, "tanh({s6}/8)"},
    {"r", 0, PRIMARY, SMALL, "asin({s6}/128)"},
    {"r", 0, PRIMARY, SMALL, "acos({s6}/128)"},
    {"r", 0, PRIMARY, SMALL, "atan({s})"},
    {"r", 0, PRIMARY, SMALL, "atan2({s5} + 0.3_{K}, {s5} + 0.7_{K})"},
    {"r", 0, PRIMARY, SMALL, "asinh({s})"},
    {"r", 0, PRIMARY, SMALL, "acosh(abs({s}) + 1)"},
    {"r", 0, PRIMARY, SMALL, "atanh({s6}/128)"},
    {"r", 0, PRIMARY, SMALL, "log(abs({s}) + 0.5)"},
    {"r", 0, PRIMARY, SMALL, "log10(abs({s}) + 0.5)"},
    {"r", 0, PRIMARY, SMALL, "erf({s6}/32)"},
    {"r", 0, PRIMARY, SMALL, "erfc({s6}/32)"},
    {"r", 0, PRIMARY, SMALL, "erfc_scaled(abs({s})/16)"},
    {"r", 0, PRIMARY, SMALL, "gamma(abs({s})/8 + 1)"},
    {"r", 0, PRIMARY, SMALL, "log_gamma(abs({s}) + 1)"},
    {"r", 0, PRIMARY, SMALL, "bessel_j0({s6}/16)"},
    {"r", 0, PRIMARY, SMALL, "bessel_j1({s6}/16)"},
    {"r", 0, PRIMARY, SMALL, "hypot({s}, {s})"},
    {"r", 0, PRIMARY, SMALL, "norm2([{s}, {s}, {s}])"},
    {"r", 0, PRIMARY, SMALL, "abs({c})"},
    {"r", 0, POWER, SMALL, "(abs({s}) + 0.5)**({s6}/32)"},
    {"r", 0, POWER, SMALL, "(-abs({s}) - 0.5)**mod({4}, 6)"},
    {"r", 0, POWER, SMALL, "{s8}**5"},
    {"z", 0, PRODUCT, SMALL, "{s6}*{n7}"},
    {"z", 0, PRODUCT, SMALL, "{n6}/({s5} + (0.3, 200.0))"},
    {"z", 0, POWER, SMALL, "({s5} + (0.3, 0.7))**mod({4}, 4)"},
    {"z", 0, POWER, SMALL, "({s5} + (200.0, 0.7))**({p6}/128)"},
    {"z", 0, PRIMARY, SMALL, "sqrt({s5} + (0.0, 0.3))"},
    {"z", 0, PRIMARY, SMALL, "log({s5} + (0.0, 0.3))"},
    {"z", 0, PRIMARY, SMALL, "sin({s6}/8)"},
    {"z", 0, PRIMARY, SMALL, "cos({s6}/8)"},
};

int pick(Generator *generator, int count)
{
    return g_rand_int_range(generator->random, 0, count);
}

const char *keep(Generator *generator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(generator->strings, text);
}

Type random_type(Generator *generator, char class)
{
    static const int integer_kinds[] = {1, 2, 4, 4, 4, 8, 8};
    if (class == '?')
        class = "iiirrrzl"[pick(generator, 8)];
    if (class == 'i')
        return (Type){class, integer_kinds[pick(generator, G_N_ELEMENTS(integer_kinds))]};
    return (Type){class, pick(generator, class == 'l' ? 4 : 2) ? 4 : class == 'l' ? 1 : 8};
}

// ---- Leaves ----

static const char *literal(Generator *generator, Type type)
{
    int whole = pick(generator, VARIABLE_BOUND / 2), fraction = pick(generator, 1000);
    switch (type.class) {
    case 'i':
        return keep(generator, type.kind == 4 ? "%d" : "%d_%d", whole, type.kind);
    case 'l':
        return keep(generator, ".%s._%d", whole % 2 ? "true" : "false", type.kind);
    case 'r':
        return keep(generator, "%d.%d%s", whole, fraction, type.kind == 4 ? "" : "d0");
    default:
        return keep(generator, "(%d.%d_%d, -%d)", whole, fraction, type.kind, fraction % 7);
    }
}

static Term leaf(Generator *generator, Type type)
{
    Term term = {.precedence = PRIMARY, .bound = VARIABLE_BOUND};
    if (pick(generator, 4) == 0)
        term.text = literal(generator, type);
    else if (type.class == 'i' && type.kind == 4 && generator->loop_depth && pick(generator, 2))
        term.text = keep(generator, "k%d", 1 + pick(generator, generator->loop_depth));
    else
        term.text = keep(generator, "%c%d%c", type.class, type.kind, 'a' + pick(generator, 2));
    return term;
}

// ---- Rules ----

static double largest_value(Type type)
{
    return type.class == 'i' ? ldexp(1, 8 * type.kind - 1) - 2 : 1e12;
}

// How large each operand may be, for the result to fit its type.
static double operand_limit(const Rule *rule, Type type)
{
    switch (rule->growth) {
    case LARGEST:
        return largest_value(type) - 1;
    case ADDED:
        return largest_value(type) / 2 - 1;
    case MULTIPLIED:
        return sqrt(largest_value(type));
    case CUBED:
        return cbrt(largest_value(type));
    case SMALL:
        return VARIABLE_BOUND;
    default:
        return INFINITY;
    }
}

static double grown(const Rule *rule, Type type, double so_far, double operand)
{
    switch (rule->growth) {
    case LARGEST:
        return fmax(so_far, operand + 1);
    case ADDED:
        return so_far + operand + 1;
    case MULTIPLIED:
        return fmax(so_far, 1) * fmax(operand, 1);
    case CUBED:
        return fmax(so_far, pow(fmax(operand, 1), 3));
    case ANY_BITS:
        return largest_value(type) + 2;
    default:
        return VARIABLE_BOUND;
    }
}

static Term limited(Generator *generator, Term term, Type type, double limit)
{
    if (term.bound <= limit || type.class == 'l')
        return term;
    int modulus = (int)fmin(limit, 97);
    const char *text;
    if (type.class == 'z')
        text = keep(generator, "cmplx(mod(real(%s), %d._%d), 1, %d)", term.text, modulus - 1,
                    type.kind, type.kind);
    else
        text = keep(generator, "mod(%s, %d%s_%d)", term.text, modulus, type.class == 'r' ? "." : "",
                    type.kind);
    return (Term){text, PRIMARY, modulus};
}

static Type narrower_type(Generator *generator, Type type)
{
    for (;;) {
        Type other = random_type(generator, type.class == 'i' ? 'i' : "irz"[pick(generator, 3)]);
        if (other.class == 'i' ? type.class != 'i' || other.kind <= type.kind
                               : other.class <= type.class && other.kind <= type.kind)
            return other;
    }
}

// One use of a rule.
typedef struct {
    const Rule *rule;
    Type result, integer, real;
    int depth;
    double bound;
} Application;

static Type hole_type(Generator *generator, const Application *application, char letter)
{
    switch (letter) {
    case 's':
        return application->result;
    case 'n':
        return narrower_type(generator, application->result);
    case 'j':
        return application->integer;
    case 'x':
        return application->real;
    case 'p':
    case 'c':
        return (Type){letter == 'p' ? 'r' : 'z', application->result.kind};
    case 'f':
    case 'd':
        return (Type){'r', letter == 'f' ? 4 : 8};
    default:
        return g_ascii_isdigit(letter) ? (Type){'i', letter - '0'} : random_type(generator, letter);
    }
}

static Term exact_term(Generator *generator, Type type, int depth);

static const char *fill_hole(Generator *generator, Application *application, const char *hole)
{
    if (*hole == 'K' || *hole == 'W')
        return keep(generator, "%d", application->result.kind * (*hole == 'W' ? 8 : 1));
    if (*hole == '#')
        return keep(generator, "(modulo(%s, 5) + 1)",
                    exact_expression(generator, (Type){'i', 4}, application->depth - 1));
    Type type = hole_type(generator, application, *hole);
    Term term = exact_term(generator, type, application->depth - 1 - pick(generator, 2));
    double limit = operand_limit(application->rule, application->result);
    if (type.class != 'i' || application->rule->growth < REDUCED)
        limit = fmin(limit, largest_value(type) / 2);
    term = limited(generator, term, type, limit);
    application->bound =
        grown(application->rule, application->result, application->bound, term.bound);
    bool is_bare = !g_ascii_isdigit(hole[1]) || term.precedence >= hole[1] - '0';
    return is_bare ? term.text : keep(generator, "(%s)", term.text);
}

static Term apply(Generator *generator, const Rule *rule, Type type, int depth)
{
    Application application = {.rule = rule, .result = type, .depth = depth};
    application.integer = random_type(generator, 'i');
    application.real = random_type(generator, 'r');
    application.bound = rule->growth >= SMALL ? grown(rule, type, 0, 0) : 0;
    g_autoptr(GString) text = g_string_new("");
    for (const char *next = rule->pattern; *next; next++) {
        if (*next == '{') {
            g_string_append(text, fill_hole(generator, &application, next + 1));
            next = strchr(next, '}');
        } else {
            g_string_append_c(text, *next);
        }
    }
    return (Term){keep(generator, "%s", text->str), rule->precedence, application.bound};
}

static const Rule *random_rule(Generator *generator, const Rule *rules, int count, Type type)
{
    for (;;) {
        const Rule *rule = &rules[pick(generator, count)];
        if (strchr(rule->classes, type.class) && (!rule->kind || rule->kind == type.kind))
            return rule;
    }
}

// The operators come first in the table, and are drawn more often than their number would have it.
static Term exact_term(Generator *generator, Type type, int depth)
{
    enum { OPERATOR_RULES = 9 };
    if (depth <= 0)
        return leaf(generator, type);
    int count = type.class != 'l' && pick(generator, 3) == 0 ? OPERATOR_RULES
                                                             : (int)G_N_ELEMENTS(exact_rules);
    return apply(generator, random_rule(generator, exact_rules, count, type), type, depth);
}

const char *exact_expression(Generator *generator, Type type, int depth)
{
    return exact_term(generator, type, depth).text;
}

const char *rounded_expression(Generator *generator, Type type, int depth)
{
    const Rule *rule = random_rule(generator, rounded_rules, G_N_ELEMENTS(rounded_rules), type);
    return apply(generator, rule, type, depth).text;
}

const char *fill_pattern(Generator *generator, const char *pattern, int depth)
{
    Rule rule = {.growth = SMALL, .pattern = pattern};
    return apply(generator, &rule, (Type){'i', 4}, depth).text;
}
