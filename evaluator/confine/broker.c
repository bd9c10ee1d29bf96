/* A question is one packet with a path. An answer is one byte, and a descriptor if the path was allowed. */
#include "evaluator/confine/broker.h"

#include "evaluator/confine/folder.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    struct msghdr message;
    struct iovec part;
    char byte;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Answer;

static void prepare(Answer *answer) {
    *answer = (Answer){
        .message = {.msg_iov = &answer->part,
                    .msg_iovlen = 1,
                    .msg_control = answer->control,
                    .msg_controllen = sizeof answer->control},
        .part = {&answer->byte, 1},
    };
}

static void send_answer(int socket, int file) {
    Answer answer;
    prepare(&answer);
    struct cmsghdr header = {.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(answer.control, &header, sizeof header);
    memcpy(answer.control + CMSG_LEN(0), &file, sizeof file);
    if (file < 0) answer.message.msg_controllen = 0;
    sendmsg(socket, &answer.message, MSG_NOSIGNAL);
}

static int receive_answer(int socket) {
    Answer answer;
    prepare(&answer);
    int file = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &answer.message, MSG_CMSG_CLOEXEC)) == 1 && answer.message.msg_controllen)
        memcpy(&file, answer.control + CMSG_LEN(0), sizeof file);
    return file;
}

static _Noreturn void serve(int socket, const char *folder) {
    prctl(PR_SET_NAME, "whet-headers");
    char path[PATH_MAX + 1];
    for (ssize_t length; (length = TEMP_FAILURE_RETRY(read(socket, path, PATH_MAX))) > 0;) {
        path[length] = '\0';
        int file = folder_open(folder, path);
        send_answer(socket, file);
        if (file >= 0) close(file);
    }
    _exit(0);
}

bool broker_start(Broker *broker, const char *folder, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot make a socket pair (%s); check `ulimit -n`", strerror(errno));
    *broker = (Broker){fork(), ends[0], PTHREAD_MUTEX_INITIALIZER};
    if (broker->child < 0) error_write(error, "cannot start a process (%s); check `ulimit -u`", strerror(errno));
    if (broker->child <= 0) close(ends[0]);
    if (broker->child == 0) serve(ends[1], folder);
    close(ends[1]);
    return broker->child > 0;
}

void broker_stop(Broker *broker) {
    close(broker->socket);
    TEMP_FAILURE_RETRY(waitpid(broker->child, NULL, 0));
}

int broker_open(Broker *broker, const char *path) {
    pthread_mutex_lock(&broker->turn);
    bool asked = TEMP_FAILURE_RETRY(write(broker->socket, path, strlen(path) + 1)) > 0;
    int file = asked ? receive_answer(broker->socket) : -1;
    pthread_mutex_unlock(&broker->turn);
    return file;
}
