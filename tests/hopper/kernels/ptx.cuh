// Hopper's instructions, as macros, so that a fault has the line of their use. Capitals take shared addresses from AT or
// REMOTE, and generic pointers to global memory.
typedef unsigned long long u64;
#define t ((int)threadIdx.x)
#define AT(pointer) ((unsigned)__cvta_generic_to_shared((const void*)(pointer)))
#define PTX(text, ...) asm volatile(text :: __VA_ARGS__ : "memory")
#define BARE(text) asm volatile(text ::: "memory")
#define SPECIAL(name) [&] { int value_; asm volatile("mov.u32 %0, %%" name ";" : "=r"(value_)); return value_; }()
#define PREDICATE(text, ...) [&] { int true_; asm volatile("{ .reg .pred p; " text " selp.b32 %0, 1, 0, p; }" : "=r"(true_) : __VA_ARGS__ : "memory"); return true_; }()

#define PROXY_FENCE() BARE("fence.proxy.async;")
#define INIT(bar, count) PTX("mbarrier.init.shared::cta.b64 [%0], %1;", "r"(bar), "r"(count))
#define ARRIVE(bar) PTX("mbarrier.arrive.shared::cta.b64 _, [%0];", "r"(bar))
#define ARRIVE_EXPECTING(bar, bytes) PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", "r"(bar), "r"(bytes))
#define DONE(bar, parity) PREDICATE("mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2;", "r"(bar), "r"(parity))
#define WAIT(bar, parity) while (!PREDICATE("mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;", "r"(bar), "r"(parity)))
// Declares the address of an mbarrier that the whole block can use.
#define BARRIER(name, count) __shared__ u64 name##_object; const unsigned name = AT(&name##_object); if (t == 0) { INIT(name, count); PROXY_FENCE(); } __syncthreads()

#define LOAD(to, from, bytes, bar) PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", "r"(to), "l"(from), "r"(bytes), "r"(bar))
#define MULTICAST(to, from, bytes, bar, mask) PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;", "r"(to), "l"(from), "r"(bytes), "r"(bar), "h"((short)(mask)))
#define SEND(to, from, bytes, bar) PTX("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", "r"(to), "r"(from), "r"(bytes), "r"(bar))
#define STORE(to, from, bytes) PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), "r"(from), "r"(bytes))
#define COMMIT() BARE("cp.async.bulk.commit_group;")
#define WAIT_READ(groups) BARE("cp.async.bulk.wait_group.read " #groups ";")
#define WAIT_WRITTEN(groups) BARE("cp.async.bulk.wait_group " #groups ";")

#define RANK (SPECIAL("cluster_ctarank"))
#define CLUSTER_SYNC() BARE("barrier.cluster.arrive; barrier.cluster.wait;")
#define REMOTE(address, rank) [&] { unsigned mapped_; asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped_) : "r"(address), "r"(rank)); return mapped_; }()
#define REMOTE_READ(address) [&] { int read_; asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(read_) : "r"(address) : "memory"); return read_; }()
#define REMOTE_WRITE(address, value) PTX("st.shared::cluster.u32 [%0], %1;", "r"(address), "r"(value))
#define REMOTE_ARRIVE(bar) PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(bar))
#define POST(to, value, bar) PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];", "r"(to), "r"(value), "r"(bar))

