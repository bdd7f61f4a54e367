// Random statements and loops. They keep every variable within VARIABLE_BOUND, and always end.
#include "generator.h"

enum { EXPRESSION_DEPTH = 2, MAX_LOOP_DEPTH = 3 };

// Holes are as in expressions.c. `v` and `w` have 5 elements, and `m` is `m(-2:2, 5)`.
static const char *const simple_statements[] = {
    "i4a = {i}",
    "i4b = {r}",
    "i1a = {i}",
    "i2b = {z}",
    "i8a = {8}",
    "r4a = {r}",
    "r4b = {i}",
    "r8a = {r}",
    "r8b = {z}",
    "z4a = {z}",
    "z8b = {r}",
    "l4a = {l}",
    "l1b = {l}",
    "if ({l}) i4a = {4}",
    "v({#}) = {i}",
    "w({#}) = {r}",
    "m({#} - 3, {#}) = {4}",
    "v({#}:{#}) = {4}",
    "v(2:5) = mod(v(1:4) + {4}, 97)",
    "v(1:4) = v(2:5)",
    "v = v(5:1:-1)",
    "v = mod(v + v({#}), 97)",
    "v(1:5:2) = mod(v(3:5)*{4}, 97)",
    "v = v(modulo(v, 5) + 1)",
    "v([3, 1, 4]) = v(1:3)",
    "v = cshift(v, {4})",
    "v = eoshift(v, mod({4}, 4), {4})",
    "v = mod(matmul(m, v), 97)",
    "v = mod(sum(m, dim=2) - maxval(m, 1), 97)",
    "v = maxloc(m, dim=1)",
    "v = pack(v, v > {4}, table)",
    "v = [(mod(j*v(6 - j) + {4}, 97), j = 1, 5)]",
    "v = merge(v, m(:, {#}), w > {f})",
    "v(2:3) = minloc(m)",
    "w = w(5:1:-1)/3 + v/2",
    "w = max(w, {f})",
    "m = transpose(m)",
    "m = mod(matmul(m, m), 97)",
    "m = mod(m + spread(v, 2, 5), 97)",
    "m = cshift(m, v, 2)",
    "m(:, {#}) = m({#} - 3, :)",
    "m(-1:2, 2:) = m(:1, :4)",
    "m(:0, :2) = reshape(m(1:, 3:), [3, 2])",
    "where (v > {4}) v = -v(5:1:-1)",
    "where (v /= 0) w = w/v",
    "where (m < {4})\nm = mod(m + sum(v), 97)\nelsewhere (m > {4})\nm = -m\nelsewhere\nm = 1\nend "
    "where",
    "forall (j = 1:5, v(j) > {4}) v(j) = v(6 - j)",
    "forall (j = 1:5) m(j - 3, j) = m(3 - j, 6 - j)",
    "do concurrent (j = 1:5:2)\nv(j) = mod(v(j) + j*i4a, 97)\nend do",
    "associate (a => m(:, {#}), b => {4} + 0)\na(2:4) = mod(a(2:4) + b, 97)\nend associate",
    "block\ninteger :: t(0:{#})\nt = [(j, j = 1, size(t))]\ni4b = sum(t) + ubound(t, 1)\nend block",
    "call mvbits({4}, 1, 3, i4b, 2)\ni4b = mod(i4b, 97)",
};

static void add_line(Generator *generator, const char *pattern, GString *out)
{
    g_string_append_printf(out, "%s\n", fill_pattern(generator, pattern, EXPRESSION_DEPTH));
}

static void add_block(Generator *generator, int depth, GString *out)
{
    random_statements(generator, 1 + pick(generator, 2), depth - 1, out);
}

static void add_if(Generator *generator, int depth, GString *out)
{
    add_line(generator, "if ({l}) then", out);
    add_block(generator, depth, out);
    add_line(generator, pick(generator, 2) ? "else if ({l}) then" : "else", out);
    add_block(generator, depth, out);
    add_line(generator, "end if", out);
}

static void add_select(Generator *generator, int depth, GString *out)
{
    static const char *const cases[] = {"case (:-20)", "case default", "case (0, 3:17, 40:)"};
    add_line(generator, "select case ({4})", out);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_line(generator, cases[i], out);
        add_block(generator, depth, out);
    }
    add_line(generator, "end select", out);
}

static void add_jump(Generator *generator, int depth, GString *out)
{
    int label = ++generator->labels;
    add_line(generator, keep(generator, "if ({l}) go to %d", label), out);
    add_block(generator, depth, out);
    g_string_append_printf(out, "%d continue\n", label);
}

// The bounds may name variables that the body changes, and the index is read after the loop.
static void add_loop(Generator *generator, int depth, GString *out)
{
    static const char *const headers[] = {
        "loop%d: do k%d = 1, {#}",
        "loop%d: do k%d = mod({4}, 4), mod({4}, 6), 2",
        "loop%d: do k%d = mod({4}, 6), mod({4}, 3), -1",
        "loop%d: do k%d = mod({4}, 5), mod({4}, 5), ior(mod({4}, 4), 1)",
    };
    int name = ++generator->labels, index = generator->loop_depth + 1;
    bool is_counted = pick(generator, 4);
    if (is_counted)
        add_line(generator,
                 keep(generator, headers[pick(generator, G_N_ELEMENTS(headers))], name, index),
                 out);
    else
        add_line(generator,
                 keep(generator, "k%d = 0\nloop%d: do while (k%d < {#})\nk%d = k%d + 1", index,
                      name, index, index, index),
                 out);
    generator->loop_depth++;
    add_block(generator, depth, out);
    add_line(generator,
             keep(generator, "if ({l}) %s loop%d", pick(generator, 2) ? "cycle" : "exit", name),
             out);
    add_block(generator, depth, out);
    generator->loop_depth--;
    g_string_append_printf(out, "end do loop%d\ni2a = mod(i2a + k%d, 97)\n", name, index);
}

void random_statements(Generator *generator, int count, int depth, GString *out)
{
    for (int i = 0; i < count; i++) {
        int choice = depth > 0 ? pick(generator, 8) : -1;
        if (choice == 0)
            add_if(generator, depth, out);
        else if (choice == 1)
            add_select(generator, depth, out);
        else if (choice == 2)
            add_jump(generator, depth, out);
        else if (choice >= 5 && generator->loop_depth < MAX_LOOP_DEPTH)
            add_loop(generator, depth, out);
        else
            add_line(generator, simple_statements[pick(generator, G_N_ELEMENTS(simple_statements))],
                     out);
    }
}
