// Plays the part of a task runtime's CUDA workers for the StarPU sample's codelet: each thread has
// a non-blocking stream, and buffers cut from an arena at addresses aligned only to an element.
#include <cuda_runtime.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORKERS = 3, LENGTH = 4001, TASKS = 6, PERIOD = 40 };

void smooth(int n, int reach, const double *input, double *output, cudaStream_t stream);

typedef struct {
    double *input, *output;
    int level;
} worker;

static void require(int holds, const char *what)
{
    if (!holds) {
        printf("wrong: %s\n", what);
        exit(1);
    }
}

#define CUDA(call) require((call) == cudaSuccess, #call)

// Bursts of `burst` samples, which a median removes if it reaches that far, and else keeps.
static void run_task(const worker *self, cudaStream_t stream, double *host, int burst, int reach)
{
    size_t bytes = LENGTH * sizeof *host;
    for (int i = 0; i < LENGTH; i++)
        host[i] = i % PERIOD >= PERIOD / 2 && i % PERIOD < PERIOD / 2 + burst ? 100 : self->level;
    CUDA(cudaMemcpyAsync(self->input, host, bytes, cudaMemcpyHostToDevice, stream));
    smooth(LENGTH, reach, self->input, self->output, stream);
    CUDA(cudaMemcpyAsync(host + LENGTH, self->output, bytes, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    for (int i = 0; i < LENGTH; i++)
        require(host[LENGTH + i] == (reach >= burst ? self->level : host[i]), "a median");
}

static void *work(void *self)
{
    cudaStream_t stream;
    double *host;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMallocHost((void **)&host, sizeof *host * 2 * LENGTH));
    for (int task = 1; task <= TASKS; task++)
        run_task(self, stream, host, 4, task);
    CUDA(cudaFreeHost(host));
    CUDA(cudaStreamDestroy(stream));
    return NULL;
}

int main(void)
{
    double *arena;
    worker workers[WORKERS];
    pthread_t threads[WORKERS];
    CUDA(cudaMalloc((void **)&arena, sizeof *arena * (2 * WORKERS * LENGTH + 1)));
    for (int i = 0; i < WORKERS; i++) {
        double *piece = arena + 1 + 2 * i * LENGTH;
        workers[i] = (worker){piece, piece + LENGTH, i + 1};
        require(pthread_create(&threads[i], NULL, work, &workers[i]) == 0, "starting a thread");
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    CUDA(cudaFree(arena));
    puts("PASSED");
    return 0;
}
