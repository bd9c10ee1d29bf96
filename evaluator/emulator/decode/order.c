/* Lays a function's basic blocks out so that "the lowest op first" is the right order for diverged lanes: reverse
 * postorder, with each loop's body before whatever leaves the loop. The compiler's own order is often not that. */
#include "evaluator/emulator/decode/decoder.h"

#include <stdlib.h>

typedef struct {
    uint32_t first, end; /* instructions */
    LIST(uint32_t) successors;
    size_t explored;
    uint32_t position;
    bool visited, in_loop;
} Node;

typedef struct {
    Node *nodes;
    uint32_t *node_at; /* by instruction */
    uint32_t node_count;
    uint32_t *sequence; /* of the reachable nodes */
    uint32_t length;
} Graph;

/* The instruction whose operands are the labels that this one can go to. */
static const PtxInstruction *targets_of(const PtxFunction *function, const PtxInstruction *instruction) {
    if (!string_starts_with(instruction->opcode, "brx") || instruction->operand_count != 2) return instruction;
    const PtxOperand *table = &instruction->operands[1];
    bool listed = table->kind == PTX_LABEL && table->index < function->instruction_count;
    return listed ? &function->instructions[table->index] : instruction;
}

static void find_nodes(const PtxFunction *function, Graph *graph) {
    uint32_t count = (uint32_t)function->instruction_count;
    bool *leads = memory_new(count + 1, sizeof *leads);
    leads[0] = leads[count] = true;
    for (uint32_t i = 0; i < count; i++) {
        const PtxInstruction *instruction = &function->instructions[i];
        leads[i + 1] |= ptx_transfers_control(instruction);
        for (size_t j = 0; j < instruction->operand_count; j++)
            if (instruction->operands[j].kind == PTX_LABEL) leads[instruction->operands[j].index] = true;
    }
    for (uint32_t i = 0; i <= count; i++) {
        if (leads[i]) graph->nodes[graph->node_count++].first = i;
        graph->node_at[i] = graph->node_count - 1;
        graph->nodes[graph->node_count - 1].end = i + 1;
    }
    free(leads);
}

/* The fall-through comes last, so that the search finishes it last and it stays next. */
static void link_nodes(const PtxFunction *function, Graph *graph) {
    for (uint32_t n = 0; n + 1 < graph->node_count; n++) {
        Node *node = &graph->nodes[n];
        const PtxInstruction *last = &function->instructions[node->end - 1], *targets = targets_of(function, last);
        for (size_t i = 0; ptx_transfers_control(last) && i < targets->operand_count; i++)
            if (targets->operands[i].kind == PTX_LABEL)
                LIST_APPEND(node->successors, graph->node_at[targets->operands[i].index]);
        if (!ptx_transfers_control(last) || last->guard.kind != PTX_NONE) LIST_APPEND(node->successors, n + 1);
    }
}

static void sequence_in_reverse_postorder(Graph *graph) {
    uint32_t *stack = memory_new(graph->node_count, sizeof *stack), depth = 1;
    graph->nodes[0].visited = true;
    while (depth) {
        Node *node = &graph->nodes[stack[depth - 1]];
        if (node->explored == node->successors.count) {
            graph->sequence[graph->length++] = stack[--depth];
            continue;
        }
        uint32_t next = node->successors.items[node->explored++];
        if (!graph->nodes[next].visited) stack[depth++] = next;
        graph->nodes[next].visited = true;
    }
    for (uint32_t i = 0; i < graph->length; i++) stack[i] = graph->sequence[graph->length - 1 - i];
    free(graph->sequence);
    graph->sequence = stack;
}

static bool leads_into_loop(const Graph *graph, const Node *node) {
    for (size_t i = 0; i < node->successors.count; i++)
        if (graph->nodes[node->successors.items[i]].in_loop) return true;
    return false;
}

/* Moves the nodes that can get back to the head in front of those that cannot. */
static void close_loop(Graph *graph, uint32_t head) {
    graph->nodes[graph->sequence[head]].in_loop = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = graph->length - 1; i > head; i--) {
            Node *node = &graph->nodes[graph->sequence[i]];
            if (!node->in_loop && leads_into_loop(graph, node)) grew = node->in_loop = true;
        }
    }
    uint32_t *outside = memory_new(graph->length, sizeof *outside), inside = head, left = 0;
    for (uint32_t i = head; i < graph->length; i++) {
        Node *node = &graph->nodes[graph->sequence[i]];
        *(node->in_loop ? &graph->sequence[inside++] : &outside[left++]) = graph->sequence[i];
        node->in_loop = false;
    }
    for (uint32_t i = 0; i < left; i++) graph->sequence[inside + i] = outside[i];
    free(outside);
}

static void close_loops(Graph *graph) {
    bool *is_head = memory_new(graph->node_count, sizeof *is_head);
    for (uint32_t i = 0; i < graph->length; i++) graph->nodes[graph->sequence[i]].position = i;
    for (uint32_t i = 0; i < graph->length; i++) {
        const Node *node = &graph->nodes[graph->sequence[i]];
        for (size_t j = 0; j < node->successors.count; j++)
            is_head[node->successors.items[j]] |= graph->nodes[node->successors.items[j]].position < i;
    }
    for (uint32_t i = 0; i < graph->length; i++)
        if (is_head[graph->sequence[i]]) close_loop(graph, i);
    free(is_head);
}

size_t order_instructions(const PtxFunction *function, uint32_t *order) {
    size_t most = function->instruction_count + 1, count = 0;
    Graph graph = {.nodes = memory_new(most, sizeof(Node)),
                   .node_at = memory_new(most, sizeof(uint32_t)),
                   .sequence = memory_new(most, sizeof(uint32_t))};
    find_nodes(function, &graph);
    link_nodes(function, &graph);
    sequence_in_reverse_postorder(&graph);
    close_loops(&graph);
    for (uint32_t i = 0; i < graph.length; i++) {
        const Node *node = &graph.nodes[graph.sequence[i]];
        for (uint32_t instruction = node->first; instruction < node->end; instruction++) order[count++] = instruction;
    }
    for (uint32_t i = 0; i < graph.node_count; i++) free(graph.nodes[i].successors.items);
    free(graph.nodes);
    free(graph.node_at);
    free(graph.sequence);
    return count;
}
