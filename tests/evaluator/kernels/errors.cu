#include <limits>

template <class T> __device__ T broken(T x) {
    return x.missing; // template
}

__global__ void kernel(float* out) {
    out[0] = undeclared; // plain
    out[1] = broken(1.f);
}

extern "C" void solve(float* out) {
    std::numeric_limits<float2>::max(); // header
}
