// A host scalar's value cannot pass from one iteration to the next, or out of the loop.
int refused(int n, double *a)
{
    double previous = 0;
    int found = -1, unread;
#pragma cuf kernel do
    for (int i = 0; i < n; i++) {
        a[i] -= previous;
        previous = a[i];
        unread = i;
        if (a[i] < 0)
            found = unread;
    }
    return found;
}
