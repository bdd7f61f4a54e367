// What a CUDA C programmer would write for copies.cuf and launches.cuf.
#include <cuda_runtime.h>

// A face is `height` rows of `width` elements, `pitch` elements apart.
static __global__ void move_face(double *packed, double *face, int width, int height, size_t pitch,
                                 bool unpacks)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height)
        return;
    double *element = face + i % width + i / width * pitch;
    if (unpacks)
        *element = packed[i];
    else
        packed[i] = *element;
}

static __global__ void scale(int n, double factor, const double *x, double *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = factor * x[i];
}

extern "C" void copy_whole(void *to, const void *from, size_t bytes)
{
    cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    cudaDeviceSynchronize();
}

extern "C" void copy_face_2d(double *flat, double *face, int width, int height, size_t pitch,
                             bool to_face)
{
    size_t row = width * sizeof *face, step = pitch * sizeof *face;
    if (to_face)
        cudaMemcpy2D(face, step, flat, row, row, height, cudaMemcpyDefault);
    else
        cudaMemcpy2D(flat, row, face, step, row, height, cudaMemcpyDefault);
    cudaDeviceSynchronize();
}

// `packed` is on the device, and may be `flat` itself.
extern "C" void copy_face_packed(double *flat, double *packed, double *face, int width, int height,
                                 size_t pitch, bool to_face)
{
    size_t bytes = sizeof *face * width * height;
    if (to_face && flat != packed)
        cudaMemcpy(packed, flat, bytes, cudaMemcpyHostToDevice);
    move_face<<<(width * height + 255) / 256, 256>>>(packed, face, width, height, pitch, to_face);
    if (!to_face && flat != packed)
        cudaMemcpy(flat, packed, bytes, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
}

extern "C" void launch_many(int launches, int n, const double *x, double *y)
{
    for (int i = 0; i < launches; i++)
        scale<<<1, n>>>(n, 2.0, x, y);
    cudaDeviceSynchronize();
}
