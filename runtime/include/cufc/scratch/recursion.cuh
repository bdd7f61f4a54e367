// Recursion of any depth on a stack of fixed size. The first frames of a recursion stay where they
// are. Below them lies a window: when that fills, its frames are set aside in the heap, the next
// call starts again at its top, and they are put back when that call returns.
#ifndef CUFC_RECURSION_CUH
#define CUFC_RECURSION_CUH

#include "cufc/plan.h"
#include "cufc/scratch/heap.cuh"

namespace cufc
{

constexpr int batch_bytes = 64; // that are copied at a time, so that their loads overlap

#if CUFC_ON_GPU

using stack_address = unsigned;
constexpr stack_address stack_scale = 1;

CUFC_INLINE stack_address address_in_stack(const void *local)
{
    return stack_address(__cvta_generic_to_local(local));
}

// Below all of the caller's frame.
CUFC_INLINE stack_address stack_pointer()
{
    unsigned long long pointer;
    asm volatile("stacksave.u64 %0;" : "=l"(pointer));
    return stack_address(pointer);
}

// No frame but its own may lie between the two instructions that move the stack pointer.
template <class Job> __device__ __noinline__ void run_at_top(Job *job)
{
    unsigned long long top = job->top, before;
    asm volatile("stacksave.u64 %0;" : "=l"(before));
    job->bottom = stack_address(before) / batch_bytes * batch_bytes;
    asm volatile("stackrestore.u64 %0;" ::"l"(top) : "memory");
    Job::run(job);
    asm volatile("stackrestore.u64 %0;" ::"l"(before) : "memory");
}

CUFC_INLINE void save_stack(unsigned long long from, stack_address to, unsigned long long *copy)
{
    for (; from < to; from += batch_bytes, copy += batch_bytes / 8) {
        unsigned long long batch[batch_bytes / 8];
#pragma unroll
        for (int k = 0; k < batch_bytes / 8; k++)
            asm volatile("ld.local.u64 %0, [%1];" : "=l"(batch[k]) : "l"(from + 8 * k) : "memory");
#pragma unroll
        for (int k = 0; k < batch_bytes / 8; k++)
            copy[k] = batch[k];
    }
}

CUFC_INLINE void restore_stack(unsigned long long from, stack_address to, unsigned long long *copy)
{
    for (; from < to; from += batch_bytes, copy += batch_bytes / 8) {
        unsigned long long batch[batch_bytes / 8];
#pragma unroll
        for (int k = 0; k < batch_bytes / 8; k++)
            batch[k] = copy[k];
#pragma unroll
        for (int k = 0; k < batch_bytes / 8; k++)
            asm volatile("st.local.u64 [%1], %0;" ::"l"(batch[k]), "l"(from + 8 * k) : "memory");
    }
}

#else

using stack_address = unsigned long long;
constexpr stack_address stack_scale = 24; // leaves room for signal handlers and the dynamic linker

CUFC_INLINE stack_address address_in_stack(const void *local)
{
    return stack_address(local);
}

inline __noinline__ stack_address stack_pointer()
{
    return stack_address(__builtin_frame_address(0));
}

template <class Job> void run_at_top(Job *job)
{
    cufc_cpu_run_at((char *)job->top, [](void *given) { Job::run((Job *)given); }, job);
}

inline void save_stack(stack_address from, stack_address to, unsigned long long *copy)
{
    memcpy(copy, (void *)from, to - from);
}

inline void restore_stack(stack_address from, stack_address to, unsigned long long *copy)
{
    memcpy((void *)from, copy, to - from);
}

#endif

// Somewhere in the caller's frame. It costs less than the stack pointer.
CUFC_INLINE stack_address stack_position()
{
    char mark;
    return address_in_stack(&mark);
}

template <class T> struct outcome {
    T value;
    template <class Call, class Stack> CUFC_INLINE void set(Call &call, Stack on)
    {
        value = call(on);
    }
    CUFC_INLINE T get() const { return value; }
};

template <> struct outcome<void> {
    template <class Call, class Stack> CUFC_INLINE void set(Call &call, Stack on) { call(on); }
    CUFC_INLINE void get() const {}
};

// Each procedure of a recursion hands this on to the next.
struct stack {
    static constexpr stack_address window = stack_scale * CUFC_STACK_WINDOW_BYTES;
    // The window's lower end. It is odd from the time that the window is emptied until a frame next
    // passes it, which is let go on: so a frame that is larger than the window still gets its turn.
    stack_address limit;

    CUFC_INLINE static stack here()
    {
        return {(stack_pointer() - stack_scale * CUFC_STACK_KEPT_BYTES - window) / batch_bytes *
                batch_bytes};
    }

    CUFC_INLINE bool is_full()
    {
        stack_address is_passed = stack_position() < limit, was_emptied = limit & is_passed;
        limit -= was_emptied;
        return __builtin_expect(is_passed != was_emptied, 0);
    }

    CUFC_INLINE stack_address top() const { return limit / 2 * 2 + window; }

    // The window is set aside in two halves, each by code whose own frame is in the other.
    template <class Call, class Result> struct alignas(16) descent {
        Call call;
        outcome<Result> result;
        stack_address lowest, bottom, middle, top; // `lowest` leaves room for the frames below

        CUFC_INLINE unsigned long long *copy_of(stack_address place)
        {
            return (unsigned long long *)(this + 1) + (place - lowest) / 8;
        }

        static __device__ __noinline__ void invoke(descent *job)
        {
            job->result.set(job->call, stack{job->top - window + 1});
        }

        static __device__ __noinline__ void run(descent *job)
        {
            save_stack(job->bottom, job->middle, job->copy_of(job->bottom));
            invoke(job);
            restore_stack(job->bottom, job->middle, job->copy_of(job->bottom));
        }

        static __device__ __noinline__ descent *make(stack_address top, purpose what, Call *call)
        {
            stack_address lowest = (stack_position() - 1024) / batch_bytes * batch_bytes;
            descent *job = (descent *)heap::allocate(heap::current(),
                                                     sizeof(descent) + top - lowest, false, what);
            memcpy((void *)&job->call, call, sizeof *call);
            job->bottom = job->lowest = lowest, job->top = top;
            job->middle = top - window / 2;
            save_stack(job->middle, top, job->copy_of(job->middle));
            run_at_top(job);
            restore_stack(job->middle, job->top, job->copy_of(job->middle));
            return job;
        }
    };

    // Makes the call in an empty window.
    template <class Call> CUFC_INLINE auto descend(purpose what, Call call) const
    {
        auto *job = descent<Call, decltype(call(*this))>::make(top(), what, &call);
        heap_owner owner = {&job};
        return job->result.get();
    }
};

// Where a procedure of a recursion keeps a variable that it lends to its callees: in its frame, or
// in the heap if that frame may be set aside.
template <class T> struct home {
    T in_frame, *place = &in_frame;

    CUFC_INLINE home(stack on, purpose what)
    {
        if (address_in_stack(&in_frame) < on.top())
            place = (T *)heap::allocate(heap::current(), sizeof(T), false, what);
    }

    CUFC_INLINE ~home()
    {
        if (place != &in_frame)
            heap::release(place);
    }

    CUFC_INLINE T &operator*() const { return *place; }
    CUFC_INLINE void set(const T &value) { memcpy((void *)place, &value, sizeof(T)); }
};

} // namespace cufc

#endif
