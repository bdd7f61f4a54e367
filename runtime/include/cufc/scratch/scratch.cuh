// Storage for automatic arrays. In the pool and in shared memory the threads of a warp
// interleave their elements, so that a warp's access is one transaction at a constant offset. An
// array that outgrows the place that its launch gave it spills to the heap.
#ifndef CUFC_SCRATCH_CUH
#define CUFC_SCRATCH_CUH

#include "cufc/language/array.cuh"
#include "cufc/language/stop.cuh"
#include "cufc/plan.h"
#include "cufc/platform/special.cuh"
#include "cufc/scratch/heap.cuh"

#if !CUFC_ON_GPU
#include "cufc/kernel.h"
#endif

namespace cufc
{

#if CUFC_ON_GPU

struct slot_record {
    unsigned slot, holders;
};

CUFC_INLINE slot_record &block_slot()
{
    __shared__ slot_record record;
    return record;
}

// Starts at the slot that the previous block in this place on the processor has just left,
// which is free and still in the cache.
CUFC_INLINE unsigned take_slot(const cufc_scratch_frame &frame)
{
    unsigned processor, warp;
    asm("mov.u32 %0, %%smid;" : "=r"(processor));
    asm("mov.u32 %0, %%warpid;" : "=r"(warp));
    unsigned place = warp / ((threads_per_block() + lanes - 1) / lanes) % frame.slots_per_processor;
    unsigned first = (processor * frame.slots_per_processor + place) % frame.slots, slot = first;
    while (atomicCAS(&frame.slot_taken[slot], 0U, 1U) != 0) {
        slot = slot + 1 == frame.slots ? 0 : slot + 1;
        if (slot == first)
            __nanosleep(2000);
    }
    return slot;
}

// Holds the block's slot of the pool for as long as any of its threads runs.
struct pool_lease {
    unsigned *slot_taken;

    CUFC_INLINE explicit pool_lease(const cufc_scratch_frame &frame)
        : slot_taken(may_use_pool ? frame.slot_taken : nullptr)
    {
        if (!slot_taken)
            return;
        if (thread_rank() == 0)
            block_slot() = {take_slot(frame), threads_per_block()};
        __syncthreads();
    }

    CUFC_INLINE ~pool_lease()
    {
        if (!slot_taken)
            return;
        __threadfence_block();
        if (atomicSub(&block_slot().holders, 1U) == 1) {
            __threadfence();
            atomicExch(&slot_taken[block_slot().slot], 0U);
        }
    }
};

CUFC_INLINE unsigned pool_slot(const cufc_scratch_frame &frame)
{
    return frame.slot_taken ? block_slot().slot : block_in_grid();
}

CUFC_INLINE long long capacity_of(const cufc_scratch_place &place)
{
    return place.capacity;
}

#else

struct pool_lease {
    CUFC_INLINE explicit pool_lease(const cufc_scratch_frame &) {}
};

CUFC_INLINE unsigned pool_slot(const cufc_scratch_frame &)
{
    return worker();
}

// A worker that joined a running launch has no slot, so its arrays spill.
CUFC_INLINE long long capacity_of(const cufc_scratch_place &place)
{
    return worker() < 0 ? -1 : place.capacity;
}

#endif

CUFC_INLINE char *in_pool(const cufc_scratch_frame &frame, const cufc_scratch_place &place)
{
    unsigned thread = thread_rank();
    return frame.pool + pool_slot(frame) * frame.slot_bytes +
           thread / lanes * frame.pool_warp_bytes + place.start + thread % lanes * place.lane_bytes;
}

CUFC_INLINE char *in_shared(const cufc_scratch_frame &frame, const cufc_scratch_place &place)
{
    unsigned thread = thread_rank();
    return dynamic_shared() + (frame.shared_start + thread / lanes * frame.shared_warp_bytes +
                               unsigned(place.start) + thread % lanes * unsigned(place.lane_bytes));
}

// Tells the host, which knows the array's name and line, and fails the launch.
CUFC_INLINE void overflow(const cufc_scratch_frame &frame, const cufc_scratch_place &place,
                          long long elements, long long capacity)
{
    await_turn_to_fail();
    volatile cufc_overflow *record = frame.overflow;
#if !CUFC_ON_GPU
    while (__atomic_exchange_n(&record->claimed, 1, __ATOMIC_ACQ_REL)) {
    }
#endif
    record->kernel = frame.kernel;
    record->elements = elements;
    record->capacity = capacity;
    record->position = place.position;
    record->complete = 1;
    __threadfence_system();
#if !CUFC_ON_GPU
    cufc_report_overflow();
#endif
    trap();
}

// The arguments of a procedure that is called from another file: all its arrays spill.
template <int Arrays> struct unplanned {
    cufc_scratch_place cufc_places[Arrays];
    cufc_scratch_frame cufc_frame = {};
    cufc_heap *cufc_device_heap = heap::current();

    CUFC_INLINE unplanned()
    {
        for (cufc_scratch_place &place : cufc_places)
            place = {0, 0, -1};
    }
};

template <bool IsPossible> struct spill {
};

template <> struct spill<true> {
    void *memory = nullptr;

    template <class T, int Rank, class Index>
    CUFC_INLINE void take(array<T, Rank, Index> &view, cufc_heap *from, purpose what)
    {
        if (item::lanes > 1)
            stop(what.site, "'%s' has outgrown the room that its lanes share\n", what.name);
        if (sizeof(Index) < 8 && view.size() > 0x7fffffff)
            stop(what.site, "'%s' needs 64-bit offsets; build with -Mlarge_arrays\n", what.name);
        if (view.size())
            memory = heap::allocate(from, view.size() * sizeof(T), false, what);
        view.base = memory ? (T *)memory : (T *)alignof(T); // null would mean that it is absent
    }

    CUFC_INLINE ~spill()
    {
        if (memory)
            heap::release(memory);
    }
};

// What the translator knows of an array's size.
enum class sizing { foreseen, unforeseen, bounded };

template <int Array, sizing Size>
constexpr bool may_spill = choice_of<Array>.may_spill ||
                           (Size == sizing::unforeseen && !is_special);

// The view of an array whose first `OnChip` elements lie in shared memory, and the rest in local.
template <class T, int Rank, int OnChip> struct split_array : array<T, Rank> {
    using array<T, Rank>::array;
    T *rest;

    template <class... Subscript> CUFC_INLINE T &operator()(Subscript... subscripts) const
    {
        const index offset = this->offset_of(subscripts...);
        return *(offset < OnChip ? this->base + offset * item::per_block
                                 : rest + (offset - OnChip));
    }
};

template <class T, int Rank, int OnChip> struct view_for {
    using type = split_array<T, Rank, OnChip>;
};

template <class T, int Rank> struct view_for<T, Rank, 0> {
    using type = array<T, Rank>;
};

template <class T, int Rank, int Array>
using splittable = typename view_for<T, Rank, choice_of<Array>.on_chip>::type;

// Gives `view` its memory. Bound is the size that even the general kernel compiles in, or 0.
template <class T, int Array, sizing Size, bool Adjacent, long long Bound>
struct scratch : spill<may_spill<Array, Size>> {
    static constexpr array_choice choice = choice_of<Array>;
    static constexpr cufc_placement placement =
        cufc_placement( // CUDA 12.0 takes the choice for an int
            Bound && choice.placement != CUFC_PLACE_SHARED ? CUFC_PLACE_FIXED : choice.placement);
    static constexpr long long fixed_capacity = choice.placement ? choice.capacity : Bound;
    static constexpr long long local_capacity =
        placement == CUFC_PLACE_FIXED || choice.on_chip ? fixed_capacity - choice.on_chip : 0;
    T elements[local_capacity ? local_capacity : 1];

