/* Runs one kernel several times, checks each result, and prints the best times and the peak memory as JSON. */
#include "tests/bench/speed/backend.h"

#include "common/clock.h"
#include "common/memory.h"

#include <getopt.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_NUMBER = 1000 };

typedef struct {
    const char *kernel;
    double scale;
    int runs;
    BackendOptions backend;
} Options;

typedef struct {
    double wall, cpu;
} Seconds;

static bool parse(int argc, char **argv, Options *options) {
    static const struct option FLAGS[] = {{"scale", required_argument, NULL, 's'},
                                          {"runs", required_argument, NULL, 'r'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"checks", no_argument, NULL, 'c'},
                                          {0}};
    *options = (Options){.scale = 1, .runs = 1, .backend.threads = 1};
    for (int flag; (flag = getopt_long(argc, argv, "", FLAGS, NULL)) != -1;) {
        double number = optarg ? strtod(optarg, NULL) : 1;
        if (flag == '?' || !(number > 0 && number <= MAX_NUMBER)) return false;
        if (flag == 's') options->scale = number;
        if (flag == 'r') options->runs = (int)ceil(number);
        if (flag == 't') options->backend.threads = (int)ceil(number);
        if (flag == 'c') options->backend.checks = true;
    }
    options->kernel = argv[optind];
    return optind + 1 == argc;
}

static Seconds now(void) {
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return (Seconds){clock_seconds(), (double)cpu.tv_sec + (double)cpu.tv_nsec * 1e-9};
}

static long peak_kilobytes(void) {
    FILE *file = fopen("/proc/self/status", "r");
    if (!file) return 0;
    long peak = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "VmHWM:", 6) == 0) peak = strtol(line + 6, NULL, 10);
    fclose(file);
    return peak;
}

/* The compiler's peak would hide the run's. proc(5): writing 5 to clear_refs sets the peak to the present size. */
static long reset_peak(void) {
    malloc_trim(0);
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (file) {
        fputs("5", file);
        fclose(file);
    }
    return peak_kilobytes();
}

static bool run_once(Backend *backend, const Workload *workload, Seconds *best, Error *error) {
    if (!backend_poison(backend, error)) return false;
    Seconds start = now();
    if (!backend_run(backend, error)) return false;
    Seconds end = now();
    *best = (Seconds){fmin(best->wall, end.wall - start.wall), fmin(best->cpu, end.cpu - start.cpu)};
    float *output = memory_new(workload->elements[workload->tensor_count - 1], sizeof *output);
    bool right = backend_read(backend, output, error) && workload_check(workload, output, error);
    free(output);
    return right;
}

static bool measure(Backend *backend, const Workload *workload, int runs, Error *error) {
    long before = reset_peak();
    if (!backend_load(backend, workload, error)) return false;
    Seconds best = {INFINITY, INFINITY};
    for (int i = 0; i < runs; i++)
        if (!run_once(backend, workload, &best, error)) return false;
    printf("{\"backend\": \"%s\", \"wall_ms\": %.3f, \"cpu_ms\": %.3f, \"peak_kb\": %ld}\n", backend_name(backend),
           best.wall * 1e3, best.cpu * 1e3, peak_kilobytes() - before);
    return true;
}

int main(int argc, char **argv) {
    Options options;
    if (!parse(argc, argv, &options)) {
        fprintf(stderr, "usage: %s sgemm|reduction [--scale X] [--runs N] [--threads N] [--checks]\n", argv[0]);
        return 2;
    }
    Error error;
    Workload workload = {0};
    Backend *backend =
        workload_open(&workload, options.kernel, options.scale, &error) ? backend_open(&options.backend, &error) : NULL;
    bool measured = backend && measure(backend, &workload, options.runs, &error);
    if (!measured) fprintf(stderr, "%s: %s\n", argv[0], error.message);
    backend_close(backend);
    workload_free(&workload);
    return !measured;
}
