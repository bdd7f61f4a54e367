// Recursion of any depth on a stack of fixed size. The first frames of a recursion stay where they
// are. Below them lies a window: when that fills, its frames are set aside in the heap, the next
// call starts again at its top, and they are put back when that call returns.
#ifndef CUFC_RECURSION_CUH
#define CUFC_RECURSION_CUH

#include "cufc/heap.cuh"
#include "cufc/plan.h"

namespace cufc
{

using stack_address = unsigned long long;

#if CUFC_ON_GPU

constexpr stack_address stack_scale = 1;

CUFC_INLINE stack_address stack_pointer()
{
    stack_address pointer;
    asm volatile("stacksave.u64 %0;" : "=l"(pointer));
    return pointer;
}

template <class Job> CUFC_INLINE void run_at(stack_address top, Job *job)
{
    stack_address before = stack_pointer();
    asm volatile("stackrestore.u64 %0;" ::"l"(top) : "memory");
    Job::run(job);
    asm volatile("stackrestore.u64 %0;" ::"l"(before) : "memory");
}

CUFC_INLINE void save_stack(stack_address from, stack_address to, unsigned long long *copy)
{
    for (; from < to; from += 8, copy++)
        asm volatile("ld.local.u64 %0, [%1];" : "=l"(*copy) : "l"(from) : "memory");
}

CUFC_INLINE void restore_stack(stack_address from, stack_address to, unsigned long long *copy)
{
    for (; from < to; from += 8, copy++)
        asm volatile("st.local.u64 [%1], %0;" ::"l"(*copy), "l"(from) : "memory");
}

#else

constexpr stack_address stack_scale = 24; // leaves room for signal handlers and the dynamic linker

// A little too low, which covers the frame of the function that asks.
inline __noinline__ stack_address stack_pointer()
{
    return stack_address(__builtin_frame_address(0)) - 1024;
}

template <class Job> CUFC_INLINE void run_at(stack_address top, Job *job)
{
    cufc_cpu_run_at((char *)top, [](void *given) { Job::run((Job *)given); }, job);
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
    stack_address top; // of the window; odd until the first call after it was emptied

    CUFC_INLINE static stack here()
    {
        return {(stack_pointer() - stack_scale * CUFC_STACK_KEPT_BYTES) & ~15ULL};
    }

    // A frame that is larger than the window still gets its turn.
    CUFC_INLINE bool is_full()
    {
        bool was_emptied = top & 1;
        top &= ~1ULL;
        return !was_emptied && stack_pointer() + stack_scale * CUFC_STACK_WINDOW_BYTES < top;
    }

    // The window is set aside in two halves, each by code whose own frame is in the other.
    template <class Call, class Result> struct alignas(16) descent {
        Call call;
        outcome<Result> result;
        stack_address bottom, middle, top;

        CUFC_INLINE unsigned long long *copy_of(stack_address place)
        {
            return (unsigned long long *)(this + 1) + (place - bottom) / 8;
        }

        static __device__ __noinline__ void invoke(descent *job)
        {
            job->result.set(job->call, stack{job->top | 1});
        }

        static __device__ __noinline__ void run(descent *job)
        {
            save_stack(job->bottom, job->middle, job->copy_of(job->bottom));
            invoke(job);
            restore_stack(job->bottom, job->middle, job->copy_of(job->bottom));
        }

        static __device__ __noinline__ descent *make(stack_address top, purpose what, Call *call)
        {
            stack_address bottom = stack_pointer() & ~15ULL;
            descent *job = (descent *)heap::allocate(heap::current(),
                                                     sizeof(descent) + top - bottom, false, what);
            memcpy((void *)&job->call, call, sizeof *call);
            job->bottom = bottom, job->top = top;
            job->middle = top - stack_scale * CUFC_STACK_WINDOW_BYTES / 2;
            save_stack(job->middle, top, job->copy_of(job->middle));
            run_at(top, job);
            restore_stack(job->middle, job->top, job->copy_of(job->middle));
            return job;
        }
    };

    // Makes the call in an empty window.
    template <class Call> CUFC_INLINE auto descend(purpose what, Call call) const
    {
        auto *job = descent<Call, decltype(call(*this))>::make(top, what, &call);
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
        if (stack_pointer() < on.top)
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
