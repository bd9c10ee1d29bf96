/* Passes open files between processes, over a Unix socket that keeps packets apart. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PACKET_MAX_FILES = 3 };

typedef struct {
    int number;
    int files[PACKET_MAX_FILES];
    size_t file_count;
} Packet;

/* Never raises SIGPIPE. */
bool packet_send(int socket, Packet packet);

/* False at the socket's end. The caller closes the files. */
bool packet_receive(int socket, Packet *packet);
