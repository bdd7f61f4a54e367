// The kernels of kernels.cuf in CUDA C, line for line, with the qualifiers an expert would add.
enum { TILE = 32, ROWS = 8, RADIUS = 2, BODIES = 256 };

extern "C" __global__ void transpose_c(const float *__restrict__ a, float *__restrict__ b, int n)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        tile[threadIdx.y + j][threadIdx.x] = a[x + (y + j) * n];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS)
        b[x + (y + j) * n] = tile[threadIdx.x][threadIdx.y + j];
}

extern "C" __global__ void stencil_c(const float *__restrict__ a, float *__restrict__ b, int n)
{
    __shared__ float tile[ROWS + 2 * RADIUS][TILE + 2 * RADIUS];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * TILE + tx;
    int y = blockIdx.y * ROWS + ty;
    int i = tx + RADIUS, j = ty + RADIUS;
    tile[j][i] = a[x + y * n];
    if (tx < RADIUS) {
        tile[j][i - RADIUS] = a[max(x - RADIUS, 0) + y * n];
        tile[j][i + TILE] = a[min(x + TILE, n - 1) + y * n];
    }
    if (ty < RADIUS) {
        tile[j - RADIUS][i] = a[x + max(y - RADIUS, 0) * n];
        tile[j + ROWS][i] = a[x + min(y + ROWS, n - 1) * n];
    }
    __syncthreads();
    float s = -5 * tile[j][i];
    for (int k = 1; k <= RADIUS; k++)
        s = s + (tile[j][i - k] + tile[j][i + k] + tile[j - k][i] + tile[j + k][i]) * (1.0f / k);
    b[x + y * n] = s;
}

extern "C" __global__ void product_c(const float *__restrict__ a, float *__restrict__ b, int n)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int i = blockIdx.x * TILE + tx;
    int j = blockIdx.y * TILE + ty;
    float s = 0;
    for (int start = 0; start < n; start += TILE) {
        left[ty][tx] = a[i + (start + ty) * n];
        right[ty][tx] = a[start + tx + j * n];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            s = s + left[k][tx] * right[ty][k];
        __syncthreads();
    }
    b[i + j * n] = s;
}

extern "C" __global__ void n_body_c(const float *__restrict__ a, float *__restrict__ b, int n)
{
    __shared__ float others[BODIES][4];
    int t = threadIdx.x;
    int i = blockIdx.x * BODIES + t;
    float own[3], pull[3], d[3];
    for (int c = 0; c < 3; c++)
        own[c] = a[i + c * n];
    for (int c = 0; c < 3; c++)
        pull[c] = 0;
    for (int start = 0; start < n; start += BODIES) {
        for (int c = 0; c < 4; c++)
            others[t][c] = a[start + t + c * n];
        __syncthreads();
        for (int k = 0; k < BODIES; k++) {
            for (int c = 0; c < 3; c++)
                d[c] = others[k][c] - own[c];
            float inverse = rsqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01f);
            for (int c = 0; c < 3; c++)
                pull[c] = pull[c] + d[c] * (others[k][3] * (inverse * (inverse * inverse)));
        }
        __syncthreads();
    }
    for (int c = 0; c < 3; c++)
        b[i + c * n] = pull[c];
}
