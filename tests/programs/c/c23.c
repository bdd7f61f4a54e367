// C23's keywords and digit separators work in device code, where the host compiler has them.
// flags: -std=gnu2x
#include <stdbool.h>
#include <stdio.h>

int main(void)
{
    double a[4];
    bool twice = true;
#pragma cuf kernel do copy(a [0:4])
    for (int i = 0; i < 4; i++) {
#if __GNUC__ >= 13
        static_assert(sizeof true == 1 && alignof(double) == 8);
        constexpr int thousand = 1'000;
        auto half = 0.5;
        const double *none = nullptr;
#else
        const int thousand = 1000;
        double half = 0.5, *none = 0;
#endif
        a[i] = twice && !none ? thousand * i + half : false;
    }
    puts(a[3] == 3000.5 ? "PASSED" : "wrong");
}
