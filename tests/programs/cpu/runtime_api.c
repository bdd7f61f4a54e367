// The CUDA runtime's C API gives the same answers and errors on both back ends.
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect(long got, long wanted, const char *what)
{
    if (got != wanted) {
        printf("%s is %ld, not %ld\n", what, got, wanted);
        failures++;
    }
}

#define EXPECT(value, wanted) expect((long)(value), (long)(wanted), #value)
#define OK(call) EXPECT(call, cudaSuccess)

static int type_of(const void *pointer)
{
    struct cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void errors_and_devices(void)
{
    int count = 0, value = 0;
    size_t limit = 0;
    struct cudaDeviceProp properties;
    OK(cudaGetDeviceCount(&count));
    EXPECT(cudaSetDevice(count), cudaErrorInvalidDevice);
    OK(cudaDeviceSynchronize());
    EXPECT(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    EXPECT(cudaGetLastError(), cudaErrorInvalidDevice);
    OK(cudaGetLastError());
    EXPECT(strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"), 0);
    EXPECT(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"), 0);
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxBlockDimZ, 0));
    EXPECT(value, properties.maxThreadsDim[2]);
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    OK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    EXPECT(limit, 32 << 20);
    EXPECT(cudaDeviceEnablePeerAccess(0, 0) != cudaSuccess, 1);
}

static void allocation(void)
{
    static char plain[8192];
    char *device, *managed, *pinned;
    void *nothing = plain;
    OK(cudaMalloc(&nothing, 0));
    EXPECT(nothing == NULL, 1);
    EXPECT(cudaMalloc(&nothing, (size_t)1 << 50), cudaErrorMemoryAllocation);
    OK(cudaMalloc((void **)&device, 1000));
    OK(cudaMallocManaged((void **)&managed, 1000, cudaMemAttachGlobal));
    OK(cudaMallocHost((void **)&pinned, 1000));
    EXPECT((uintptr_t)device % 256, 0);
    EXPECT(type_of(device + 999), cudaMemoryTypeDevice);
    EXPECT(type_of(managed + 1), cudaMemoryTypeManaged);
    EXPECT(type_of(pinned), cudaMemoryTypeHost);
    EXPECT(type_of(plain), cudaMemoryTypeUnregistered);
    OK(cudaHostRegister(plain, sizeof plain, 0));
    EXPECT(type_of(plain + 5000), cudaMemoryTypeHost);
    EXPECT(cudaHostRegister(plain, sizeof plain, 0), cudaErrorHostMemoryAlreadyRegistered);
    OK(cudaHostUnregister(plain));
    EXPECT(cudaHostUnregister(plain), cudaErrorHostMemoryNotRegistered);
    EXPECT(cudaMemcpy(device + 1, plain, 1000, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT(cudaFree(plain), cudaErrorInvalidValue);
    EXPECT(cudaFree(device + 1), cudaErrorInvalidValue);
    EXPECT(cudaFreeHost(device), cudaErrorInvalidValue);
    OK(cudaFree(device));
    OK(cudaFree(managed));
    OK(cudaFreeHost(pinned));
}

static void boxes(void)
{
    unsigned char in[3][4][5], out[3][4][5];
    for (size_t i = 0; i < sizeof in; i++)
        ((unsigned char *)in)[i] = (unsigned char)i;
    struct cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, make_cudaExtent(5, 4, 3)));
    OK(cudaMemset3D(box, 99, make_cudaExtent(5, 4, 3)));
    struct cudaMemcpy3DParms copy = {.srcPtr = make_cudaPitchedPtr(in, 5, 5, 4),
                                     .srcPos = make_cudaPos(1, 2, 1),
                                     .dstPtr = box,
                                     .dstPos = make_cudaPos(2, 0, 0),
                                     .extent = make_cudaExtent(3, 2, 2),
                                     .kind = cudaMemcpyHostToDevice};
    OK(cudaMemcpy3D(&copy));
    OK(cudaMemcpy2D(out, 5, box.ptr, box.pitch, 5, 12, cudaMemcpyDeviceToHost));
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 4; y++)
            for (int x = 0; x < 5; x++)
                EXPECT(out[z][y][x], x >= 2 && y < 2 && z < 2 ? in[z + 1][y + 2][x - 1] : 99);
    EXPECT(cudaMemcpy2D(out, 4, box.ptr, box.pitch, 5, 2, cudaMemcpyDeviceToHost),
           cudaErrorInvalidPitchValue);
    OK(cudaFree(box.ptr));
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

static void streams_and_events(void)
{
    cudaStream_t stream;
    cudaEvent_t start, end, untimed;
    int least, greatest, priority, calls = 0;
    float time = -1;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    OK(cudaStreamGetPriority(stream, &priority));
    EXPECT(priority, greatest);
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    OK(cudaEventRecord(start, stream));
    EXPECT(cudaEventElapsedTime(&time, start, end), cudaErrorInvalidResourceHandle);
    OK(cudaLaunchHostFunc(stream, count_call, &calls));
    OK(cudaEventRecord(end, stream));
    OK(cudaEventRecord(untimed, stream));
    OK(cudaStreamSynchronize(stream));
    EXPECT(calls, 1);
    EXPECT(cudaEventElapsedTime(&time, start, untimed), cudaErrorInvalidResourceHandle);
    OK(cudaEventElapsedTime(&time, start, end));
    EXPECT(time >= 0, 1);
    OK(cudaStreamDestroy(stream));
}

// Captures two loops on one stream, and a copy on another that waits for them.
static cudaGraph_t capture(cudaStream_t stream, int *total, int *copy, int *calls)
{
    cudaStream_t side;
    cudaEvent_t event;
    cudaGraph_t graph;
    OK(cudaStreamCreate(&side));
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int step = 1; step <= 2; step++) {
// clang-format off
#pragma cuf kernel do <<<*, *, 0, stream>>>
        // clang-format on
        for (int i = 0; i < 2; i++)
            total[i] += step * (i + 1);
    }
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(side, event, 0));
    OK(cudaMemcpyAsync(copy, total, 2 * sizeof(int), cudaMemcpyDeviceToHost, side));
    OK(cudaLaunchHostFunc(side, count_call, calls));
    OK(cudaEventRecord(event, side));
    OK(cudaStreamWaitEvent(stream, event, 0));
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void graphs(void)
{
    cudaStream_t stream;
    cudaGraphExec_t executable;
    int *total, *copy, calls = 0;
    size_t nodes = 0;
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc((void **)&total, 2 * sizeof(int)));
    OK(cudaMallocHost((void **)&copy, 2 * sizeof(int)));
    OK(cudaMemset(total, 0, 2 * sizeof(int)));
    cudaGraph_t graph = capture(stream, total, copy, &calls);
    EXPECT(calls, 0);
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    EXPECT(nodes == 3 || nodes == 4, 1); // the loops may share a launch
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    for (int i = 0; i < 5; i++)
        OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    EXPECT(copy[0] * 1000 + copy[1] * 10 + calls, 15305);
    OK(cudaGraphExecDestroy(executable));

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT(cudaMemsetAsync(total, 0, sizeof(int), NULL), cudaErrorStreamCaptureImplicit);
    EXPECT(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
}

int main(void)
{
    errors_and_devices();
    allocation();
    boxes();
    streams_and_events();
    graphs();
    puts(failures ? "FAILED" : "PASSED");
    return failures != 0;
}
