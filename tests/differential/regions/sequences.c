// Procedures that are long runs of small loops, with conditions and scalar assignments between
// them. Their three array dummies are windows on `g`, which often overlap. Each loop is tried out
// here, and kept only if its own iterations are independent; between loops anything goes.
// In CUDA Fortran, some sequences launch kernels in place of their loops.
#include "generator.h"

// A window has the bounds (0:NX, 0:NY), and `g` one more of each.
enum { NX = 37, NY = 19, PLANES = 3, WINDOWS = 3, OPERANDS = 3, INNER_TRIPS = 2 };

typedef struct {
    int shifts[2], plane;
    bool is_reversed; // along the first axis
} Window;

// constant + factor * (i, j or the inner z); or that scrambled, which no compiler sees through.
typedef struct {
    int constant, factor, index;
    bool is_scrambled;
} Subscript;

typedef struct {
    int window;
    Subscript subscripts[2];
} Reference;

typedef struct {
    int depth, firsts[2], lasts[2], steps[2];
    bool has_inner;
    Reference references[OPERANDS]; // the first is assigned
} Loop;

typedef struct {
    Generator *g;
    Window windows[WINDOWS];
    Loop previous;
    bool is_async, launches_kernels;
    bool is_chain; // most loops read neighbours of what the last one wrote
    const char *name, *kernels;
    int kernel_count;
} Sequence;

static const char *const NAMES[WINDOWS] = {"p", "q", "w"}, *const COUNTERS[] = {"i", "j", "z"};
static const int LIMITS[2] = {NX, NY};

// ---- Choosing a loop ----

// Its position in `g`, or -1 outside the window.
static int locate(const Sequence *sequence, const Reference *reference, const int *indices)
{
    const Window *window = &sequence->windows[reference->window];
    int position = window->plane;
    for (int axis = 1; axis >= 0; axis--) {
        const Subscript *subscript = &reference->subscripts[axis];
        int value = subscript->constant + subscript->factor * indices[subscript->index];
        if (value < 0 || value > LIMITS[axis])
            return -1;
        value = subscript->is_scrambled ? 7 * value % (LIMITS[axis] + 1) : value;
        value = window->is_reversed && !axis ? NX - value : value;
        position = position * (LIMITS[axis] + 2) + value + window->shifts[axis];
    }
    return position;
}

// Notes first who writes each element, and then checks that no other iteration reaches it.
static bool is_independent(const Sequence *sequence, const Loop *loop)
{
    int writers[PLANES * (NX + 2) * (NY + 2)] = {0};
    for (int operands = 1; operands <= OPERANDS; operands += OPERANDS - 1) {
        int at[3], iteration = 0;
        for (at[1] = loop->firsts[1]; at[1] <= loop->lasts[1]; at[1] += loop->steps[1])
            for (at[0] = loop->firsts[0]; at[0] <= loop->lasts[0]; at[0] += loop->steps[0])
                for (iteration++, at[2] = 1; at[2] <= (loop->has_inner ? INNER_TRIPS : 1); at[2]++)
                    for (int k = 0; k < operands; k++) {
                        const int position = locate(sequence, &loop->references[k], at);
                        if (position < 0 || (writers[position] && writers[position] != iteration))
                            return false;
                        writers[position] = k ? writers[position] : iteration;
                    }
    }
    return true;
}

// A loop of one level runs along one axis, and keeps near an edge in the other.
static Subscript choose_subscript(Generator *g, const Loop *loop, int axis, int along)
{
    const int index = loop->depth == 2 ? axis ^ one_in(g, 12) : 0;
    const bool is_far = one_in(g, 2);
    if (loop->depth == 1 && axis != along)
        return (Subscript){is_far ? LIMITS[axis] - pick(g, 3) : pick(g, 3),
                           loop->has_inner ? 1 - 2 * is_far : 0, 2, false};
    if (one_in(g, 12))
        return (Subscript){LIMITS[axis], -1, index, false};
    return (Subscript){one_in(g, 5) ? pick(g, 3) - 1 : 0, 1, index, one_in(g, 20)};
}

