/* libseccomp passes over a call that this architecture lacks, and kills a thread that calls as another architecture. */
#include "evaluator/confine/filter.h"

#include "common/memory.h"
#include "evaluator/confine/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

// clang-format off
static const int COMPUTING[] = {
    /* memory */
    SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(mprotect), SCMP_SYS(madvise),
    SCMP_SYS(mincore), SCMP_SYS(memfd_create), SCMP_SYS(ftruncate),
    /* descriptors that are already open */
    SCMP_SYS(read), SCMP_SYS(pread64), SCMP_SYS(write), SCMP_SYS(writev), SCMP_SYS(lseek), SCMP_SYS(fstat),
    SCMP_SYS(close), SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(recvmsg),
    /* threads and signals */
    SCMP_SYS(futex), SCMP_SYS(set_robust_list), SCMP_SYS(rseq), SCMP_SYS(sched_yield), SCMP_SYS(sched_getaffinity),
    SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack),
    SCMP_SYS(restart_syscall), SCMP_SYS(wait4), SCMP_SYS(exit), SCMP_SYS(exit_group),
    /* time */
    SCMP_SYS(clock_gettime), SCMP_SYS(clock_getres), SCMP_SYS(clock_nanosleep), SCMP_SYS(nanosleep),
    SCMP_SYS(gettimeofday), SCMP_SYS(time), SCMP_SYS(times), SCMP_SYS(timer_settime), SCMP_SYS(timer_delete),
    /* facts about this process */
    SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(getcwd), SCMP_SYS(getrusage), SCMP_SYS(getrandom), SCMP_SYS(sysinfo),
    /* a further filter can only take more away */
    SCMP_SYS(seccomp),
};

static const int TRAPPED[] = {SCMP_SYS(open), SCMP_SYS(stat), SCMP_SYS(lstat), SCMP_SYS(newfstatat)};

/* io_uring would make sockets with no call of `socket`. */
static const int DENIED_WITH_GPU[] = {
    SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(io_uring_setup), SCMP_SYS(ptrace), SCMP_SYS(process_vm_readv),
    SCMP_SYS(process_vm_writev), SCMP_SYS(pidfd_getfd),
};
// clang-format on

typedef struct {
    scmp_filter_ctx context;
    int status; /* the first failure, as a negative errno */
} Rules;

static void add_each(Rules *rules, uint32_t action, const int *calls, size_t count) {
    for (size_t i = 0; i < count && !rules->status; i++)
        rules->status = seccomp_rule_add(rules->context, action, calls[i], 0);
}

static void add_if(Rules *rules, uint32_t action, int call, struct scmp_arg_cmp condition) {
    if (!rules->status) rules->status = seccomp_rule_add_array(rules->context, action, call, 1, &condition);
}

static void allow_computing(Rules *rules) {
    add_each(rules, SCMP_ACT_ALLOW, COMPUTING, COUNT_OF(COMPUTING));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(clone), SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), SCMP_A0(SCMP_CMP_EQ, 0, 0));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_LE, F_SETFL, 0));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(prctl), SCMP_A0(SCMP_CMP_EQ, PR_SET_NO_NEW_PRIVS, 0));
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(prctl), SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP, 0));
    add_each(rules, SCMP_ACT_TRAP, TRAPPED, COUNT_OF(TRAPPED));
}

static void add_thread_rules(Rules *rules) {
    allow_computing(rules);
    add_if(rules, SCMP_ACT_ALLOW, SCMP_SYS(openat), SCMP_A0(SCMP_CMP_EQ, FOLDER_CHECKED, 0));
    add_if(rules, SCMP_ACT_TRAP, SCMP_SYS(openat), SCMP_A0(SCMP_CMP_NE, FOLDER_CHECKED, 0));
}

static void add_process_rules(Rules *rules) {
    allow_computing(rules);
    add_each(rules, SCMP_ACT_TRAP, (const int[]){SCMP_SYS(openat)}, 1);
}

static void add_gpu_process_rules(Rules *rules) {
    add_each(rules, SCMP_ACT_ERRNO(EPERM), DENIED_WITH_GPU, COUNT_OF(DENIED_WITH_GPU));
    add_if(rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(socket), SCMP_A0(SCMP_CMP_NE, AF_UNIX, 0));
}

/* On ENOSYS libc tries an older call: `clone` for `clone3`, whose flags a filter cannot see. */
static const struct {
    uint32_t otherwise;
    void (*add_rules)(Rules *rules);
} FILTERS[] = {
    [FILTER_THREAD] = {SCMP_ACT_ERRNO(ENOSYS), add_thread_rules},
    [FILTER_PROCESS] = {SCMP_ACT_ERRNO(ENOSYS), add_process_rules},
    [FILTER_GPU_PROCESS] = {SCMP_ACT_ALLOW, add_gpu_process_rules},
};

int filter_load(Filter filter, bool all_threads) {
    Rules rules = {.context = seccomp_init(FILTERS[filter].otherwise)};
    if (!rules.context) return ENOSYS;
    seccomp_attr_set(rules.context, SCMP_FLTATR_API_SYSRAWRC, 1);
    /* Before Linux 5.16 a filter would turn off speculative store bypass, and so slow the emulator. */
    seccomp_attr_set(rules.context, SCMP_FLTATR_CTL_SSB, 1);
    if (all_threads) rules.status = seccomp_attr_set(rules.context, SCMP_FLTATR_CTL_TSYNC, 1);
    FILTERS[filter].add_rules(&rules);
    if (!rules.status) rules.status = seccomp_load(rules.context);
    seccomp_release(rules.context);
    return -rules.status;
}
