// Corners of PTX's grammar that inline assembly uses and NVRTC's own output does not.
#define ASM(text) { int value; asm volatile("{" text "}" : "=r"(value)); *out++ = value; }

KERNEL(forms) {
    ASM(".reg .pred p; mov.u32 %0, 0; again: add.s32 %0, %0, 1; setp.lt.s32 p, %0, 7; @p bra again;")
    ASM(".reg .pred p; mov.u32 %0, 7; setp.eq.s32 p, %0, 7; @p bra again; mov.u32 %0, 0; again:")
    ASM(".reg .v2 .u32 v; mov.u32 v.x, 1; mov.u32 v.g, 7; mov.u32 %0, v.y;")
    ASM(".reg .v4 .u32 v<2>; .local .align 16 .u32 m[4]; st.local.v4.u32 [m], {1, 2, 7, 4}; ld.local.v4.u32 v1, [m]; mov.u32 %0, v1.z;")
    ASM(".shared .u32 s[4], t; st.shared.u32 [s + 4], 7; st.shared.u32 [t], 1; ld.shared.u32 %0, [s + 2 * 2];")
    ASM(".pragma \"nounroll\"; mov .u32 %0, (WARP_SZ) - 25;")
    ASM(".reg .f32 f; mov.f32 f, +.35e1 * (1. + 1.0); cvt.rzi.s32.f32 %0, f;")
    ASM(".reg .pred p; mov.pred p, !0; selp.u32 %0, 7, 0, p;")
}

#define FOUR(name) __device__ int name##0, name##1, name##2, name##3;
FOUR(unused)
__device__ int target = 7;
FOUR(spare)
__device__ int* pointer = &target;

KERNEL(follow) { *out = *pointer; }

extern "C" void solve(const int* in, int* out, int line) {
    int values[] = {(int)sqrt(49 + 0 * line), (int)std::log2(size_t(128)), (int)pow(49, 0.5f), (int)std::fmax(2.0f, 7)};
    cudaMemcpy(out, values, sizeof values, cudaMemcpyHostToDevice);
}
