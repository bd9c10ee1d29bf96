// <cmath>: its names in std, and its overloads that take integers or mixed types as doubles.
#pragma once

#define __WHET_UNARY(name) template <class T, class = std::enable_if_t<std::is_integral_v<T>>> double name(T x) { return name(double(x)); }
__WHET_UNARY(sqrt) __WHET_UNARY(cbrt) __WHET_UNARY(exp) __WHET_UNARY(exp2) __WHET_UNARY(log) __WHET_UNARY(log2) __WHET_UNARY(log10)
__WHET_UNARY(ceil) __WHET_UNARY(floor) __WHET_UNARY(round) __WHET_UNARY(fabs) __WHET_UNARY(sin) __WHET_UNARY(cos) __WHET_UNARY(atan)
#undef __WHET_UNARY

#define __WHET_BINARY(name) \
    template <class A, class B, class = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>>> \
    double name(A a, B b) { return name(double(a), double(b)); }
__WHET_BINARY(pow) __WHET_BINARY(fmax) __WHET_BINARY(fmin) __WHET_BINARY(fmod)
#undef __WHET_BINARY

namespace std {
using ::lround, ::nearbyint, ::hypot, ::frexp, ::asin, ::acos, ::exp2f, ::log2f, ::log1pf, ::expm1f, ::roundf, ::sinf, ::cosf;
using ::abs, ::fabs, ::fmax, ::fmin, ::fma, ::fmod, ::copysign, ::ceil, ::floor, ::round, ::trunc, ::rint;
using ::sqrt, ::cbrt, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::erf, ::erfc, ::ldexp;
using ::sin, ::cos, ::tan, ::tanh, ::sinh, ::cosh, ::atan, ::atan2, ::isnan, ::isinf, ::isfinite, ::signbit;
using ::fabsf, ::fmaxf, ::fminf, ::fmaf, ::ceilf, ::floorf, ::sqrtf, ::powf, ::expf, ::logf, ::erff, ::tanhf;
} // namespace std
