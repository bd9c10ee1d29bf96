#include "evaluator/confine/confine.h"

#include "common/text.h"
#include "evaluator/confine/broker.h"
#include "evaluator/confine/filter.h"
#include "evaluator/confine/trap.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* NVRTC recurses deeply, and lifts the stack's limit for that, which helps only a main thread. */
enum { STACK_BYTES = 256 << 20 };

/* NULL unless LeakSanitizer is linked in. */
void __lsan_do_leak_check(void) __attribute__((weak));

typedef struct {
    Filter filter;
    bool all_threads;
    const char *folder;
    const LentFile *lent;
    ConfinedWork *work;
    void *context;
    Error *error;
    bool ran;
} Task;

bool confine_is_off(void) {
    const char *value = getenv(CONFINE_OPT_OUT);
    return value && string_equals(value, "1");
}

static bool enter(const Task *task) {
    if (confine_is_off()) return true;
    if (task->filter != FILTER_GPU_PROCESS) trap_install(task->folder, task->lent);
    int cause = filter_load(task->filter, task->all_threads);
    return !cause ||
           error_set(task->error,
                     "seccomp is not available (%s), so a candidate could read any of your files; use a "
                     "kernel or container that allows seccomp filters, or set " CONFINE_OPT_OUT "=1 to accept that",
                     strerror(cause));
}

static void *run(void *argument) {
    Task *task = argument;
    task->ran = enter(task);
    if (task->ran) task->work(task->context);
    return NULL;
}

static bool run_on_new_thread(Task *task) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int cause = pthread_create(&thread, &attributes, run, task);
    pthread_attr_destroy(&attributes);
    if (cause) return error_set(task->error, "cannot start a thread (%s); check `ulimit -u -v`", strerror(cause));
    pthread_join(thread, NULL);
    return task->ran;
}

/* LeakSanitizer reads /proc and traces the process as it exits, so in such a build the idle main thread stays free. */
static bool run_in_process(Task *task) {
    if (__lsan_do_leak_check) return run_on_new_thread(task);
    task->all_threads = true;
    run(task);
    return task->ran;
}

bool confine_thread(const char *folder, ConfinedWork *work, void *context, Error *error) {
    return confine_thread_with(folder, NULL, work, context, error);
}

bool confine_thread_with(const char *folder, const LentFile *lent, ConfinedWork *work, void *context, Error *error) {
    Task task = {
        .filter = FILTER_THREAD, .folder = folder, .lent = lent, .work = work, .context = context, .error = error};
    return run_on_new_thread(&task);
}

bool confine_process(const char *folder, ConfinedWork *work, void *context, Error *error) {
    Broker broker;
    if (!broker_start(&broker, folder, error)) return false;
    trap_use_broker(&broker);
    bool ran = run_in_process(&(Task){.filter = FILTER_PROCESS, .work = work, .context = context, .error = error});
    trap_use_broker(NULL);
    broker_stop(&broker);
    return ran;
}

bool confine_gpu_process(ConfinedWork *work, void *context, Error *error) {
    return run_in_process(&(Task){.filter = FILTER_GPU_PROCESS, .work = work, .context = context, .error = error});
}
