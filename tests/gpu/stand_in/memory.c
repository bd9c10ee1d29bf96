/* Device memory. Its pointers look like a real driver's and carry no tag, so only relocated addresses work. */
#include "tests/gpu/stand_in/counting.h"
#include "tests/gpu/stand_in/state.h"

#include <stdlib.h>
#include <string.h>

static const CUdeviceptr FIRST_POINTER = 0x7f0000000000;
enum { WINDOW_BITS = 31, GARBAGE = 0x5a };

CUdeviceptr block_add(size_t bytes, uint32_t buffer, CUmodule module) {
    Block *block = LIST_APPEND(state.blocks, (Block){memory_new(bytes, 1), bytes, buffer, module});
    memset(block->data, GARBAGE, bytes);
    return FIRST_POINTER + ((CUdeviceptr)(state.blocks.count - 1) << WINDOW_BITS);
}

/* The nearest live block, so that a pointer just before one belongs to it. */
static Block *find_block(CUdeviceptr pointer, int64_t *offset) {
    uint64_t index = (pointer - FIRST_POINTER + CARD_MEMORY_BYTES) >> WINDOW_BITS;
    if (index >= state.blocks.count || !state.blocks.items[index].data) return NULL;
    *offset = (int64_t)(pointer - FIRST_POINTER - (index << WINDOW_BITS));
    return &state.blocks.items[index];
}

uint8_t *block_bytes(CUdeviceptr pointer, size_t bytes) {
    int64_t offset = 0;
    const Block *block = find_block(pointer, &offset);
    if (!block || offset < 0 || (size_t)offset + bytes > block->bytes)
        stand_in_misuse("%zu bytes at %#llx are not device memory", bytes, pointer);
    return block->data + offset;
}

/* A variable's tagged Address would work in the emulator as it is, so it is spoilt, as it is on a GPU. */
static uint64_t translate(uint64_t word) {
    int64_t offset = 0;
    const Block *block = find_block(word, &offset);
    if (block) return address_make(block->buffer, offset);
    uint32_t buffer = address_buffer(word);
    return buffer >= BUFFER_VARIABLES && buffer < BUFFER_HOST_VARIABLES ? 0 : word;
}

void blocks_translate(uint8_t *words, size_t bytes) {
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        tensor_map_reveal(words + at, bytes - at);
        uint64_t word;
        memcpy(&word, words + at, sizeof word);
        word = translate(word);
        memcpy(words + at, &word, sizeof word);
    }
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes) {
    ENTER();
    if (!bytes) return CUDA_ERROR_INVALID_VALUE;
    size_t available = stand_in_injects("little_memory") ? STAND_IN_LITTLE_BYTES : CARD_MEMORY_BYTES;
    for (size_t i = 0; i < state.blocks.count; i++)
        if (state.blocks.items[i].data && !state.blocks.items[i].module) available -= state.blocks.items[i].bytes;
    if (bytes > available) return CUDA_ERROR_OUT_OF_MEMORY;
    /* Numbered from the top, so that they differ from a plan's. */
    *pointer = block_add(bytes, ADDRESS_BUFFERS - 1 - (uint32_t)state.blocks.count, NULL);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr pointer) {
    ENTER();
    int64_t offset = 0;
    Block *block = find_block(pointer, &offset);
    if (!block || offset || block->module) stand_in_misuse("cuMemFree of %#llx, which is no allocation", pointer);
    if (state.queue.count) stand_in_misuse("cuMemFree with work queued: a real driver would wait, and that is timed");
    free(block->data);
    block->data = NULL;
    return CUDA_SUCCESS;
}

static CUresult finish(Activity *activity, ActivityKind kind, uint64_t nanoseconds) {
    activity->kind = kind;
    activity->end = activity->start + nanoseconds;
    return CUDA_SUCCESS;
}

static CUresult run_fill(const Operation *fill, Activity *activity) {
    const Rows *rows = &fill->rows;
    for (size_t row = 0; row < rows->count; row++)
        memset(block_bytes(fill->to + row * rows->to_pitch, rows->bytes), fill->value, rows->bytes);
    state.l2_cold |= rows->count * rows->bytes >= STAND_IN_L2_BYTES;
    return finish(activity, ACTIVITY_FILL, STAND_IN_FILL_NS);
}

static CUresult run_copy(const Operation *copy, Activity *activity) {
    const Rows *rows = &copy->rows;
    for (size_t row = 0; row < rows->count; row++)
        memmove(block_bytes(copy->to + row * rows->to_pitch, rows->bytes),
                block_bytes(copy->from + row * rows->from_pitch, rows->bytes), rows->bytes);
    uint64_t streaming = 2 * rows->count * rows->bytes / STAND_IN_COPY_GBS;
    return finish(activity, ACTIVITY_COPY, streaming > STAND_IN_COPY_NS ? streaming : STAND_IN_COPY_NS);
}

static CUresult run_upload(const Operation *copy, Activity *activity) {
    uint8_t *to = memcpy(block_bytes(copy->to, copy->bytes), copy->source, copy->bytes);
    size_t unaligned = -copy->to % sizeof(uint64_t);
    if (copy->bytes > unaligned) blocks_translate(to + unaligned, copy->bytes - unaligned);
    return finish(activity, ACTIVITY_COPY, STAND_IN_COPY_NS);
}

static CUresult run_download(const Operation *copy, Activity *activity) {
    memcpy(copy->target, block_bytes(copy->from, copy->bytes), copy->bytes);
    return finish(activity, ACTIVITY_COPY, STAND_IN_COPY_NS);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
    ENTER();
    if (pitch < width) return CUDA_ERROR_INVALID_VALUE;
    return stream_enqueue(stream,
                          (Operation){.run = run_fill, .to = to, .value = value, .rows = {height, width, pitch, 0}});
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    return cuMemsetD2D8Async(to, bytes, value, bytes, 1, stream);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    ENTER();
    if (copy->srcMemoryType != CU_MEMORYTYPE_DEVICE || copy->dstMemoryType != CU_MEMORYTYPE_DEVICE)
        stand_in_misuse("the stand-in copies rows only within the device");
    if (copy->srcPitch < copy->WidthInBytes || copy->dstPitch < copy->WidthInBytes) return CUDA_ERROR_INVALID_VALUE;
    return stream_enqueue(stream,
                          (Operation){.run = run_copy,
                                      .to = copy->dstDevice + copy->dstY * copy->dstPitch + copy->dstXInBytes,
                                      .from = copy->srcDevice + copy->srcY * copy->srcPitch + copy->srcXInBytes,
                                      .rows = {copy->Height, copy->WidthInBytes, copy->dstPitch, copy->srcPitch}});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ENTER();
    return stream_enqueue(stream,
                          (Operation){.run = run_copy, .to = to, .from = from, .rows = {.count = 1, .bytes = bytes}});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *source, size_t bytes, CUstream stream) {
    ENTER();
    return stream_enqueue(stream, (Operation){.run = run_upload, .to = to, .source = source, .bytes = bytes});
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr from, size_t bytes, CUstream stream) {
    ENTER();
    return stream_enqueue(stream, (Operation){.run = run_download, .target = target, .from = from, .bytes = bytes});
}
