// What a region's launch plan runs with, on the host.
#ifndef CUFC_REGION_HPP
#define CUFC_REGION_HPP

#include "cufc/launchers/launcher.hpp"
#include "cufc/launchers/statement.hpp"
#include "cufc/product.h"

namespace cufc
{

// Device memory that lasts to the end of a scope.
struct buffer {
    signed char *data;
    void *stream;

    buffer(void *memory, void *user) : data((signed char *)memory), stream(user) {}
    buffer(const buffer &) = delete;
    ~buffer() { cufc_region_release(data, stream); }
};

class region
{
    const cufc_config &given;
    const char *site;
    cufc_config config;
    cufc_argument variable;
    cufc_exporter *last_exporter = nullptr;

    // What an absent variable reads as.
    template <class T> struct absent {
        alignas(T) static inline char bytes[sizeof(T)];
    };

  public:
    region(const cufc_config &from_host, const char *at) : given(from_host), site(at) {}

    long long bound(int position) const { return (&given.loops[position / 3].first)[position % 3]; }

    template <class T> T &value(const cufc_argument &argument) const
    {
        return *(T *)(argument.value ? argument.value : absent<T>::bytes);
    }

    // The parts of one variable are asked for in turn.
    const cufc_argument &exported(cufc_exporter *exporter)
    {
        if (exporter != last_exporter)
            export_to(variable, last_exporter = exporter);
        return variable;
    }

    // The configuration of a launch, from each loop's first, last and step, innermost first.
    template <class... Bound> const cufc_config *loops(Bound... bounds)
    {
        const int64_t all[] = {int64_t(bounds)...};
        memcpy(&config, &given, offsetof(cufc_config, loops));
        memcpy(config.loops, all, sizeof all);
        return &config;
    }

    // For loops that the user's grid and block were not meant for.
    template <class... Bound> const cufc_config *unshaped_loops(Bound... bounds)
    {
        loops(bounds...);
        for (int axis = 0; axis < 3; axis++)
            config.grid[axis] = config.block[axis] = CUFC_STAR;
        return &config;
    }

    // Whether a library has taken the product on; see IrClaims.product.
    template <class T>
    bool multiplies(T *result, long long result_down, long long result_across, const T *left,
                    long long left_down, long long left_across, const T *right,
                    long long right_down, long long right_across, long long rows, long long columns,
                    long long terms) const
    {
        constexpr bool is_complex = __is_class(T);
        const cufc_product product = {{result, result_down, result_across},
                                      {(void *)left, left_down, left_across},
                                      {(void *)right, right_down, right_across},
                                      rows,
                                      columns,
                                      terms,
                                      is_complex,
                                      sizeof(T) == (is_complex + 1) * sizeof(double)};
        return cufc_multiply(&given, site, &product);
    }

    buffer allocate(long long bytes) const
    {
        return buffer(cufc_region_allocate(site, bytes, given.stream), given.stream);
    }

    template <class T> buffer copy_of(const T &object) const
    {
        void *copy = cufc_region_allocate(site, sizeof(T), given.stream);
        cufc_region_copy(&given, site, copy, &object, sizeof(T));
        return buffer(copy, given.stream);
    }

    template <class T> T fetched(const T *address) const
    {
        alignas(T) char bytes[sizeof(T)];
        cufc_region_copy(&given, site, bytes, address, sizeof(T));
        return *(T *)(void *)bytes;
    }

    template <class T, class Value> void store(T *address, Value value) const
    {
        const T object = value;
        cufc_region_copy(&given, site, address, &object, sizeof(T));
    }

    [[noreturn]] void stop(const char *at, const char *message) const
    {
        cufc_region_stop(at, message, nullptr);
    }
    [[noreturn]] void stop(const char *at, const char *message, long long code) const
    {
        cufc_region_stop(at, message, &code);
    }

    template <class A, class B> bool overlap(const A &one, const B &other) const
    {
        const char *a = (const char *)&one, *b = (const char *)&other;
        return a != absent<A>::bytes && a < b + sizeof(B) && b < a + sizeof(A);
    }
};

} // namespace cufc

#endif
