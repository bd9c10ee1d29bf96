// Stands in for <optional>.
#pragma once

#include <cuda/std/optional>

namespace std {
using cuda::std::optional, cuda::std::nullopt, cuda::std::make_optional;
}
