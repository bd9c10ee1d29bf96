// The habits of ordinary CUDA. The test puts the includes above, in several orders.
#define CUDA_CHECK(call) \
    do { \
        cudaError_t error = (call); \
        if (error != cudaSuccess) { \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
            exit(EXIT_FAILURE); \
        } \
    } while (0)

using namespace std;

static_assert(numeric_limits<float>::lowest() == -FLT_MAX && numeric_limits<float>::epsilon() == FLT_EPSILON);
static_assert(numeric_limits<double>::infinity() > DBL_MAX && numeric_limits<float>::infinity() == INFINITY);
static_assert(numeric_limits<float>::min() == FLT_MIN && numeric_limits<float>::denorm_min() == FLT_TRUE_MIN && numeric_limits<double>::max() == DBL_MAX);
static_assert(numeric_limits<double>::min() == DBL_MIN && numeric_limits<double>::epsilon() == DBL_EPSILON && numeric_limits<long long>::lowest() == LLONG_MIN);
static_assert(numeric_limits<int>::min() == INT_MIN && numeric_limits<size_t>::max() == SIZE_MAX);
static_assert(is_same_v<decay_t<const int&>, int> && is_same_v<decay_t<int[2]>, int*> && is_same_v<make_unsigned_t<short>, uint16_t>);
static_assert(is_integral<const long>::value && !is_integral_v<float> && is_pointer_v<int* const> && !is_signed_v<unsigned>);

__host__ static int blocks_for(int count, int size) { return (int)std::ceil((float)count / size); }
__host__ __device__ constexpr int twice(int x) { return 2 * x; }
constexpr float LOWEST = std::numeric_limits<float>::lowest();

template <class T, int WIDTH> __global__ void __launch_bounds__(64) copy_twice(const int* __restrict__ in, int* __restrict__ out, int n) {
    for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float value = fmaxf(LOWEST, __ldg(in + i));
        if constexpr (std::is_same<T, half>::value) value = __half2float(__hadd(__float2half(value), __float2half(0)));
        value = __bfloat162float(__float2bfloat16(value));
        if (isnan(value)) printf("%d is not a number\n", (int)i);
        out[i] = min(twice(value), WIDTH);
    }
}

extern "C" void solve(const int* in, int* out, int) {
    const int n = std::max({100, 200, 50}), blocks = std::min(blocks_for(n, 64), 3);
    if (!in) throw std::runtime_error("no input for " + std::to_string(n));
    auto launch = [&](auto width) { copy_twice<half, decltype(width)::value><<<blocks, 64>>>(in, out, n); };
    launch(std::integral_constant<int, 300>{});
    CUDA_CHECK(cudaGetLastError());
    if (cudaDeviceSynchronize() != cudaSuccess) std::cerr << "failed: " << n << std::endl;
}

int main() {
    std::vector<int> host(200);
    srand(time(nullptr));
    for (int& value : host) value = rand() % 100;
    int *in, *out;
    CUDA_CHECK(cudaMalloc(&in, 800));
    CUDA_CHECK(cudaMallocManaged(&out, 800));
    CUDA_CHECK(cudaMemcpy(in, host.data(), 800, cudaMemcpyHostToDevice));
    solve(in, out, 0);
    std::cout << std::fixed << out[0] << std::endl;
    return cudaDeviceReset();
}
