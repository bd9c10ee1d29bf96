// The candidate's arithmetic. tracked.cuh defines the same names for the oracle.

// @part real
typedef float real;

// @part Sum
typedef float Sum;

// @part aten_scalar
__device__ real aten_scalar(float x) { return x; }

// @part exp_below
__device__ real exp_below(real x, real top) { return expf(x - top); }

// @part is_wanted
template <class T> __device__ bool is_wanted(const T *) { return true; }

// @part prefix_of
__device__ Sum prefix_of(Sum prefix, Sum) { return prefix; }

// @part of_terms
__device__ Sum of_terms(Sum sum, long long) { return sum; }

// @part multiply_few
template <class... Arguments> __device__ bool multiply_few(Arguments...) { return false; }
