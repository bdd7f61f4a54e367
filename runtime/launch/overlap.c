// Decides how a kernel follows the one before it. It may be placed on the card while that one still
// runs (a programmatic dependent launch), and it may start at the end of the arrays where that one
// stopped, which is what the cache still holds.
#include "launch/launch.h"

#include "core/streams.h"

// Blocks that wait for their turn take room that another stream's could have used.
enum { LAUNCHES_AFTER_OTHER_STREAM = 64 };

enum { FIRST_ARCHITECTURE = 90 }; // code for an older one does not wait for its turn

// Of the whole process. Threads may race for it, since it only steers speed.
static struct {
    cudaStream_t stream;
    int cautious_launches;
    bool was_large, ran_backwards;
} latest;

#define LOAD(field) __atomic_load_n(&latest.field, __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&latest.field, value, __ATOMIC_RELAXED)

bool cufc_follow_previous(const cufc_launch *launch, const cufc_code *code)
{
    const int64_t room = (int64_t)launch->card->processors * launch->card->threads_per_processor;
    const int64_t threads = cufc_volume(launch->grid) * cufc_volume(launch->block);
    unsigned *backwards = launch->request->backwards;
    const bool turns = CUFC_HAS_GPU && backwards && threads > room && !LOAD(ran_backwards);
    if (backwards)
        *backwards = turns;
    if (threads > room)
        STORE(ran_backwards, turns);

    const int cautious =
        launch->stream != LOAD(stream) ? LAUNCHES_AFTER_OTHER_STREAM : LOAD(cautious_launches);
    STORE(cautious_launches, cautious - (cautious > 0));
    STORE(stream, launch->stream);
    // A few blocks that take whichever places come free first may crowd on one processor.
    const bool may_crowd = LOAD(was_large) && threads < room / 2 &&
                           cufc_volume(launch->grid) > launch->card->processors / 4;
    STORE(was_large, threads > room / 4);
    return code->architecture >= FIRST_ARCHITECTURE && !cautious && !may_crowd &&
           (launch->kernel->traits & CUFC_KERNEL_TAKES_TURNS) &&
           !cufc_is_being_captured(launch->stream);
}
