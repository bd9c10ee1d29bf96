/* Fragment layouts, and the instructions that move fragments: wmma.load, wmma.store, ldmatrix and stmatrix. */
#include "evaluator/emulator/matrix/fragment.h"

#include "evaluator/emulator/observer.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 16 };

MatrixShape fragment_take_shape(Decoder *decoder, const char *shapes) {
    const char *text = decoder_take_any(decoder, shapes);
    if (!text) decoder_fail(decoder, "");
    char *at = (char *)(text ? text : "m16n8k8");
    uint32_t extents[3];
    for (size_t i = 0; i < 3; i++) extents[i] = (uint32_t)strtoul(at + 1, &at, 10);
    return (MatrixShape){extents[0], extents[1], extents[2]};
}

Fragment fragment_describe(Decoder *decoder, FragmentRole role, MatrixShape shape, const PtxType *type) {
    Fragment fragment = {role, type, role == FRAGMENT_B ? shape.n : shape.m,
                         role == FRAGMENT_ACCUMULATOR ? shape.n : shape.k, 0};
    fragment.registers = fragment.lines * fragment.length * (uint32_t)type->bits / (32 * LANES);
    if (string_among(type->name, role == FRAGMENT_ACCUMULATOR ? "f16 f32" : "f16 bf16 tf32") &&
        fragment.registers <= FRAGMENT_MAX_REGISTERS)
        return fragment;
    decoder_fail(decoder, "");
    fragment.registers = 1;
    return fragment;
}

void fragment_locate(const Fragment *fragment, uint32_t index, uint32_t lane, uint32_t *line, uint32_t *place) {
    bool in_pairs = fragment->role == FRAGMENT_ACCUMULATOR && fragment->type->bits == 32;
    uint32_t part = in_pairs || fragment->type->bits == 16 ? 2 : 1, tile = in_pairs ? index / 2 : index;
    uint32_t down = fragment->lines / 8, along = fragment->length / (4 * part);
    /* The tiles of B run along its lines first, and the others down. */
    bool is_b = fragment->role == FRAGMENT_B;
    uint32_t run = is_b ? along : down, within = run > 1 ? tile % run : 0, runs = run > 1 ? tile / run : tile;
    *line = 8 * (is_b ? runs : within) + lane / 4;
    *place = 4 * part * (is_b ? within : runs) + part * (lane % 4);
    if (in_pairs) *place += index % 2;
}

typedef struct {
    Fragment fragment; /* of wmma; for ldmatrix and stmatrix only `registers` is set */
    bool across;       /* memory runs across the fragment's lines */
    bool loading;
} Transfer;

/* Lane 4g + t touches word t of the g-th run of 16 bytes. If memory runs across the lines, the two halves of that word
 * belong to other lanes. */
static void move_tile(const Access *access, const Banks *banks, char *base) {
    const Op *op = access->op;
    const Transfer *transfer = op->detail;
    char *values = reg_data(banks, op->regs[access->part + (transfer->loading ? 0 : 2)]);
    bool swapped = transfer->across && (!transfer->fragment.type || transfer->fragment.type->bits == 16);
    EACH_LANE_IN(lane, access->mask) {
        for (size_t half = 0; half < 2; half++) {
            size_t place =
                swapped ? 16 * (2 * (size_t)(lane % 4) + half) + 2 * (size_t)(lane / 4) : 4 * (size_t)lane + 2 * half;
            char *memory = base + access->offsets[lane] + 2 * half;
            memcpy(transfer->loading ? values + place : memory, transfer->loading ? memory : values + place, 2);
        }
    }
}

static uint64_t wmma_offset(const Transfer *transfer, uint32_t index, uint32_t lane, uint64_t stride) {
    uint32_t line, place, bytes = (uint32_t)transfer->fragment.type->bits / 8;
    bool swapped = transfer->across && bytes == 2;
    fragment_locate(&transfer->fragment, index, swapped ? 0 : lane, &line, &place);
    if (swapped) return ((place + lane / 4) * stride + line + 2ULL * (lane % 4)) * bytes;
    return (transfer->across ? place * stride + line : line * stride + place) * bytes;
}

