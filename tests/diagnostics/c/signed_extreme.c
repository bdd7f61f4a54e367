// Compared as unsigned, the least int is the greatest, so no thread could start from it.
int longest(int n, const unsigned *length)
{
    int most = 0;
#pragma cuf kernel do reduce(max : most)
    for (int i = 0; i < n; i++)
        if (length[i] > most)
            most = length[i];
    return most;
}
