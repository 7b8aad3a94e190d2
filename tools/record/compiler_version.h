/* Which compiler a command is, and whether it is new enough to record with. */
#pragma once

#include "base/error.h"

typedef enum { COMPILER_GCC, COMPILER_CLANG, COMPILER_NVCC } compiler_family;

typedef struct {
    compiler_family family;
    const char *name; /* of the family */
    unsigned major;
    char version[32]; /* as "14.0.6", or only "14" if that will do */
} compiler_identity;

/* Asks the compiler itself, since `cc` may be any of them. Refuses one that is too old. */
bool compiler_identify(const char *command, bool needs_all_digits, compiler_identity *found,
                       cs_error *error);
