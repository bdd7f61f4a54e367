// Deals the iterations of a directive loop out to threads.
#ifndef CUFC_LOOPS_CUH
#define CUFC_LOOPS_CUH

#include "cufc/mapping.h"
#include "cufc/plan.h"
#include "cufc/platform/basics.cuh"
#include "cufc/platform/overlap.cuh"
#include "cufc/platform/special.cuh"

// Whether a loop's blocks have many threads. Tests set it on the CPU back end too.
#ifndef CUFC_MAPS_AS_GPU
#define CUFC_MAPS_AS_GPU CUFC_ON_GPU
#endif

// For the body of a loop's kernel.
#define CUFC_MAPPING_PLAN() cufc_args.cufc_mapping
#define CUFC_HAS_POINTS() cufc_points.are_several
#define CUFC_POINT(point, level) cufc_points.indices[point][level]

namespace cufc
{

constexpr int warp_lanes = 32;

// Between the points of a thread in a filter. Close points share their loads, but only where the
// taps are unrolled, and it takes many taps to repay the scattered stores.
CUFC_INLINE constexpr int filter_spacing()
{
    return CUFC_HAS_BOUNDS_UP_TO(40) && !CUFC_HAS_BOUNDS_UP_TO(15) ? 2 : CUFC_BLOCKED_THREADS;
}

// A mapped loop whose variable has type T. Step is 0 where it is known only at run time.
template <class T, long long Step> struct axis {
    CUFC_INLINE static T step(const cufc_axis &bounds) { return Step ? T(Step) : T(bounds.step); }

    // Unsigned arithmetic cannot overflow. With a unit step neither can a signed offset, which lets
    // the compiler see that neighbouring iterations have neighbouring addresses.
    CUFC_INLINE static T at(const cufc_axis &bounds, index position, int ahead)
    {
        using Unsigned = unsigned_for<T>;
        constexpr bool is_unit = Step == 1 || Step == -1;
        Unsigned steps = Unsigned(position) + Unsigned(is_unit ? 0 : ahead);
        T start = T(Unsigned(bounds.first) + steps * Unsigned(step(bounds)));
        return is_unit ? T(start + ahead * int(Step)) : start;
    }
};

enum class schedule {
    one_tile,   // the grid has a block for each tile
    many_tiles, // a fixed number of blocks share the tiles, so that reductions have few partials
    user_grid,  // each axis strides over the grid that the user chose
};

// The points of a whole block, on the first two axes.
struct block_frame {
    long long first[2]; // indices
    int edge[2];        // how many positions further on the last lie
    bool is_inside;     // otherwise this thread has no points, and repeats others'
};

// The iterations that a thread runs together.
template <int Count, int Depth> struct points {
    static constexpr bool are_several = Count > 1;
    long long indices[Count][Depth];
    block_frame frame;
};

// A body that takes points, and the indices of the first. A large launch gives each thread a block
// of Across by Down, unless those are 0. A body that HasPanels needs all the threads of a block.
template <int Across, int Down, bool HasPanels, class Body> struct jammed_body {
    Body body;

    template <class... Index> CUFC_INLINE void operator()(Index... indices)
    {
        body(points<1, sizeof...(Index)>{}, indices...);
    }
};

template <int Across, int Down, bool HasPanels = false, class Body>
CUFC_INLINE jammed_body<Across, Down, HasPanels, Body> jammed(Body body)
{
    return {body};
}

template <int Work, class Sequence, class... Axis> struct nest_of;

CUFC_INLINE index quotient_by(index number, const cufc_divisor &divisor)
{
    if constexpr (sizeof(index) == 8)
        return index(__umul64hi(2 * (unsigned long long)number, divisor.multiplier) >>
                     divisor.shift);
    const unsigned multiplier = unsigned((divisor.multiplier + ~0U) >> 32);
    return index(__umulhi(2 * unsigned(number), multiplier) >> divisor.shift);
}

// A thread does up to Work iterations at a time, so that their loads overlap: consecutive ones of
// the outermost of the first three axes, where stencils reuse what they load, or in a single loop
// one block apart.
template <int Work, int... K, class... Axis> struct nest_of<Work, sequence<K...>, Axis...> {
    static constexpr int depth = sizeof...(Axis);
    static constexpr int work_axis = depth < 3 ? depth - 1 : 2;
    static constexpr int work_spacing = depth == 1 ? CUFC_LOOP_BLOCK : 1;

    template <int Along, class Body>
    CUFC_INLINE static void visit(const cufc_axis *axes, const index *position, int ahead,
                                  Body &body)
    {
        body(Axis::at(axes[K], position[K], K == Along ? ahead : 0)...);
    }

    // Runs Count points, each of which is `spacing` further on the axis Along than its position.
    template <int Count, int Along, class Position, class Body>
    CUFC_INLINE static void visit_all(const cufc_axis *axes, Position position, int spacing,
                                      Body &body)
    {
#pragma unroll
        for (int point = 0; point < Count; point++)
            visit<Along>(axes, position(point), point * spacing, body);
    }

    template <int Count, int Along, class Position, int Across, int Down, bool HasPanels,
              class Body>
    CUFC_INLINE static void visit_all(const cufc_axis *axes, Position position, int spacing,
                                      jammed_body<Across, Down, HasPanels, Body> &jammed,
                                      const block_frame &frame = {})
    {
        points<Count, depth> all;
        all.frame = frame;
#pragma unroll
        for (int point = 0; point < Count; point++)
            ((all.indices[point][K] =
                  Axis::at(axes[K], position(point)[K], K == Along ? point * spacing : 0)),
             ...);
        jammed.body(all, Axis::at(axes[K], position(0)[K], 0)...);
    }

    // Returns whether the launch has blocks of points. Its rows of threads lie along z, so that a
    // team has one lane.
    template <class Body>
    CUFC_INLINE static bool visit_block(const cufc_loop_plan &, const cufc_axis *, Body &)
    {
        return false;
    }

    template <int Across, int Down, bool HasPanels, class Body>
    CUFC_INLINE static bool visit_block(const cufc_loop_plan &plan, const cufc_axis *axes,
                                        jammed_body<Across, Down, HasPanels, Body> &body)
    {
        if constexpr (Across > 0) {
            if (plan.work == 1)
                return false;
            constexpr bool is_filter = depth == 1 && Down > 1;
            const int sides[] = {int(blockDim.x * (is_filter ? Down : Across)),
                                 int(blockDim.z * Down)};
            int threads[] = {int(threadIdx.x), int(threadIdx.z)};
            // Shared memory serves wide loads twice as fast where pairs of lanes read the same.
            if (HasPanels && blockDim.z == CUFC_PANEL_THREADS) {
                threads[0] = int(threadIdx.x / 2 + threadIdx.z % 2 * (CUFC_PANEL_THREADS / 2));
                threads[1] = int(threadIdx.z / 2 * 2 + threadIdx.x % 2);
            }
            threads[1] *= Down;
            if (is_filter)
                threads[0] += threads[0] / filter_spacing() * filter_spacing() * (Down - 1);
            index tile = index(plan.origin[0]) + block_index(plan.backwards).x, first[depth];
            block_frame frame = {{}, {}, true};
            int room[] = {1, 1}; // the positions from the thread's first to the edge
#pragma unroll
            for (int k = 0; k < depth; k++) {
                const index count = index(axes[k].count);
                const index tiles = k < 2 ? (count - 1) / sides[k] + 1 : count;
                first[k] = (k + 1 < depth ? tile % tiles : tile) * (k < 2 ? sides[k] : 1);
                tile /= tiles;
                if (k >= 2)
                    continue;
                frame.first[k] = axes[k].first + first[k];
                frame.edge[k] = int(min<index>(count - first[k], sides[k])) - 1;
                frame.is_inside &= threads[k] <= frame.edge[k];
                const int own = HasPanels ? min(threads[k], frame.edge[k]) : threads[k];
                first[k] += own;
                room[k] = frame.edge[k] + 1 - own;
            }
            if (HasPanels || frame.is_inside)
                visit_block_from(axes, first, room, frame, body);
        }
        return Across > 0;
    }

    // At an edge, a wide block repeats the thread's first row or column in place of the missing.
    template <int Across, int Down, bool HasPanels, class Body>
    CUFC_INLINE static void visit_block_from(const cufc_axis *axes, const index *first,
                                             const int *room, const block_frame &frame,
                                             jammed_body<Across, Down, HasPanels, Body> &body)
    {
        if constexpr (Across > 1) {
            index positions[Across * Down][depth];
#pragma unroll
            for (int point = 0; point < Across * Down; point++) {
                const int right = point % Across * int(blockDim.x), down = point / Across;
                ((positions[point][K] = first[K]), ...);
                positions[point][0] += right < room[0] ? right : 0;
                if constexpr (depth > 1)
                    positions[point][1] += down < room[1] ? down : 0;
            }
            visit_all<Across * Down, 0>(
                axes, [&](int point) { return positions[point]; }, 0, body, frame);
        } else {
            constexpr int level = depth > 1, spacing = level ? 1 : filter_spacing();
            if (room[level] > (Down - 1) * spacing) {
                visit_all<Down, level>(
                    axes, [&](int) { return first; }, spacing, body);
                return;
            }
#pragma unroll 1
            for (int ahead = 0; ahead < room[level]; ahead += spacing)
                visit<level>(axes, first, ahead, body);
        }
    }

    CUFC_INLINE static void locate(const cufc_loop_plan &plan, const cufc_axis *axes, index x,
                                   index y, index z, index *position)
    {
        int work = Work > 1 ? int(plan.work) : 1;
        position[0] = x * int(blockDim.x) * (depth == 1 ? work : 1) + int(threadIdx.x);
        if constexpr (depth > 1)
            position[1] = (y * int(blockDim.y) + int(threadIdx.y)) * (depth == 2 ? work : 1);
        if constexpr (depth > 3) {
            index outer = z / index(plan.third_axis_tiles);
            z -= outer * index(plan.third_axis_tiles);
#pragma unroll
            for (int k = 3; k < depth - 1; k++) {
                position[k] = outer % index(axes[k].count);
                outer /= index(axes[k].count);
            }
            position[depth - 1] = outer;
        }
        if constexpr (depth > 2)
            position[2] = (z * int(blockDim.z) + int(threadIdx.z)) * work;
    }

    template <class Body>
    CUFC_INLINE static void visit_tile(const cufc_loop_plan &plan, const cufc_axis *axes, index x,
                                       index y, index z, Body &body)
    {
        index position[depth];
        locate(plan, axes, x, y, z, position);
        if (((K < 3 && position[K] >= index(axes[K].count)) || ...))
            return;
        if constexpr (Work == 1) {
            visit<work_axis>(axes, position, 0, body);
        } else {
            index left = index(axes[work_axis].count) - position[work_axis];
            if (plan.work == Work && left > (Work - 1) * work_spacing) {
                visit_all<Work, work_axis>(
                    axes, [&](int) { return position; }, work_spacing, body);
                return;
            }
            int end = int(min<index>(left, plan.work * work_spacing));
#pragma unroll 1
            for (int ahead = 0; ahead < end; ahead += work_spacing)
                visit<work_axis>(axes, position, ahead, body);
        }
    }

    template <class Body>
    CUFC_INLINE static void visit_many_tiles(const cufc_loop_plan &plan, const cufc_axis *axes,
                                             Body &body)
    {
        for (index tile = blockIdx.x; tile < index(plan.tile_count); tile += gridDim.x) {
            index row = depth > 1 ? tile / index(plan.tiles[0]) : 0;
            index plane = depth > 2 ? row / index(plan.tiles[1]) : 0;
            visit_tile(plan, axes, tile - row * index(plan.tiles[0]),
                       row - plane * index(plan.tiles[1]), plane, body);
        }
    }

    template <class Body>
    CUFC_INLINE static void visit_user_grid(const cufc_loop_plan &plan, const cufc_axis *axes,
                                            Body &body)
    {
        for (index z = blockIdx.z; z < (depth > 2 ? index(plan.tiles[2]) : 1); z += gridDim.z)
            for (index y = blockIdx.y; y < (depth > 1 ? index(plan.tiles[1]) : 1); y += gridDim.y)
                for (index x = blockIdx.x; x < index(plan.tiles[0]); x += gridDim.x)
                    visit_tile(plan, axes, x, y, z, body);
    }

    // The positions of the unit with this number, the first axis varying fastest.
    CUFC_INLINE static void unravel(const cufc_divisor *divisors, index unit, index *position)
    {
#pragma unroll
        for (int k = 0; k + 1 < depth; k++) {
            const index outer = quotient_by(unit, divisors[k]);
            position[k] = unit - outer * index(divisors[k].value);
            unit = outer;
        }
        position[depth - 1] = unit;
    }

    // A unit is an iteration, or in the crossed order a block's worth of them. Threads do Work of
    // them at a time unless one is missing.
    template <cufc_order Order, class Body>
    CUFC_INLINE static void visit_units(const cufc_loop_plan &plan, const cufc_axis *axes,
                                        const cufc_divisor *divisors, index tile, Body &body)
    {
        constexpr int spacing = Order == CUFC_ORDER_FLAT ? CUFC_LOOP_BLOCK : 1;
        const int work = Work > 1 ? int(plan.work) : 1;
        const index first =
            Order == CUFC_ORDER_TEAMS
                ? (tile * int(blockDim.z) + int(threadIdx.z)) * int(blockDim.x) + int(threadIdx.x)
                : tile * (work * spacing) + (Order == CUFC_ORDER_FLAT ? int(threadIdx.x) : 0);
        const auto exists = [&](int ahead, index *position) {
            unravel(divisors, first + ahead * spacing, position);
            bool is_inside = first + ahead * spacing < index(plan.units);
            if constexpr (Order == CUFC_ORDER_CROSSED) {
                position[0] = position[0] * int(blockDim.x) + int(threadIdx.x);
                position[1] = position[1] * int(blockDim.y) + int(threadIdx.y);
                is_inside &=
                    (position[0] < index(axes[0].count)) & (position[1] < index(axes[1].count));
            }
            return is_inside;
        };
        index positions[Work][depth];
        if constexpr (Work > 1) {
            bool are_all_there = work == Work;
#pragma unroll
            for (int ahead = 0; ahead < Work; ahead++)
                are_all_there &= exists(ahead, positions[ahead]);
            if (are_all_there) {
                visit_all<Work, 0>(
                    axes, [&](int point) { return positions[point]; }, 0, body);
                return;
            }
        }
#pragma unroll 1
        for (int ahead = 0; ahead < work; ahead++)
            if (exists(ahead, positions[0]))
                visit<0>(axes, positions[0], 0, body);
    }

    // On the CPU a block is one thread, which takes an even share of the iterations, in order.
    template <class Body>
    CUFC_INLINE static void visit_share(const cufc_loop_plan &plan, const cufc_axis *given,
                                        Body &body)
    {
        const cufc_axis axes[depth] = {given[K]...};
        const index longest_run = 1 << 30, total = index(plan.tile_count), blocks = gridDim.x;
        index left = total / blocks + (blockIdx.x < total % blocks), position[depth];
        index start = total / blocks * blockIdx.x + min<index>(blockIdx.x, total % blocks);
        ((position[K] = start % index(axes[K].count), start /= index(axes[K].count)), ...);
        while (left > 0) {
            int run = int(min(min(left, longest_run), index(axes[0].count) - position[0]));
            for (int ahead = 0; ahead < run; ahead++)
                visit<0>(axes, position, ahead, body);
            left -= run;
            position[0] += run;
            for (int k = 0; k + 1 < depth && position[k] == index(axes[k].count); k++) {
                position[k] = 0;
                position[k + 1]++;
            }
        }
    }
};

template <schedule Schedule, int Work, class... Axis, class Body>
CUFC_INLINE void for_each_iteration(const cufc_loop_plan &plan, const cufc_axis *axes, Body body)
{
    using nest = nest_of<Work, typename count_up<sizeof...(Axis)>::type, Axis...>;
    if constexpr (Schedule == schedule::user_grid)
        nest::visit_user_grid(plan, axes, body);
    else if constexpr (!CUFC_MAPS_AS_GPU)
        nest::visit_share(plan, axes, body);
    else if constexpr (Schedule == schedule::many_tiles)
        nest::visit_many_tiles(plan, axes, body);
    else if (!nest::visit_block(plan, axes, body)) {
        const uint3 block = block_index(plan.backwards);
        nest::visit_tile(plan, axes, index(plan.origin[0]) + block.x, plan.origin[1] + block.y,
                         index(plan.origin[2]) + block.z, body);
    }
}

// Likewise, in any order but CUFC_ORDER_BOXES.
template <cufc_order Order, schedule Schedule, int Work, class... Axis, class Body>
CUFC_INLINE void for_each_in_order(const cufc_loop_plan &plan, const cufc_axis *axes,
                                   const cufc_divisor *divisors, Body body)
{
    using nest = nest_of<Work, typename count_up<sizeof...(Axis)>::type, Axis...>;
    if constexpr (!CUFC_MAPS_AS_GPU)
        nest::visit_share(plan, axes, body);
    else if constexpr (Schedule == schedule::many_tiles)
        for (index tile = blockIdx.x; tile < index(plan.tile_count); tile += gridDim.x)
            nest::template visit_units<Order>(plan, axes, divisors, tile, body);
    else if (!nest::visit_block(plan, axes, body))
        nest::template visit_units<Order>(
            plan, axes, divisors, index(plan.origin[0]) + block_index(plan.backwards).x, body);
}

} // namespace cufc

#endif
