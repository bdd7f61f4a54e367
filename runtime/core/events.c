// The list of observers, which changes only while a program or library is loaded or unloaded.
#include "core/events.h"

#include <utlist.h>

static cufc_observer *observers;

void cufc_announce(cufc_event event)
{
    for (const cufc_observer *each = observers; each; each = each->next)
        if (each->event == event)
            each->handler();
}

void cufc_add_observer(cufc_observer *observer)
{
    LL_PREPEND(observers, observer);
}

void cufc_remove_observer(cufc_observer *observer)
{
    LL_DELETE(observers, observer);
}
