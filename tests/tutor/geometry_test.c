/* The solver against two plain models: linear algebra on logarithms says what the givens determine,
 * and a search of all small machines says whether anything else would fit them. */
#include "harness.h"
#include "tutor/split/address_fields.h"

#include <math.h>

enum { UNKNOWNS = 4, QUANTITIES = TUTOR_GIVEN_WORD, MOST_MACHINES = 4096 };

typedef struct {
    int64_t values[QUANTITIES]; /* by tutor_given; -1 for a width that does not exist */
} machine;

/* Each quantity's logarithm, in those of the line, the sets, the ways and memory. */
static const double exponents[QUANTITIES][UNKNOWNS] = {
    [TUTOR_GIVEN_MEMORY] = {0, 0, 0, 1},     [TUTOR_GIVEN_ADDRESS_BITS] = {0, 0, 0, 1},
    [TUTOR_GIVEN_CACHE] = {1, 1, 1, 0},      [TUTOR_GIVEN_LINE] = {1, 0, 0, 0},
    [TUTOR_GIVEN_WAYS] = {0, 0, 1, 0},       [TUTOR_GIVEN_LINES] = {0, 1, 1, 0},
    [TUTOR_GIVEN_SETS] = {0, 1, 0, 0},       [TUTOR_GIVEN_TAG_BITS] = {-1, -1, 0, 1},
    [TUTOR_GIVEN_INDEX_BITS] = {0, 1, 0, 0}, [TUTOR_GIVEN_OFFSET_BITS] = {1, 0, 0, 0},
};

static machine machine_of(int offset, int64_t sets, int64_t ways, int address) {
    int index = cs_is_power_of_two((uint64_t)sets) ? (int)cs_lowest_bit((uint64_t)sets) : -1;
    int64_t line = INT64_C(1) << offset;
    return (machine){{INT64_C(1) << address, address, line * sets * ways, line, ways, sets * ways,
                      sets, index < 0 ? -1 : address - index - offset, index, offset}};
}

static unsigned rank_of(unsigned subset) {
    double basis[UNKNOWNS][UNKNOWNS] = {{0}};
    unsigned rank = 0;
    for (; subset; subset &= subset - 1) {
        double row[UNKNOWNS];
        memcpy(row, exponents[cs_lowest_bit(subset)], sizeof row);
        for (unsigned pivot = 0; pivot < UNKNOWNS; pivot++) {
            if (fabs(row[pivot]) > 1e-9 && basis[pivot][pivot] == 0) {
                memcpy(basis[pivot], row, sizeof row);
                rank++;
            }
            double factor = fabs(row[pivot]) > 1e-9 ? row[pivot] / basis[pivot][pivot] : 0;
            for (unsigned i = 0; i < UNKNOWNS; i++) {
                row[i] -= factor * basis[pivot][i];
            }
        }
    }
    return rank;
}

static int64_t count_or_none(const tutor_geometry *geometry, unsigned small, unsigned large) {
    uint64_t count = tutor_count(geometry, small, large);
    return count ? (int64_t)count : -1;
}

/* What the solver states, given a subset of the truth; -1 where it states nothing. */
static bool solve(const machine *truth, unsigned subset, machine *stated, cs_error *error) {
    cs_string typed[QUANTITIES];
    tutor_question question = {.unit = TUTOR_BYTES};
    tutor_geometry solved;
    for (unsigned i = 0; i < QUANTITIES; i++) {
        typed[i] = cs_show_count((uint64_t)truth->values[i]);
        question.typed[i] = subset >> i & 1 ? typed[i].text : NULL;
    }
    bool ok = tutor_solve(&question, &solved, error);
    *stated = (machine){{
        count_or_none(&solved, TUTOR_BYTE, TUTOR_MEMORY),
        tutor_address_bits(&solved),
        count_or_none(&solved, TUTOR_BYTE, TUTOR_CACHE),
        count_or_none(&solved, TUTOR_BYTE, TUTOR_LINE),
        count_or_none(&solved, TUTOR_WAY, TUTOR_CACHE),
        count_or_none(&solved, TUTOR_LINE, TUTOR_CACHE),
        count_or_none(&solved, TUTOR_LINE, TUTOR_WAY),
        tutor_field_bits(&solved, TUTOR_TAG),
        tutor_field_bits(&solved, TUTOR_INDEX),
        tutor_field_bits(&solved, TUTOR_OFFSET),
    }};
    return ok;
}

