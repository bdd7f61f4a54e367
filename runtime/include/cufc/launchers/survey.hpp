// Before a launch, a survey follows the kernel's call graph with intervals in place of integers, to
// bound every scratch array and every array's size.
#ifndef CUFC_SURVEY_HPP
#define CUFC_SURVEY_HPP

#include "cufc/kernel.h"
#include "cufc/launchers/range.hpp"
#include "cufc/platform/basics.cuh"

namespace cufc
{

// One dimension of an array. Without a stride, it follows on from the dimension before.
struct spaced {
    range extent, stride;
    explicit spaced(range count, range step = range()) : extent(count), stride(step) {}
};

// Multiplies a count for as long as it lives.
struct repeated {
    double &count, before;
    repeated(double &given, double times) : count(given), before(given) { count *= times; }
    ~repeated() { count = before; }
};

template <int Keys> struct survey_keys {
    int64_t keys[Keys + 1];

    explicit survey_keys(cufc_launch_request &request)
    {
        for (int64_t &key : keys)
            key = CUFC_KEY_VARIES;
        request.keys = keys;
    }
};

// Room for what a survey finds, tied to the request that carries it to the runtime.
template <int Arrays, int Keys> struct survey_results : survey_keys<Keys> {
    cufc_scratch_need needs[Arrays] = {};
    cufc_work work = {};

    survey_results(cufc_launch_request &request, cufc_scratch_frame &frame,
                   cufc_scratch_place *places)
        : survey_keys<Keys>(request)
    {
        request.needs = needs;
        request.work = &work;
        request.frame = &frame;
        request.places = places;
    }
};

// What a survey has charged for unrolled code.
struct charges {
    double operations, accesses;
    uint64_t arrays;
};

// What one survey has learnt of a procedure.
template <int Parameters> struct visits {
    uint64_t survey;
    int count;
    bool is_open;
    range seen[Parameters + 1], result; // over all visits
    charges for_each_copy;              // in the last
};

class survey
{
    const cufc_kernel &kernel;
    cufc_launch_request &request;
    // Each look at device memory waits for the stream, so the answers are kept.
    static constexpr int most_peeks = 16;
    const void *peeked_at[most_peeks];
    int64_t peeked[most_peeks];
    int peeks = 0;
    double copies = 1;                // of the code in hand, were the loops round it unrolled
    double times = 1;                 // that an item runs the code in hand
    double mean_width = 1, width = 1; // of the last divided loop to be entered
    charges charged = {};
    uint64_t serial = 0;

    static uint64_t next_serial()
    {
        static thread_local uint64_t count;
        return ++count;
    }

    static range size_on(const int32_t *sizes, int axis, int64_t most)
    {
        return sizes[axis] == CUFC_STAR ? range(1, most) : range(sizes[axis]);
    }

  public:
    survey(const cufc_kernel &described, cufc_launch_request &filled)
        : kernel(described), request(filled)
    {
    }

    // The runtime may reshape the blocks of a directive loop.
    range block_size(int axis) const
    {
        return kernel.depth ? range(1, 1024) : size_on(request.config->block, axis, 1024);
    }
    range grid_size(int axis) const
    {
        return kernel.depth ? range(1, INT32_MAX) : size_on(request.config->grid, axis, INT32_MAX);
    }
    range thread_index(int axis) const { return {0, block_size(axis).highest - 1}; }
    range block_index(int axis) const { return {0, grid_size(axis).highest - 1}; }

    range mapped(int level) const
    {
        const cufc_loop_bounds &loop = request.config->loops[level];
        return iterating(loop.first, loop.last, loop.step);
    }

    template <class T> range peek(const T *device_address)
    {
        for (int k = 0; k < peeks; k++)
            if (peeked_at[k] == device_address)
                return peeked[k];
        int64_t value = 0;
        if (!device_address || !cufc_peek(request.config, device_address, sizeof(T), &value))
            return range::unknown();
        value = T(value);
        if (peeks < most_peeks)
            peeked_at[peeks] = device_address, peeked[peeks++] = value;
        return value;
    }

    range key(int number, range value) const
    {
        for (int position = 0; position < kernel.key_count; position++)
            if (kernel.keys[position].number == number && value.is_bounded() &&
                value.lowest == value.highest)
                request.keys[position] = value.lowest;
        return value;
    }

    // `is_plain` says that 32 bits hold the size, whatever it is.
    template <class... Range> void declare(int array, bool is_plain, Range... extents) const
    {
        range elements = (greatest(extents, 0) * ...);
        int position = 0;
        while (kernel.arrays[position].number != array)
            position++;
        cufc_scratch_need &need = request.needs[position];
        need.fewest = need.most ? lesser(need.fewest, elements.lowest) : elements.lowest;
        need.most = greater(need.most, elements.is_bounded() ? elements.highest : INT64_MAX);
        need.may_be_vast = !is_plain && need.most >= INT32_MAX;
    }

    repeated repeat(range first, range last, range step)
    {
        return {copies, trips(first, last, step)};
    }

    // A loop whose trips are not known counts as a few.
    repeated runs(range first = 1, range last = range::unknown(), range step = 1)
    {
        constexpr double few_trips = 8;
        bool is_known = first.is_bounded() && last.is_bounded() && step.is_bounded();
        return {times, is_known ? trips(first, last, step) : few_trips};
    }

