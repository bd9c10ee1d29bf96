#include "common/packet.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    struct msghdr message;
    struct iovec part;
    alignas(struct cmsghdr) char control[CMSG_SPACE(PACKET_MAX_FILES * sizeof(int))];
} Envelope;

static void prepare(Envelope *envelope, Packet *packet, size_t file_count) {
    *envelope = (Envelope){
        .message = {.msg_iov = &envelope->part,
                    .msg_iovlen = 1,
                    .msg_control = envelope->control,
                    .msg_controllen = file_count ? CMSG_LEN(file_count * sizeof(int)) : 0},
        .part = {&packet->number, sizeof packet->number},
    };
}

bool packet_send(int socket, Packet packet) {
    Envelope envelope;
    prepare(&envelope, &packet, packet.file_count);
    struct cmsghdr header = {
        .cmsg_len = envelope.message.msg_controllen, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(envelope.control, &header, sizeof header);
    memcpy(envelope.control + CMSG_LEN(0), packet.files, packet.file_count * sizeof(int));
    return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_NOSIGNAL)) > 0;
}

bool packet_receive(int socket, Packet *packet) {
    Envelope envelope;
    *packet = (Packet){0};
    prepare(&envelope, packet, PACKET_MAX_FILES);
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC)) <= 0) return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
    if (header) packet->file_count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(packet->files, envelope.control + CMSG_LEN(0), packet->file_count * sizeof(int));
    return true;
}