    template <class View, class Arguments>
    CUFC_INLINE scratch(View &view, const Arguments &arguments, int position, purpose what)
    {
        const cufc_scratch_frame &frame = arguments.cufc_frame;
        const cufc_scratch_place &place = arguments.cufc_places[position];
        long long capacity = placement == CUFC_PLACE_FIXED || item::is_regrouped
                                 ? fixed_capacity
                                 : capacity_of(place);
        if (view.size() > capacity) {
            if constexpr (may_spill<Array, Size>)
                if (Size != sizing::bounded || capacity < 0) {
                    this->take(view, arguments.cufc_device_heap, what);
                    return;
                }
            overflow(frame, place, view.size(), capacity);
        }
        if constexpr (placement == CUFC_PLACE_FIXED) {
            view.base = elements;
        } else if constexpr (item::is_regrouped) {
            view.base = (T *)(dynamic_shared() + choice.start + item::slot() * choice.lane_bytes);
            if constexpr (choice.on_chip)
                view.rest = elements;
            else
                view.spread(Adjacent ? 1 : item::per_block);
        } else {
            int chosen = placement == CUFC_PLACE_AUTO ? place.placement : placement;
            view.base = (T *)(chosen == CUFC_PLACE_SHARED ? in_shared(frame, place)
                                                          : in_pool(frame, place));
            view.spread(Adjacent ? 1 : lanes);
        }
    }
};

// An array of a recursive procedure. Its instances are stacked in the thread's reserve, behind a
// header that counts the elements in use.
CUFC_INLINE void empty_stack(const cufc_scratch_frame &frame, const cufc_scratch_place &place)
{
    if (capacity_of(place) >= 0)
        *(long long *)in_pool(frame, place) = 0;
}

template <class T> struct stacked_scratch : spill<true> {
    long long *used = nullptr, before;

    template <class View, class Arguments>
    CUFC_INLINE stacked_scratch(View &view, const Arguments &arguments, int position, purpose what)
    {
        const cufc_scratch_place &place = arguments.cufc_places[position];
        long long *header =
            capacity_of(place) < 0 ? nullptr : (long long *)in_pool(arguments.cufc_frame, place);
        if (!header || (before = *header) + view.size() > place.capacity) {
            take(view, arguments.cufc_device_heap, what);
            return;
        }
        view.base = (T *)((char *)header + CUFC_STACK_HEADER_BYTES) + before;
        *(used = header) = before + view.size();
    }

    CUFC_INLINE ~stacked_scratch()
    {
        if (used)
            *used = before;
    }
};

} // namespace cufc

#endif
