#define _GNU_SOURCE
#include "record/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

bool shared_memory_open(shared_memory *memory, size_t length, cs_error *error) {
    int fd = memfd_create("cachesim", 0);
    void *bytes = fd >= 0 && ftruncate(fd, (off_t)length) == 0
                      ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        cs_fail_errno(error, "shared memory", errno);
        close(fd);
        return false;
    }
    *memory = (shared_memory){fd, bytes, length};
    return true;
}

void shared_memory_close(shared_memory *memory) {
    if (memory->bytes) {
        munmap(memory->bytes, memory->length);
        close(memory->fd);
    }
}

bool channel_open_socket(int ends[2], cs_error *error) {
    ends[0] = ends[1] = -1;
    return (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
            fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0) ||
           cs_fail_errno(error, "socketpair", errno);
}

bool channel_receive(int socket, uint32_t *count) {
    return TEMP_FAILURE_RETRY(recv(socket, count, sizeof *count, MSG_WAITALL)) == sizeof *count;
}

void channel_answer(int socket, uint8_t answer) {
    send(socket, &answer, 1, MSG_NOSIGNAL);
}
