/* The memory and the socket that a recorder shares with the program that it traces. */
#pragma once

#include "base/error.h"

/* Start it as {0}. */
typedef struct {
    int fd; /* for the program to inherit */
    void *bytes;
    size_t length;
} shared_memory;

bool shared_memory_open(shared_memory *memory, size_t length, cs_error *error);
void shared_memory_close(shared_memory *memory);

/* The first end is ours, and the second is for the program to inherit. */
bool channel_open_socket(int ends[2], cs_error *error);

/* Waits for the count of a page. False once the program has closed its end. */
bool channel_receive(int socket, uint32_t *count);
void channel_answer(int socket, uint8_t answer);
