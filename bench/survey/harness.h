// Timing, inputs and checksums, shared by every program of the survey. A row is written as
//
//     int n = row("name", small, large);
//     ...fill the inputs...
//     while (again()) { work that gives the same result every time }
//     result(digest(output, n, R8));
//
// SURVEY_SIZE=large picks the second size, and SURVEY_ROW='host_*,loop_dot' runs only those rows.
#ifndef HARNESS_H
#define HARNESS_H

#ifdef __cplusplus
extern "C" {
#endif

enum { R8, R4, I4, I2 };

int row(const char *name, int small, int large); // the size to run, or 0 to skip the row
int again(void);
void result(double checksum); // prints "row size median_ms checksum"
void result_once(double ms, double checksum);
double now(void); // in ms

// These take host, managed or device memory. Reals lie in [0.5, 1.5), and integers in [0, 2^14).
void fill(void *array, int count, int type, int seed);
double digest(const void *array, int count, int type);

#ifdef __cplusplus
}
#endif
#endif