// It writes the next window, from points of the last that may be two away.
static void chain_on(Sequence *sequence, Loop *loop)
{
    Generator *g = sequence->g;
    const int source = sequence->previous.references[0].window;
    *loop = (Loop){2, .steps = {1, 1}};
    for (int axis = 0; axis < 2; axis++) {
        loop->firsts[axis] = pick(g, 3);
        loop->lasts[axis] = LIMITS[axis] - pick(g, 3);
        for (int k = 0; k < OPERANDS; k++) {
            loop->references[k].window = k ? source : (source + 1) % WINDOWS;
            loop->references[k].subscripts[axis] =
                (Subscript){k ? pick(g, 5) - 2 : 0, 1, axis, false};
        }
    }
    if (one_in(g, 6))
        loop->references[2] = loop->references[0];
}

static Loop choose_loop(Sequence *sequence)
{
    Generator *g = sequence->g;
    for (int trials = sequence->is_chain && !one_in(g, 5) ? 200 : 0; trials > 0; trials--) {
        Loop loop;
        chain_on(sequence, &loop);
        if (is_independent(sequence, &loop))
            return sequence->previous = loop;
    }
    for (;;) {
        Loop loop = {one_in(g, 2) ? 1 : 2, .steps = {1, 1}};
        const int along = one_in(g, 2) ? 0 : 1;
        loop.has_inner = loop.depth == 1 && one_in(g, 3);
        for (int level = 0; level < loop.depth; level++) {
            const int limit = LIMITS[loop.depth == 1 ? along : level];
            loop.firsts[level] = one_in(g, 6) ? pick(g, limit) : pick(g, 2);
            loop.lasts[level] = limit - (one_in(g, 6) ? pick(g, limit) : pick(g, 2));
            loop.steps[level] += one_in(g, 8);
        }
        for (int k = 0; k < OPERANDS; k++) {
            loop.references[k].window = pick(g, WINDOWS);
            for (int axis = 0; axis < 2; axis++)
                loop.references[k].subscripts[axis] = choose_subscript(g, &loop, axis, along);
        }
        if (sequence->previous.depth == loop.depth && !sequence->previous.has_inner && one_in(g, 2))
            loop.references[1] = sequence->previous.references[0];
        if (is_independent(sequence, &loop))
            return sequence->previous = loop;
    }
}

// ---- Text ----

// In terms of n or m, so that the compiler does not know it.
static const char *value_text(Generator *g, int value, int axis)
{
    const int limit = axis ? NY : NX;
    return value > limit / 2 ? keep(g, "%s - %d", axis ? "m" : "n", limit - value)
                             : keep(g, "%d", value);
}

static const char *reference_text(Generator *g, const Reference *reference)
{
    const char *texts[2];
    for (int axis = 0; axis < 2; axis++) {
        const Subscript *subscript = &reference->subscripts[axis];
        texts[axis] = value_text(g, subscript->constant, axis);
        if (subscript->factor)
            texts[axis] = keep(g, "%s %c %s", texts[axis], subscript->factor > 0 ? '+' : '-',
                               COUNTERS[subscript->index]);
        if (subscript->is_scrambled)
            texts[axis] =
                SAY(g, "mod(7*($1), $2 + 1)", "7 * ($1) % ($2 + 1)", texts[axis], axis ? "m" : "n");
    }
    return SAY(g, "$1($2, $3)", reference->window ? "$1[$2 + (n + 2) * ($3)]" : "$1[$3][$2]",
               NAMES[reference->window], texts[0], texts[1]);
}

// Defines a kernel that does the loop's work, and returns its launch. The grid is too large.
static const char *launch_text(Sequence *sequence, const Loop *loop, const char *body)
{
    Generator *g = sequence->g;
    const char *name = keep(g, "%s_%d", sequence->name, ++sequence->kernel_count);
    const char *indices = "", *within = ".true.";
    for (int level = 0; level < loop->depth; level++) {
        const char *parts[] = {COUNTERS[level],
                               level ? "y" : "x",
                               value_text(g, loop->firsts[level], level),
                               value_text(g, loop->lasts[level], level),
                               keep(g, "%d", loop->steps[level]),
                               level ? indices : "",
                               level ? within : ".true."};
        indices =
            expand(g, "$6$1 = $3 + $5*((blockIdx%$2 - 1)*blockDim%$2 + threadIdx%$2 - 2)\n", parts);
        within = expand(g,
                        one_in(g, 2) ? "$7 .and. $1 >= $3 .and. $1 <= $4"
                                     : "$7 .and. .not. ($1 < $3 .or. $4 + 1 <= $1)",
                        parts);
    }
    sequence->kernels = FILL(
        g,
        "$1attributes(global) subroutine $2(p, q, w, s, n, m, step)\n  integer, target :: p(0:, "
        "0:), q(0:, 0:), w(0:, 0:)\n  integer, value :: s, n, m, step\n  integer :: i, j, "
        "z\n$3$4end subroutine\n",
        sequence->kernels, name, indented(g, indices),
        indented(g,
                 FILL(g, one_in(g, 2) ? "if ($1) then\n$2end if\n" : "if (.not. ($1)) return\n$2",
                      within, indented(g, body))));
    return FILL(g, "call $1<<<$2>>>(p, q, w, s, n, m, step)\n", name,
                loop->depth == 1 ? "3, 16" : "dim3(3, 6, 1), dim3(16, 4, 1)");
}

