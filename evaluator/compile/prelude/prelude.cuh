// Comes before every candidate: what nvcc's implicit headers give a .cu file, and NVRTC does not.
#pragma once

// Everything is compiled as device code, and NVRTC refuses a function that is marked for the host alone.
#undef __host__
#define __host__
// A candidate may keep a test driver.
#define main __whet_main

#include <whet/libc.cuh>
#include <whet/builtins.cuh>
#include <whet/type_traits.cuh>
#include <whet/math.cuh>
#include <whet/limits.cuh>
#include <whet/runtime.cuh>
#include <whet/statics.cuh>