static unsigned agreements(const machine *one, const machine *other) {
    unsigned same = 0;
    for (unsigned i = 0; i < QUANTITIES; i++) {
        same |= (unsigned)(one->values[i] == other->values[i] && one->values[i] >= 0) << i;
    }
    return same;
}

static machine random_machine(cs_random *random) {
    static const int64_t ways[] = {1, 2, 3, 4, 6, 8, 12, 16};
    static const int64_t odd_parts[] = {1, 1, 1, 3, 5};
    int offset = (int)cs_random_below(random, 10);
    int index = (int)cs_random_below(random, 16);
    int64_t sets = PICK(random, odd_parts) << index;
    int address = offset + index + 3 + (int)cs_random_below(random, 30);
    return machine_of(offset, sets, PICK(random, ways), address);
}

START_TEST(recovers_all_that_each_subset_of_givens_determines) {
    cs_random random = {1};
    for (unsigned round = 0; round < 24; round++) {
        machine truth = random_machine(&random);
        unsigned existing = agreements(&truth, &truth);
        for (unsigned subset = existing; subset; subset = (subset - 1) & existing) {
            machine stated;
            cs_error error;
            REQUIRE(solve(&truth, subset, &stated, &error), "%s", error.message);
            for (unsigned i = 0; i < QUANTITIES; i++) {
                bool is_determined = rank_of(subset | 1U << i) == rank_of(subset);
                REQUIRE(stated.values[i] == truth.values[i] ||
                            (stated.values[i] < 0 && !is_determined),
                        "round %u, subset %#x: %s", round, subset, tutor_given_names[i]);
            }
        }
    }
}
END_TEST

START_TEST(states_nothing_that_another_machine_would_contradict) {
    static machine all[MOST_MACHINES];
    unsigned count = 0;
    for (int offset = 0; offset < 5; offset++) {
        for (int64_t sets = 1; sets <= 8; sets++) {
            for (int64_t ways = 1; ways <= 8; ways++) {
                for (int address = 10; address > 0 && sets << offset <= 1 << address; address--) {
                    all[count++] = machine_of(offset, sets, ways, address);
                }
            }
        }
    }
    cs_random random = {2};
    for (unsigned round = 0; round < 4000; round++) {
        const machine *truth = &all[cs_random_below(&random, count)];
        unsigned subset = agreements(truth, truth) & cs_random_below(&random, 1 << QUANTITIES);
        machine stated;
        cs_error error;
        subset &= cs_random_below(&random, 1 << QUANTITIES);
        REQUIRE(solve(truth, subset, &stated, &error), "%s", error.message);
        for (const machine *rival = all; rival < all + count; rival++) {
            REQUIRE((agreements(truth, rival) & subset) != subset ||
                        agreements(&stated, rival) == agreements(&stated, &stated),
                    "round %u, subset %#x: machine %td also fits", round, subset, rival - all);
        }
    }
}
END_TEST

START_TEST(refuses_a_wrong_value_for_anything_that_the_rest_determine) {
    cs_random random = {3};
    for (unsigned round = 0; round < 3000; round++) {
        machine truth = random_machine(&random);
        unsigned wrong = cs_random_below(&random, QUANTITIES);
        unsigned subset = agreements(&truth, &truth) & cs_random_below(&random, 1 << QUANTITIES);
        bool is_width = strstr(tutor_given_names[wrong], "bits");
        machine stated;
        cs_error error;
        if (subset >> wrong & 1 && rank_of(subset) == rank_of(subset & ~(1U << wrong))) {
            truth.values[wrong] += is_width ? 1 : truth.values[wrong];
            REQUIRE(!solve(&truth, subset, &stated, &error), "round %u was accepted", round);
            REQUIRE(strstr(error.message, tutor_given_names[wrong]), "%s does not name %s",
                    error.message, tutor_given_names[wrong]);
        }
    }
}
END_TEST

SUITE(geometry, recovers_all_that_each_subset_of_givens_determines,
      states_nothing_that_another_machine_would_contradict,
      refuses_a_wrong_value_for_anything_that_the_rest_determine)