static const char *nest_text(Sequence *sequence, const Loop *loop, const char *body, bool reduces)
{
    Generator *g = sequence->g;
    const bool is_concurrent = g_str_equal(g->language, "stdpar");
    const char *controls = "", *depth = keep(g, "%d", loop->depth);
    if (loop->has_inner)
        body = SAY(g,
                   is_concurrent ? "block\ninteger :: z\ndo z = 1, step\n$1end do\nend block\n"
                                 : "do z = 1, step\n$1end do\n",
                   "for (int z = 1; z <= step; z++)\n$1", indented(g, body));
    const char *launch =
        sequence->launches_kernels && !reduces ? launch_text(sequence, loop, body) : NULL;
    for (int level = 0; level < loop->depth; level++) {
        const char *parts[] = {COUNTERS[level],
                               value_text(g, loop->firsts[level], level),
                               value_text(g, loop->lasts[level], level),
                               keep(g, "%d", loop->steps[level]),
                               indented(g, body),
                               controls};
        if (is_concurrent)
            controls = expand(g, level ? "$1 = $2:$3:$4, $6" : "$1 = $2:$3:$4", parts);
        else
            body = expand(g,
                          g->in_c ? "for (int $1 = $2; $1 <= $3; $1 += $4)\n$5"
                                  : "do $1 = $2, $3, $4\n$5end do\n",
                          parts);
    }
    if (launch)
        return FILL(g, "#ifdef __CUFC__\n$1#else\n$2#endif\n", launch, body);
    if (is_concurrent)
        return FILL(g, "do concurrent ($1)$2\n$3end do\n", controls,
                    reduces ? " LOCALITY(reduce(+:s))" : "", indented(g, body));
    if (g_str_has_suffix(g->language, "_c"))
        return FILL(g, "#pragma $1 collapse($2)$3\n$4",
                    g->is_openmp ? "omp target teams loop" : "acc parallel loop", depth,
                    reduces ? " reduction(+:s)" : "", body);
    if (g_str_equal(g->language, "acc"))
        return FILL(g, "!$acc parallel loop collapse($1)$2$3\n$4", depth,
                    reduces ? " reduction(+:s)" : "", sequence->is_async ? " async(1)" : "", body);
    return SAY(g, "!$cuf kernel do($1) <<<*, *>>>\n$2", "#pragma cuf kernel do($1)\n$2", depth,
               body);
}

static const char *section_text(Generator *g, const int *extents)
{
    const char *ranges[2];
    for (int axis = 0; axis < 2; axis++) {
        const int room = LIMITS[axis] - extents[axis], first = one_in(g, 2) ? pick(g, 2) : room;
        ranges[axis] = keep(g, "%s:%s", value_text(g, first, axis),
                            value_text(g, first + extents[axis], axis));
    }
    return FILL(g, "$1($2, $3)", NAMES[pick(g, WINDOWS)], ranges[0], ranges[1]);
}

