// The parts of the C library that nvcc's implicit headers declare. The types match those of libcu++ under NVRTC.
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef long ssize_t;
typedef unsigned uint;
typedef unsigned short ushort;
typedef unsigned long ulong;

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(value) value##LL
#define UINT32_C(value) value##U
#define UINT64_C(value) value##ULL
#ifndef offsetof
#define offsetof(type, member) ((size_t) & ((type*)0)->member)
#endif

#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
extern "C" void __whet_exit(long long status);
inline void exit(int status) { __whet_exit(status); }
inline void abort() { __whet_exit(EXIT_FAILURE); }

inline void* calloc(size_t count, size_t size) { return memset(malloc(count * size), 0, count * size); }
inline char* getenv(const char*) { return nullptr; }
inline size_t strlen(const char* text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}
inline int memcmp(const void* a, const void* b, size_t size) {
    for (const unsigned char *x = (const unsigned char*)a, *y = (const unsigned char*)b; size--; x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}
inline int strcmp(const char* a, const char* b) { return memcmp(a, b, strlen(a) + 1); }

// Output goes nowhere.
struct FILE;
#define stdout ((FILE*)0)
#define stderr ((FILE*)0)
template <class... Values> inline int fprintf(FILE*, const char*, Values...) { return 0; }
template <class... Values> inline int snprintf(char* text, size_t size, const char*, Values...) { return size ? *text = 0 : 0; }
template <class... Values> inline int sprintf(char* text, const char*, Values...) { return *text = 0; }
inline int fputs(const char*, FILE*) { return 0; }
inline int puts(const char*) { return 0; }
inline int fflush(FILE*) { return 0; }
inline void perror(const char*) {}

// For a test driver, which never runs: these are not defined.
#define RAND_MAX INT_MAX
int rand(), atoi(const char*);
void srand(unsigned);
long time(long*);

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
using ::abort, ::exit, ::malloc, ::calloc, ::free, ::memcpy, ::memset, ::printf, ::fprintf, ::fputs, ::puts, ::fflush;
using ::snprintf, ::sprintf, ::perror, ::rand, ::srand, ::atoi, ::memcmp, ::strcmp, ::strlen, ::getenv, ::time;
using nullptr_t = decltype(nullptr);

template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
} // namespace std
