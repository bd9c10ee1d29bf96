// Stands in for <type_traits>.
#pragma once

#include <cuda/std/type_traits>

namespace std {
using cuda::std::integral_constant, cuda::std::bool_constant, cuda::std::true_type, cuda::std::false_type;
using cuda::std::conditional, cuda::std::conditional_t, cuda::std::enable_if, cuda::std::enable_if_t;
using cuda::std::is_same, cuda::std::is_same_v, cuda::std::is_integral, cuda::std::is_integral_v;
using cuda::std::is_floating_point, cuda::std::is_floating_point_v, cuda::std::is_signed, cuda::std::is_signed_v;
using cuda::std::is_pointer_v, cuda::std::is_trivially_copyable_v, cuda::std::make_unsigned_t, cuda::std::decay_t;
using cuda::std::remove_cv_t, cuda::std::remove_const_t, cuda::std::remove_pointer_t, cuda::std::remove_reference_t;
} // namespace std
