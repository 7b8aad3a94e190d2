/* Carries a version of every byte wherever the machine moves data, and checks at each reference
 * that a read sees the latest write, and that a line has one writer or many readers. */
#pragma once

#include "machine/machine.h"
#include "observe/data_versions.h"

enum { CS_KEPT_VIOLATIONS = 10 };

/* References are numbered from 1, warm-up included. */
typedef struct {
    bool is_stale_read; /* else `core` may write a line that `other_core` also has */
    uint64_t reference, address;
    unsigned core, other_core;
    unsigned state, other_state;
    uint64_t seen, latest; /* versions */
} cs_violation;

typedef struct {
    uint64_t reads, stale_reads, writer_conflicts;
    cs_violation first[CS_KEPT_VIOLATIONS];
    unsigned kept;
    uint64_t last_read; /* the version of the first byte that the latest read saw */
} cs_check_result;

typedef struct cs_checker cs_checker;

/* Starts to observe the machine. */
cs_checker *cs_checker_new(cs_machine *machine, cs_error *error);
void cs_checker_free(cs_checker *checker);

const cs_check_result *cs_checker_result(const cs_checker *checker);

/* The version of a byte in a core's cache, or in memory if `cache` is CS_MEMORY_BELOW. */
uint64_t cs_checker_version(cs_checker *checker, unsigned core, int cache, uint64_t address);
uint64_t cs_checker_latest(const cs_checker *checker, uint64_t address);

/* One sentence, with no full stop. */
cs_string cs_describe_violation(const cs_violation *violation, const cs_protocol *protocol);
