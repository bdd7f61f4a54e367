// Lets a later part of the runtime hear of what happens in an earlier one, which may not call it.
#ifndef CUFC_CORE_EVENTS_H
#define CUFC_CORE_EVENTS_H

#include <stddef.h>

typedef enum {
    CUFC_CALL_FAILED,        // a kernel may have left word of the cause
    CUFC_MEMORY_IS_SHORT,    // on the current device: free what can be made again
    CUFC_MEMORY_IS_MEASURED, // likewise, the program is about to ask how much is free
    CUFC_DEVICE_RESETS,      // the current device is idle, and about to lose all that it holds
} cufc_event;

typedef struct cufc_observer {
    cufc_event event;
    void (*handler)(void);
    struct cufc_observer *next;
} cufc_observer;

// Calls the event's handlers, in no particular order.
void cufc_announce(cufc_event event);

void cufc_add_observer(cufc_observer *observer);
void cufc_remove_observer(cufc_observer *observer);

// At file scope: `handler` hears of the event for as long as this file is loaded.
#define CUFC_OBSERVE(event, handler)                                                               \
    static cufc_observer handler##_observer;                                                       \
    __attribute__((constructor)) static void handler##_begins(void)                                \
    {                                                                                              \
        cufc_add_observer(&handler##_observer);                                                    \
    }                                                                                              \
    __attribute__((destructor)) static void handler##_ends(void)                                   \
    {                                                                                              \
        cufc_remove_observer(&handler##_observer);                                                 \
    }                                                                                              \
    static cufc_observer handler##_observer = {event, handler, NULL}

#endif
