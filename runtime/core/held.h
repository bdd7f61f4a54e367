// Work that this thread has yet to give the device, and a wait that it owes.
//
// Host code opens a stretch round statements that cannot observe the device. Inside it, loops are
// held back so that several can share a launch (launch/batches), and a region's closing wait is put
// off. The runtime's own calls are the only observers left, so each of them catches up first.
#ifndef CUFC_CORE_HELD_H
#define CUFC_CORE_HELD_H

#include <cuda_runtime.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Which waits a stretch may put off. The translator's IrDeferral has the same values.
typedef enum {
    CUFC_DEFERS_NO_WAIT,
    CUFC_DEFERS_UNSHARED, // those of regions that reach no memory which the host can read
    CUFC_DEFERS_ANY_WAIT,
    CUFC_PAUSES, // no stretch, but a gap in one
} cufc_deferral;

// Added to that where the stretch's host code assigns only plain scalars.
enum { CUFC_LEAVES_ARRAYS = 4 };

// Stretches nest, and the outermost since the last pause counts.
void cufc_begin_stretch(int terms);
void cufc_end_stretch(void);
// Has `finish` called once, when the stretch in force ends or pauses. There is room for one.
void cufc_at_end_of_stretch(void (*finish)(void));
// Whether the host's arrays keep their values until then, but for the runtime's own copies.
bool cufc_host_leaves_arrays(void);

// Whether loops may be held now.
bool cufc_is_holding(void);
// Notes that some are. `send` launches them all, and is called once.
void cufc_note_held(void (*send)(void));
bool cufc_has_held(void);

// Launches what is held.
void cufc_send_held(void);
// Likewise, and makes the wait that is owed.
void cufc_catch_up(void);
// Does all that the end of the stretch would, for host code that may do anything.
void cufc_settle_stretch(void);
// Catches up unless the stream's own order does what the wait would.
void cufc_order_after_wait(cudaStream_t stream);

// A loop is about to run for the first time. Its region is waited for by itself, so that a fault
// which it is bound to make gets its own line.
void cufc_note_new_loop(void);

// The program has given memory that the host can read a name that means the device's. From now on,
// no region's wait is put off.
void cufc_note_host_alias(void);

// The wait that ends a region, now or when the stretch ends. The site is copied; `what` is as for
// cufc_check(), and must last.
void cufc_wait_for_region(const char *site, const char *what, cudaStream_t stream,
                          bool shares_memory);
// Notes that the whole device has just been waited for.
void cufc_note_idle_device(void);
// Puts off another such wait, if the host cannot tell and all work since the last was in one
// stream. Returns whether it did, and that stream.
bool cufc_owe_wait_for_device(const char *what, cudaStream_t *stream);
// Makes the wait that is owed, without launching anything, and stops if it fails.
void cufc_settle_wait(void);

#ifdef __cplusplus
}
#endif

// Those of CUDA's calls that are ordered against launches, but for launches themselves.
#define cudaDeviceSynchronize() (cufc_catch_up(), cudaDeviceSynchronize())
#define cudaEventRecord(...) (cufc_catch_up(), cudaEventRecord(__VA_ARGS__))
#define cudaFree(...) (cufc_catch_up(), cudaFree(__VA_ARGS__))
#define cudaFreeAsync(...) (cufc_catch_up(), cudaFreeAsync(__VA_ARGS__))
#define cudaFreeHost(...) (cufc_catch_up(), cudaFreeHost(__VA_ARGS__))
#define cudaGraphLaunch(...) (cufc_catch_up(), cudaGraphLaunch(__VA_ARGS__))
#define cudaLaunchHostFunc(...) (cufc_catch_up(), cudaLaunchHostFunc(__VA_ARGS__))
#define cudaMemcpy(...) (cufc_catch_up(), cudaMemcpy(__VA_ARGS__))
#define cudaMemcpy2DAsync(...) (cufc_catch_up(), cudaMemcpy2DAsync(__VA_ARGS__))
#define cudaMemcpyAsync(...) (cufc_catch_up(), cudaMemcpyAsync(__VA_ARGS__))
#define cudaMemcpyPeer(...) (cufc_catch_up(), cudaMemcpyPeer(__VA_ARGS__))
#define cudaMemset(...) (cufc_catch_up(), cudaMemset(__VA_ARGS__))
#define cudaMemsetAsync(...) (cufc_catch_up(), cudaMemsetAsync(__VA_ARGS__))
#define cudaSetDevice(...) (cufc_catch_up(), cudaSetDevice(__VA_ARGS__))
#define cudaStreamQuery(...) (cufc_catch_up(), cudaStreamQuery(__VA_ARGS__))
#define cudaStreamSynchronize(...) (cufc_catch_up(), cudaStreamSynchronize(__VA_ARGS__))
#define cudaStreamWaitEvent(...) (cufc_catch_up(), cudaStreamWaitEvent(__VA_ARGS__))

#endif
