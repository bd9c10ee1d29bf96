// Stands in for <atomic>.
#pragma once

#include <cuda/std/atomic>

namespace std {
using cuda::std::atomic, cuda::std::memory_order_relaxed, cuda::std::memory_order_acquire, cuda::std::memory_order_release;
using cuda::std::memory_order_acq_rel, cuda::std::memory_order_seq_cst;
}
