// A function that is marked for both sides, but that only the device can run.
#pragma cuf device
static int lane(void)
{
    return threadIdx.x;
}

int main(void)
{
    return lane();
}