static Flow transfer_fragment(Warp *warp, const Op *op, Mask mask) {
    if (!warp_converge(warp, mask)) return FLOW_MOVED;
    if (!OBSERVE(warp->block->grid, collective, warp, op, mask, NULL)) return FLOW_FAULT;
    const Transfer *transfer = op->detail;
    const PtxType *type = transfer->fragment.type;
    uint64_t starts[LANES], values[LANES], stride = warp_read(warp, op_inputs(op)[1], 0);
    EACH_LANE(lane) starts[lane] = warp_read(warp, op_inputs(op)[0], lane) + (uint64_t)op->memory.displacement;
    EACH_LANE(lane) {
        bool used = type || lane < 8 * transfer->fragment.registers;
        if (used && (starts[lane] | (type ? stride * (uint64_t)type->bits / 8 : 0)) % LINE_BYTES)
            return warp_fault(warp, op, lane, FAULT_OUT_OF_BOUNDS,
                              "a matrix is misaligned: each of its rows must start on a multiple of 16 bytes");
        if (type && starts[lane] != starts[0])
            return warp_fault(warp, op, lane, FAULT_BARRIER_DIVERGENCE,
                              "the lanes of a warp give different addresses for one fragment");
    }
    Addresses addresses = {values, true, op->memory.space, 0, 4};
    Access access;
    access_begin(&access, warp, op, transfer->loading ? ACCESS_READ : ACCESS_WRITE, 4);
    access.move = move_tile;
    for (access.part = 0; access.part < transfer->fragment.registers; access.part++) {
        EACH_LANE(lane)
            values[lane] = type ? starts[0] + wmma_offset(transfer, access.part, lane, stride)
                                : starts[8 * access.part + lane / 4] + 4ULL * (lane % 4);
        if (!access_run(&access, &addresses, ALL_LANES)) return FLOW_FAULT;
    }
    return FLOW_NEXT;
}

static void emit_transfer(Decoder *decoder, const Transfer *transfer, PtxSpace space, Reg stride) {
    const PtxOperand *values = decoder_operand(decoder, !transfer->loading);
    uint32_t count = transfer->fragment.registers, outputs = transfer->loading ? count : 0;
    Reg regs[FRAGMENT_MAX_REGISTERS + 2];
    MemoryForm form = {.bytes = 4, .count = 1};
    for (uint32_t i = 0; i < count; i++)
        regs[transfer->loading ? i : i + 2] =
            (transfer->loading ? decoder_output : decoder_input)(decoder, decoder_item(decoder, values, i), "b32");
    regs[outputs] = decoder_address(decoder, decoder_operand(decoder, transfer->loading), space, &form);
    regs[outputs + 1] = stride;
    Op *op = decoder_emit(decoder, OP_FRAGMENT, transfer_fragment, regs, outputs, count + 2 - outputs);
    op->memory = form;
    op->detail = arena_copy(&decoder->program->arena, transfer, sizeof *transfer);
    op->unit = UNIT_MEMORY;
    op->blocks = true;
    for (size_t i = outputs; outputs && i < operand_length(values); i++)
        decoder_compute(decoder, "mov.b32", decoder_output(decoder, &values->items[i], "b32"), regs[i % outputs]);
}

void decode_wmma(Decoder *decoder) {
    decoder_take(decoder, "sync");
    decoder_take(decoder, "aligned");
    if (decoder_take(decoder, "mma")) {
        decode_wmma_multiply(decoder);
        return;
    }
    Transfer transfer = {.loading = decoder_take(decoder, "load")};
    if (!transfer.loading && !decoder_take(decoder, "store")) decoder_fail(decoder, "");
    FragmentRole role = decoder_take(decoder, "a")   ? FRAGMENT_A
                        : decoder_take(decoder, "b") ? FRAGMENT_B
                                                     : FRAGMENT_ACCUMULATOR;
    decoder_take_any(decoder, "c d");
    bool by_rows = decoder_take(decoder, "row");
    decoder_take(decoder, "col");
    MatrixShape shape = fragment_take_shape(decoder, WMMA_SHAPES);
    transfer.fragment = fragment_describe(decoder, role, shape, decoder_take_type(decoder));
    transfer.across = by_rows == (role == FRAGMENT_B);
    Reg stride =
        decoder->instruction->operand_count > 2
            ? decoder_input(decoder, decoder_operand(decoder, 2), "u32")
            : decoder_constant(decoder, transfer.across ? transfer.fragment.lines : transfer.fragment.length, false);
    emit_transfer(decoder, &transfer, decoder_take_space(decoder), stride);
}

void decode_matrix_move(Decoder *decoder) {
    Transfer transfer = {.loading = string_equals(decoder->name, "ldmatrix"), .across = decoder_take(decoder, "trans")};
    const char *count = decoder_take_any(decoder, "x1 x2 x4");
    if (!count || !decoder_take(decoder, "sync") || !decoder_take(decoder, "aligned") ||
        !decoder_take(decoder, "m8n8") || !decoder_take(decoder, "b16"))
        decoder_fail(decoder, "");
    transfer.fragment.registers = count ? (uint32_t)(count[1] - '0') : 1;
    emit_transfer(decoder, &transfer, decoder_take_space(decoder), decoder_constant(decoder, 0, false));
}
