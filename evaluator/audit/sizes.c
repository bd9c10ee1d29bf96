#include "evaluator/audit/sizes.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Emulating an element's trip through a kernel costs about as much as this many of a matrix product's flops. */
enum { FLOPS_PER_ELEMENT = 128 };

double sizes_effort(const Problem *problem, const Sizes *sizes) {
    double elements = 0;
    for (size_t i = 0; i < problem->tensor_count; i++)
        elements = fmax(elements, (double)tensor_elements(&problem->tensors[i], sizes));
    return fmax(elements, problem_work(problem, sizes).flops / FLOPS_PER_ELEMENT);
}

bool sizes_equal(const Problem *problem, const Sizes *a, const Sizes *b) {
    return memcmp(a->of, b->of, problem->dimension_count * sizeof *a->of) == 0;
}

Sizes sizes_smallest(const SizeChooser *chooser) {
    Sizes sizes = {0};
    for (size_t i = 0; i < chooser->problem->dimension_count; i++) sizes.of[i] = chooser->problem->dimensions[i].step;
    return sizes;
}

/* Gives a dimension that many steps, if that is legal and affordable. */
static bool try_steps(const SizeChooser *chooser, Sizes *sizes, size_t dimension, int64_t steps, double budget) {
    Sizes changed = *sizes;
    changed.of[dimension] = steps * chooser->problem->dimensions[dimension].step;
    if (changed.of[dimension] > chooser->timed.of[dimension] || sizes_effort(chooser->problem, &changed) > budget)
        return false;
    *sizes = changed;
    return true;
}

static int64_t steps_of(const SizeChooser *chooser, const Sizes *sizes, size_t dimension) {
    return sizes->of[dimension] / chooser->problem->dimensions[dimension].step;
}

/* Inner dimensions grow twice as often, since a block usually loops over them. */
static Sizes grow(const SizeChooser *chooser, double budget, bool ragged) {
    Sizes sizes = sizes_smallest(chooser);
    size_t count = chooser->problem->dimension_count;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t turn = count + 1; count && turn-- > 0;) {
            size_t dimension = turn < count ? turn : count - 1;
            int64_t steps = steps_of(chooser, &sizes, dimension);
            int64_t odd = (steps + steps / 2 + 1 + (int64_t)random_below(chooser->random, (uint64_t)steps)) | 1;
            grew |= (ragged && try_steps(chooser, &sizes, dimension, odd, budget)) ||
                    ((!ragged || steps == 1) && try_steps(chooser, &sizes, dimension, 2 * steps, budget));
        }
    }
    return sizes;
}

Sizes sizes_ragged(const SizeChooser *chooser, double budget) { return grow(chooser, budget, true); }

Sizes sizes_aligned(const SizeChooser *chooser, double budget) { return grow(chooser, budget, false); }

Sizes sizes_stretched(const SizeChooser *chooser, size_t dimension, bool ragged, double budget) {
    Sizes sizes = sizes_smallest(chooser);
    int64_t steps = steps_of(chooser, &chooser->timed, dimension);
    while (steps > 1 && !try_steps(chooser, &sizes, dimension, steps, budget)) steps = (steps + 1) / 2;
    if (ragged && steps > 2)
        try_steps(chooser, &sizes, dimension,
                  (steps - 2 - (int64_t)random_below(chooser->random, (uint64_t)steps / 4 + 1)) | 1, budget);
    for (size_t other = 0; other < chooser->problem->dimension_count; other++)
        if (other != dimension) try_steps(chooser, &sizes, other, 3, fmin(budget, 1 << 16));
    return sizes;
}

Sizes sizes_rows(const SizeChooser *chooser, double budget) {
    size_t count = chooser->problem->dimension_count;
    Sizes sizes = count ? sizes_stretched(chooser, count - 1, false, budget) : chooser->timed;
    while (count && try_steps(chooser, &sizes, 0, steps_of(chooser, &sizes, 0) * 2, budget)) {
    }
    return sizes;
}

Sizes sizes_random(const SizeChooser *chooser) {
    Sizes sizes = chooser->timed;
    for (size_t i = 0; i < chooser->problem->dimension_count; i++) {
        int64_t most = steps_of(chooser, &chooser->timed, i);
        int64_t steps = (int64_t)pow((double)most + 1, sqrt(random_unit(chooser->random))), round = 1;
        while (round * 2 <= steps && random_below(chooser->random, 8)) round *= 2;
        const int64_t forms[] = {most, steps / round * round, steps / round * round, steps, steps | 1, steps | 1};
        steps = forms[random_below(chooser->random, COUNT_OF(forms))];
        if (steps <= most) sizes.of[i] = steps * chooser->problem->dimensions[i].step;
    }
    return sizes;
}
