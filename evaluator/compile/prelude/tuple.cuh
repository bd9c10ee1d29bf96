// Stands in for <tuple>.
#pragma once

#include <cuda/std/tuple>
#include <whet/utility.cuh>

namespace std {
using cuda::std::tuple, cuda::std::make_tuple, cuda::std::tie, cuda::std::ignore, cuda::std::get, cuda::std::apply, cuda::std::tuple_cat;
using cuda::std::tuple_size_v, cuda::std::tuple_element_t;
}
