/* The zygote sends one packet when it is ready. After that, a question holds a process group and three streams, and
 * its answer the worker's id, or -1. The worker is forked twice over, and whet adopts the orphan: so it is whet's own
 * child, to wait for, limit and kill like any other. */
#include "harness/workers/zygote.h"

#include "common/packet.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWER_MILLISECONDS = 10 * 1000 };

void zygote_start(Zygote *zygote, ProcessOptions options) {
    int ends[2];
    *zygote = (Zygote){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    options.descriptor = &ends[1];
    Error ignored; /* a worker that starts cold will say what is wrong */
    *zygote = (Zygote){process_start(&options, &ignored), ends[0], false};
    close(ends[1]);
    if (!zygote->process) close(ends[0]);
}

void zygote_stop(Zygote *zygote) {
    if (zygote->process) close(zygote->socket);
    process_free(zygote->process);
    *zygote = (Zygote){0};
}

static bool has_spoken(const Zygote *zygote, int milliseconds) {
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = zygote->socket, .events = POLLIN}, 1, milliseconds)) > 0;
}

static bool is_ready(Zygote *zygote) {
    if (zygote->ready || !zygote->process || !has_spoken(zygote, 0)) return zygote->ready;
    zygote->ready = packet_receive(zygote->socket, &(Packet){0});
    if (!zygote->ready) zygote_stop(zygote);
    return zygote->ready;
}

/* Orphans are adopted only meanwhile, since those of a `cmd:` model would never be waited for. */
static pid_t ask_for_worker(void *context, const int streams[PROCESS_STREAMS], pid_t group) {
    const Zygote *zygote = context;
    Packet answer = {0};
    siginfo_t ignored;
    bool adopted =
        prctl(PR_SET_CHILD_SUBREAPER, 1L) == 0 &&
        packet_send(zygote->socket, (Packet){group, {streams[0], streams[1], streams[2]}, PROCESS_STREAMS}) &&
        has_spoken(zygote, ANSWER_MILLISECONDS) && packet_receive(zygote->socket, &answer) && answer.number > 0 &&
        waitid(P_PID, (id_t)answer.number, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
    prctl(PR_SET_CHILD_SUBREAPER, 0L);
    return adopted ? answer.number : 0;
}

Process *zygote_fork(Zygote *zygote, ProcessOptions options) {
    if (!is_ready(zygote)) return NULL;
    options.start = ask_for_worker;
    options.context = zygote;
    Error ignored;
    Process *worker = process_start(&options, &ignored);
    if (!worker) zygote_stop(zygote);
    return worker;
}

/* In the go-between. Returns only in the worker, which then holds nothing that leads back to the zygote. */
static void become_worker(const Packet *question, int report) {
    bool placed = setpgid(0, question->number) == 0;
    for (int i = 0; placed && i < PROCESS_STREAMS; i++) placed = dup2(question->files[i], i) >= 0;
    close(PROCESS_DESCRIPTOR);
    pid_t worker = placed ? fork() : -1;
    if (worker) _exit(worker < 0 || write(report, &worker, sizeof worker) < 0);
}

/* Like fork: 0 in the worker, and -1 on failure. */
static pid_t fork_orphan(const Packet *question) {
    int ends[2];
    if (question->file_count != PROCESS_STREAMS || pipe(ends) != 0) return -1;
    pid_t go_between = fork(), worker = go_between ? -1 : 0;
    if (!go_between) become_worker(question, ends[1]);
    close(ends[1]);
    if (go_between > 0 && (read(ends[0], &worker, sizeof worker) != sizeof worker || waitpid(go_between, NULL, 0) < 0))
        worker = -1;
    close(ends[0]);
    return worker;
}

bool zygote_serve(void) {
    Packet question;
    for (pid_t worker = 0; packet_send(PROCESS_DESCRIPTOR, (Packet){.number = worker}) &&
                           packet_receive(PROCESS_DESCRIPTOR, &question);) {
        worker = fork_orphan(&question);
        for (size_t i = 0; i < question.file_count; i++) close(question.files[i]);
        if (!worker) return true;
    }
    return false;
}