static const char *steps_text(Sequence *sequence, int count, int depth)
{
    Generator *g = sequence->g;
    const bool is_cuf = g_str_equal(g->language, "cuf"), is_acc = g_str_equal(g->language, "acc");
    const char *lines = "";
    while (count-- > 0) {
        const Loop loop = choose_loop(sequence);
        const char *operands[OPERANDS], *step = NULL;
        for (int k = 0; k < OPERANDS; k++)
            operands[k] = reference_text(g, &loop.references[k]);
        const int kind = pick(g, 24), extents[] = {one_in(g, 3) ? 0 : NX - 1, NY - 1};
        if (kind == 0 && depth < 2)
            step = SAY(g, "if (mod(s, 3) /= 1) then\n$1end if\n", "if (s % 3 != 1) {\n$1}\n",
                       indented(g, steps_text(sequence, 2, depth + 1)));
        else if (kind == 1 && !depth)
            step = SAY(g, "do trip = 1, 3\n$1  if (mod(s + trip, 4) == 0) exit\nend do\n",
                       "for (int trip = 1; trip <= 3; trip++) {\n$1  if ((s + trip) % 4 == 0) "
                       "break;\n}\n",
                       indented(g, steps_text(sequence, 3, depth + 1)));
        else if (kind == 2 || kind == 3)
            step = SAY(g, "s = mod(5*s + @N, 97)\n", "s = (5 * s + @N) % 97;\n", NULL);
        else if (kind == 4 && !sequence->is_async)
            step = nest_text(sequence, &loop,
                             SAY(g, "s = s + mod($1, 2)\n", "s += $1 % 2;\n", operands[1]), true);
        else if (kind == 5 && !g->in_c && !is_acc)
            step = FILL(g, "s = $1(@N, @N)\n", NAMES[pick(g, WINDOWS)]);
        else if (kind == 6 && depth < 2)
            step = SAY(g, "if (mod(s, 2) == 0) then\n  call note(s)\n$1end if\n",
                       "if (s % 2 == 0) {\n  note(s);\n$1}\n",
                       indented(g, steps_text(sequence, 2, depth + 1)));
        else if (kind < 11 && (is_cuf || g_str_equal(g->language, "stdpar")))
            step = FILL(g, one_in(g, 3) ? "ASSIGN($1, $2)\n" : "ASSIGN($1, mod($2 + s, 97))\n",
                        section_text(g, extents), section_text(g, extents));
        else if (kind == 11) // an element that is stored twice
            step = nest_text(sequence, &loop,
                             SAY(g, "$1 = $2 + $3\n$1 = mod($1 + s, 97)\n",
                                 "$1 = $2 + $3, $1 = ($1 + s) % 97;\n", operands[0], operands[1],
                                 operands[2]),
                             false);
        else
            step = nest_text(sequence, &loop,
                             SAY(g, "$1 = mod(@N*$2 + $3 + s, 97)\n",
                                 "$1 = (@N * $2 + $3 + s) % 97;\n", operands[0], operands[1],
                                 operands[2]),
                             false);
        lines = keep(g, "%s%s", lines, step);
    }
    return lines;
}

const char *sequence_procedure(Generator *g, int seed, const char **call)
{
    const bool is_acc = g_str_equal(g->language, "acc");
    const char *actuals = "", *name = keep(g, "case_%d", seed);
    Sequence sequence = {g, .is_async = is_acc && one_in(g, 3), .name = name, .kernels = ""};
    sequence.launches_kernels = g_str_equal(g->language, "cuf") && one_in(g, 2);
    sequence.is_chain = one_in(g, 2);
    for (int k = 0; k < WINDOWS; k++) {
        const Window *window = &sequence.windows[k];
        sequence.windows[k] = (Window){{one_in(g, 4), one_in(g, 4)},
                                       one_in(g, 3) ? pick(g, PLANES) : k,
                                       !g->in_c && one_in(g, 8)};
        const char *x = keep(g, "%d", window->shifts[0]), *y = keep(g, "%d", window->shifts[1]);
        actuals = SAY(g,
                      window->is_reversed ? "$1$5g(n + $2:$2:-1, $3:m + $3, $4)"
                                          : "$1$5g($2:n + $2, $3:m + $3, $4)",
                      "$1$5(void *)&g[$4][$3][$2]", actuals, x, y, keep(g, "%d", window->plane),
                      k ? ", " : "");
    }
    g->regions = 6 + pick(g, 8);
    const char *lines = steps_text(&sequence, g->regions, 0);
    // No wait is put off the first time.
    *call =
        SAY(g,
            is_acc ? "!$acc data copy(g)\ncall $1($2)\ncall $1($2)\n!$acc wait\n!$acc end data\n"
                   : "call $1($2)\ncall $1($2)\n",
            "$1($2);\n$1($2);\n", name, actuals);
    return SAY(
        g,
        "#ifdef __CUFC__\n$3#endif\n"
        "subroutine $1(p, q, w)\n  integer, target DEVICE :: p(0:, 0:), q(0:, 0:), w(0:, 0:)\n"
        "  integer :: i, j, z, s, trip\n  s = @N\n$2  call note(s)\nend subroutine\n",
        "static void $1(row *p, int *q, int *w)\n{\n  int s = @N;\n$2  note(s);\n}\n", name,
        indented(g, lines), sequence.kernels);
}