    // A loop whose trips the lanes divide.
    repeated divides(range first, range last, range step)
    {
        bool is_known = first.is_bounded() && last.is_bounded();
        mean_width = is_known ? trips(first, last, step) : 1;
        width = is_known ? double(((last - first + step) / step).highest) : 1;
        return runs(first, last, step);
    }

    template <cufc_doer By>
    void charge(double operations, double accesses, double bytes, double barriers, double waits,
                double reused) const
    {
        cufc_work &work = *request.work;
        work.operations[By] += operations *= times;
        work.accesses[By] += times * accesses;
        work.waits[By] += times * waits;
        work.reused += times * reused;
        work.bytes += times * bytes;
        work.barriers += times * barriers;
        if (By == CUFC_DIVIDED && mean_width > 0)
            work.span += operations / mean_width;
        if (By == CUFC_DIVIDED && operations > work.heaviest)
            work.heaviest = operations, work.width = width;
    }

    // Charges a stretch of code, which unrolling would copy, to the arrays whose bits are set.
    void unroll(uint64_t arrays, double operations, double accesses)
    {
        operations *= copies, accesses *= copies;
        charged = {charged.operations + operations, charged.accesses + accesses,
                   charged.arrays | arrays};
        for (int position = 0; position < kernel.array_count; position++)
            if (arrays >> kernel.arrays[position].number % 63 & 1) {
                request.needs[position].unrolled_size += operations;
                request.needs[position].accesses += accesses / __builtin_popcountll(arrays);
            }
    }

    // One call of a procedure's survey. The first few are followed as they come. Later ones are
    // followed only if an argument lies outside all that came before, and then for the whole span,
    // and in the end without bounds. So a launch takes time in proportion to its code.
    template <int Parameters> struct visit {
        static constexpr int exact_visits = 16, bounded_visits = 32;
        survey &whole;
        visits<Parameters> &known;
        charges outside = whole.charged;
        bool is_needless;
        range result;

        template <class... Range>
        visit(survey &in, visits<Parameters> &earlier, Range &...arguments)
            : whole(in), known(earlier)
        {
            bool is_new = known.count <= exact_visits;
            range *seen = known.seen;
            auto admit = [&](range &argument) {
                range before = *seen;
                *seen = either(before, argument.or_unknown());
                if (known.count >= bounded_visits)
                    *seen = {seen->lowest < before.lowest ? -range::limit : before.lowest,
                             seen->highest > before.highest ? range::limit : before.highest};
                is_new = is_new || seen->lowest < before.lowest || seen->highest > before.highest;
                argument = known.count < exact_visits ? argument : *seen;
                seen++;
            };
            (admit(arguments), ...);
            is_needless = known.is_open || !is_new;
            const charges &each = known.for_each_copy;
            if (known.is_open) {
                result = range::unknown();
            } else if (is_needless) {
                result = known.result;
                whole.unroll(each.arrays, each.operations, each.accesses);
            } else {
                known.count++, known.is_open = true;
                whole.charged = {};
            }
        }

        ~visit()
        {
            if (is_needless)
                return;
            const charges own = whole.charged;
            double copies = whole.copies > 0 ? whole.copies : 1;
            known.is_open = false;
            known.result = either(known.result, result);
            known.for_each_copy = {own.operations / copies, own.accesses / copies, own.arrays};
            whole.charged = {outside.operations + own.operations, outside.accesses + own.accesses,
                             outside.arrays | own.arrays};
        }
    };

    template <int Procedure, class... Range> visit<sizeof...(Range)> enter(Range &...arguments)
    {
        static thread_local visits<sizeof...(Range)> known;
        serial = serial ? serial : next_serial();
        if (known.survey != serial)
            known = {serial};
        return {*this, known, arguments...};
    }

    // Asks for wide offsets if a small array lies far out.
    void starts_at(range lower, range extent) const
    {
        range last = lower + extent;
        if (last.is_bounded() && (lower.lowest <= INT32_MIN || last.highest >= INT32_MAX))
            request.wide_index = true;
    }

    // Asks for wide offsets if those into the array at `base` may pass 2^31, when each element
    // counts as `parts`.
    template <class T, class... Shape>
    void spans(const T *base, int64_t parts, Shape... dimensions) const
    {
        if (!base || !kernel.source || kernel.source->index_bytes == sizeof(int64_t))
            return;
        const spaced shape[] = {dimensions...};
        double span = 0, following = 1;
        bool is_known = true;
        for (const spaced &each : shape) {
            bool follows_on = each.stride.lowest > each.stride.highest;
            is_known =
                is_known && each.extent.is_bounded() && (follows_on || each.stride.is_bounded());
            double stride = follows_on ? following : double(magnitude(each.stride).highest);
            following = stride * double(greater(each.extent.highest, 0));
            span += following - (following > 0 ? stride : 0);
        }
        if (!is_known)
            span = double(cufc_reach(base)) / sizeof(T);
        request.wide_index = request.wide_index || (span + 1) * double(parts) >= INT32_MAX;
    }

    // For arrays that the kernel finds in device memory and hands to its procedures.
    void spans_any_allocation(int64_t element_bytes) const
    {
        request.wide_index = request.wide_index || cufc_reach(nullptr) / element_bytes >= INT32_MAX;
    }
};

} // namespace cufc

#endif
