#include <cuda.h>

// As in test_hostile.c. Each number is added to an operand that would be valid without it.
struct Move { int instruction, lanes, numbers[4]; };
struct Script { Move moves[3]; int map_byte, map_value; };

__global__ void __cluster_dims__(2) play(const __grid_constant__ CUtensorMap valid, Script script, const int* in, int* out) {
    __shared__ __align__(1024) int tile[2048];
    char* map = (char*)out + 128 * RANK;
    map[t] = t == script.map_byte ? script.map_value : ((const char*)&valid)[t];
    for (int i = t; i < 2048; i += 128) tile[i] = 0;
    PROXY_FENCE();
    BARRIER(own, 1000);
    CLUSTER_SYNC();
    float d[4] = {};
    for (const Move& move : script.moves) {
        const int* n = move.numbers;
        unsigned near = AT(tile) + 1024 * RANK + n[0], far = REMOTE(near, RANK ^ 1), bar = own + n[1], far_bar = REMOTE(bar, RANK ^ 1);
        char* global = (char*)out + 4096 * (RANK + 1) + n[3];
        u64 descriptor = (AT(tile) & 0x3ffff) >> 4 | 8 << 16 | 16ull << 32;
        if (t < move.lanes) switch (move.instruction) {
            case 0: INIT(bar, 1 + n[2]); break;
            case 1: PTX("mbarrier.arrive.shared::cluster.b64 _, [%0], %1;", "r"(far_bar), "r"(1 + n[2])); break;
            case 2: PTX("mbarrier.arrive_drop.shared::cta.b64 _, [%0], %1;", "r"(bar), "r"(1 + n[2])); break;
            case 3: ARRIVE_EXPECTING(bar, n[2]); break;
            case 4: PTX("mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%0], %1;", "r"(far_bar), "r"(n[2])); break;
            case 5: *global = DONE(bar, n[2]); break;
            case 6: PTX("mbarrier.inval.shared::cta.b64 [%0];", "r"(bar)); break;
            case 7: PTX("st.shared.v2.b32 [%0], {%1, %2};", "r"(bar), "r"(n[2]), "r"(n[3])); break;
            case 8: PTX("cp.async.mbarrier.arrive.shared::cta.b64 [%0];", "r"(bar)); break;
            case 9: LOAD(near, (const char*)in + n[3], 16 + n[2], bar); break;
            case 10: MULTICAST(near, in, 16 + n[2], bar, 3 + n[3]); break;
            case 11: SEND(far, AT(tile) + 4096 + n[3], 16 + n[2], far_bar); break;
            case 12: STORE(global, near, 16 + n[2]); break;
            case 13: PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f64 [%0], [%1], %2;", "l"(global), "r"(near), "r"(16 + n[2])); break;
            case 14: PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];", "r"(near), "l"(map), "r"(n[2]), "r"(n[3]), "r"(bar)); break;
            case 15: PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(map + n[1]), "r"(n[2]), "r"(n[3]), "r"(near)); break;
            case 16: PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta.max.bulk_group [%0, {%1, %2}], [%3];", "l"(map), "r"(n[2]), "r"(n[3]), "r"(near)); break;
            case 17: COMMIT(); WAIT_WRITTEN(0); break;
            case 18: POST(far, n[2], far_bar); break;
            case 19: *global = REMOTE_READ(REMOTE(near, n[2])); break;
            case 20: *global = __cluster_query_shared_rank((char*)tile + n[0]); break;
            case 21: BARE("barrier.cluster.arrive;"); break;
            case 22: BARE("barrier.cluster.wait;"); break;
            case 23:
                asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 1;"
                             : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(descriptor + n[0] + ((u64)n[1] << 32)), "l"(descriptor + n[2] + ((u64)n[3] << 32)) : "memory");
                break;
            case 24: BARE("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"); break;
        }
    }
    CLUSTER_SYNC();
}

extern "C" void solve(const int* in, int* out, Script script) {
    CUtensorMap map;
    cuuint64_t sizes[] = {64, 64}, pitch[] = {256};
    cuuint32_t box[] = {16, 8}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, out + 8192, sizes, pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    play<<<2, 128>>>(map, script, in, out);
}
