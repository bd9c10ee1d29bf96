/* A question is one packet with a path. An answer holds a descriptor if the path was allowed. */
#include "evaluator/confine/broker.h"

#include "common/packet.h"
#include "evaluator/confine/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void serve(int socket, const char *folder) {
    prctl(PR_SET_NAME, "whet-headers");
    char path[PATH_MAX + 1];
    for (ssize_t length; (length = TEMP_FAILURE_RETRY(read(socket, path, PATH_MAX))) > 0;) {
        path[length] = '\0';
        int file = folder_open(folder, path);
        packet_send(socket, (Packet){.files = {file}, .file_count = file >= 0});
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
    Packet answer;
    int file = asked && packet_receive(broker->socket, &answer) && answer.file_count ? answer.files[0] : -1;
    pthread_mutex_unlock(&broker->turn);
    return file;
}
