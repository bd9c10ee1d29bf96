// One element of each pointwise operator.

// @part aten_copy
__device__ real aten_copy(real x) { return x; }

// @part aten_add
__device__ real aten_add(real a, real b, float alpha) { return a + (alpha == 1 ? b : alpha * b); }

// @part aten_sub
__device__ real aten_sub(real a, real b, float alpha) { return a - (alpha == 1 ? b : alpha * b); }

// @part aten_mul
__device__ real aten_mul(real a, real b) { return a * b; }

// @part aten_div
__device__ real aten_div(real a, real b) { return a / b; }

// @part aten_maximum
__device__ real aten_maximum(real a, real b) { return fmaxf(a, b); }

// @part aten_minimum
__device__ real aten_minimum(real a, real b) { return fminf(a, b); }

// @part aten_pow
__device__ real aten_pow(real x, float exponent) { return exponent == 2 ? x * x : powf(x, exponent); }

// @part aten_neg
__device__ real aten_neg(real x) { return -x; }

// @part aten_abs
__device__ real aten_abs(real x) { return fabsf(x); }

// @part aten_reciprocal
__device__ real aten_reciprocal(real x) { return 1.0f / x; }

// @part aten_sqrt
__device__ real aten_sqrt(real x) { return sqrtf(x); }

// @part aten_rsqrt
__device__ real aten_rsqrt(real x) { return rsqrtf(x); }

// @part aten_exp
__device__ real aten_exp(real x) { return expf(x); }

// @part aten_log
__device__ real aten_log(real x) { return logf(x); }

// @part aten_erf
__device__ real aten_erf(real x) { return erff(x); }

// @part aten_tanh
__device__ real aten_tanh(real x) { return tanhf(x); }

// @part aten_sigmoid
__device__ real aten_sigmoid(real x) { return 1.0f / (1.0f + expf(-x)); }

// @part aten_relu
__device__ real aten_relu(real x) { return fmaxf(x, 0.0f); }

// @part aten_leaky_relu
__device__ real aten_leaky_relu(real x, float slope) { return fmaxf(x, 0.0f) + slope * fminf(x, 0.0f); }

// @part aten_clamp
__device__ real aten_clamp(real x, float low, float high) { return fminf(fmaxf(x, low), high); }

// @part aten_gelu
__device__ real aten_gelu(real x) { return 0.5f * x * (1.0f + erff(x * 0.70710678f)); }

// @part aten_gelu_tanh
__device__ real aten_gelu_tanh(real x) { return 0.5f * x * (1.0f + tanhf(0.79788456f * (x + 0.044715f * x * x * x))); }

// @part aten_where
__device__ real aten_where(bool condition, real a, real b) { return condition ? a : b; }

// @part aten_masked_fill
__device__ real aten_masked_fill(real x, bool mask, real fill) { return mask ? fill : x; }

// @part aten_tril
__device__ real aten_tril(real x, i64 row, i64 column, i64 diagonal) { return column - row <= diagonal ? x : real(0); }

// @part aten_triu
__device__ real aten_triu(real x, i64 row, i64 column, i64 diagonal) { return column - row >= diagonal ? x : real(0); }

// @part aten_eq
__device__ bool aten_eq(real a, real b) { return a == b; }

// @part aten_ne
__device__ bool aten_ne(real a, real b) { return !(a == b); }

// @part aten_lt
__device__ bool aten_lt(real a, real b) { return a < b; }

// @part aten_le
__device__ bool aten_le(real a, real b) { return a < b || a == b; }

// @part aten_gt
__device__ bool aten_gt(real a, real b) { return b < a; }

// @part aten_ge
__device__ bool aten_ge(real a, real b) { return b < a || a == b; }

// @part aten_not
__device__ bool aten_not(bool x) { return !x; }

// @part aten_and
__device__ bool aten_and(bool a, bool b) { return a && b; }

// @part aten_or
__device__ bool aten_or(bool a, bool b) { return a || b; }
