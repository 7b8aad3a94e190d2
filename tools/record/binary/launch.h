/* Finds Valgrind and our tool, and starts a program under them. */
#pragma once

#include "record/request.h"

typedef struct {
    int memory, socket; /* the channel's descriptors, as the tool is to have them */
    const char *log;    /* where Valgrind's own messages go */
} tool_ends;

/* Checks that all is there, and that Valgrind can run the program, before anything is built. */
bool check_valgrind(const record_request *request, cs_error *error);

/* As child_start. */
pid_t start_under_valgrind(const record_request *request, tool_ends ends, cs_error *error);
