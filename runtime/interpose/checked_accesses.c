// Host code that is built with --check calls these before each load and store. They are the entry
// points of gcc's -fsanitize=thread, whose own library is not linked.
#include "check/host.h"

#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): gcc chose the names

void __tsan_init(void) {}

void __tsan_func_entry(void *caller)
{
    (void)caller;
    cufc_enter_frame(__builtin_frame_address(0));
}

void __tsan_func_exit(void)
{
    cufc_leave_frame();
}

#define UPDATE(bits, name)                                                                         \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *place, uint##bits##_t value,       \
                                                int order)                                         \
    {                                                                                              \
        (void)order;                                                                               \
        return __atomic_##name(place, value, __ATOMIC_SEQ_CST);                                    \
    }

// The compiler hands atomic operations over too. They are only carried out.
#define ATOMICS(bits)                                                                              \
    UPDATE(bits, fetch_add)                                                                        \
    UPDATE(bits, fetch_sub)                                                                        \
    UPDATE(bits, fetch_and)                                                                        \
    UPDATE(bits, fetch_or)                                                                         \
    UPDATE(bits, fetch_xor)                                                                        \
    UPDATE(bits, fetch_nand)                                                                       \
    uint##bits##_t __tsan_atomic##bits##_exchange(uint##bits##_t *place, uint##bits##_t value)     \
    {                                                                                              \
        return __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST);                                \
    }                                                                                              \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *place)                         \
    {                                                                                              \
        return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                           \
    }                                                                                              \
    void __tsan_atomic##bits##_store(uint##bits##_t *place, uint##bits##_t value)                  \
    {                                                                                              \
        __atomic_store_n(place, value, __ATOMIC_SEQ_CST);                                          \
    }                                                                                              \
    bool __tsan_atomic##bits##_compare_exchange_strong(uint##bits##_t *place, uint##bits##_t *old, \
                                                       uint##bits##_t value)                       \
    {                                                                                              \
        return __atomic_compare_exchange_n(place, old, value, false, __ATOMIC_SEQ_CST,             \
                                           __ATOMIC_SEQ_CST);                                      \
    }                                                                                              \
    bool __tsan_atomic##bits##_compare_exchange_weak(uint##bits##_t *place, uint##bits##_t *old,   \
                                                     uint##bits##_t value)                         \
    {                                                                                              \
        return __tsan_atomic##bits##_compare_exchange_strong(place, old, value);                   \
    }

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(void) {}

#define ACCESS(name, bytes, writes)                                                                \
    void __tsan_##name(void *address)                                                              \
    {                                                                                              \
        cufc_check_host_instruction(address, bytes, writes, __builtin_return_address(0));          \
    }
#define ACCESSES(bytes) ACCESS(read##bytes, bytes, false) ACCESS(write##bytes, bytes, true)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)

void __tsan_read_range(void *start, size_t bytes)
{
    cufc_check_host_access(start, bytes, false, __builtin_return_address(0));
}

void __tsan_write_range(void *start, size_t bytes)
{
    cufc_check_host_access(start, bytes, true, __builtin_return_address(0));
}

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
