// Stands in for <array>.
#pragma once

#include <cuda/std/array>

namespace std {
using cuda::std::array, cuda::std::get;
}
