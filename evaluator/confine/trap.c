#include "evaluator/confine/trap.h"

#include "common/memory.h"
#include "evaluator/confine/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* A signal handler takes no context. */
static _Thread_local const char *readable_folder;
static _Thread_local const LentFile *lent_file;
static _Thread_local bool lent_exists; /* a writable one only once it is created, or NVRTC would try to delete it */
static Broker *_Atomic process_broker;

typedef union {
    long number;
    void *pointer;
} Argument;

typedef struct {
    Argument of[4];
} Arguments;

#if defined(__x86_64__)
static Arguments read_arguments(const mcontext_t *machine) {
    const greg_t *saved = machine->gregs;
    return (Arguments){{{saved[REG_RDI]}, {saved[REG_RSI]}, {saved[REG_RDX]}, {saved[REG_R10]}}};
}

static void write_result(mcontext_t *machine, long result) { machine->gregs[REG_RAX] = result; }
#elif defined(__aarch64__)
static Arguments read_arguments(const mcontext_t *machine) {
    const unsigned long long *saved = machine->regs;
    return (Arguments){{{(long)saved[0]}, {(long)saved[1]}, {(long)saved[2]}, {(long)saved[3]}}};
}

static void write_result(mcontext_t *machine, long result) { machine->regs[0] = (unsigned long long)result; }
#else
#error "CUDA, and so whet, runs on x86_64 and aarch64 only"
#endif

static bool is_lent(const char *path) { return lent_file && path && strcmp(path, lent_file->path) == 0; }

/* Every refusal is ENOENT, so that none tells what exists. */
static long or_absent(int file) { return file < 0 ? -ENOENT : file; }

static long copy_lent(void) { return or_absent(fcntl(lent_file->descriptor, F_DUPFD, 0)); }

static long open_readable(const char *path) {
    char plain[PATH_MAX];
    if (is_lent(path)) return lent_exists ? copy_lent() : -ENOENT;
    if (!readable_folder || !path || !folder_holds(readable_folder, path, plain)) return -ENOENT;
    Broker *broker = process_broker;
    return or_absent(broker ? broker_open(broker, plain) : folder_open(readable_folder, plain));
}

static long describe(long file, void *status) { return syscall(SYS_fstat, file, status) == 0 ? 0 : -errno; }

static long answer_open(const Argument *arguments) {
    bool writes = arguments[1].number & (O_ACCMODE | O_CREAT | O_TRUNC);
    if (is_lent(arguments[0].pointer)) {
        lent_exists = true;
        lseek(lent_file->descriptor, 0, SEEK_SET);
        return writes && !lent_file->writable ? -ENOENT : copy_lent();
    }
    /* With precompiled headers, NVRTC keeps its heap in a temporary file. */
    if (lent_file && arguments[1].number & O_CREAT) return or_absent(memfd_create("scratch", MFD_CLOEXEC));
    return writes ? -ENOENT : open_readable(arguments[0].pointer);
}

static long answer_stat(const Argument *arguments) {
    long file = open_readable(arguments[0].pointer);
    if (file < 0) return file;
    long result = describe(file, arguments[1].pointer);
    close((int)file);
    return result;
}

static long answer_openat(const Argument *arguments) { return answer_open(arguments + 1); }

/* glibc 2.33 to 2.38 spell `fstat` as this call with an empty path. */
static long answer_fstatat(const Argument *arguments) {
    const char *path = arguments[1].pointer;
    if (arguments[3].number & AT_EMPTY_PATH && (!path || !*path))
        return describe(arguments[0].number, arguments[2].pointer);
    return answer_stat(arguments + 1);
}

static const struct {
    int call;
    long (*answer)(const Argument *arguments);
} ANSWERS[] = {
    {SYS_openat, answer_openat}, {SYS_newfstatat, answer_fstatat},
#ifdef SYS_open
    {SYS_open, answer_open},     {SYS_stat, answer_stat},          {SYS_lstat, answer_stat},
#endif
};

static void on_trap(int signal, siginfo_t *details, void *context) {
    (void)signal;
    if (details->si_code <= 0) return; /* sent by `kill`, with no call to answer */
    int saved_errno = errno;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    Arguments arguments = read_arguments(machine);
    long result = -ENOSYS;
    for (size_t i = 0; i < COUNT_OF(ANSWERS); i++)
        if (ANSWERS[i].call == details->si_syscall) result = ANSWERS[i].answer(arguments.of);
    write_result(machine, result);
    errno = saved_errno;
}

void trap_install(const char *folder, const LentFile *lent) {
    lent_file = lent;
    lent_exists = lent && !lent->writable;
    readable_folder = folder;
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    /* A trap while the signal is blocked would kill the process. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGSYS);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void trap_use_broker(Broker *broker) { process_broker = broker; }
