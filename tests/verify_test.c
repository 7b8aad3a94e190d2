#include "harness.h"
#include "run/model_check.h"

#include <stdio.h>

static cs_model_check_result verdict_on(const char *protocol, unsigned cores) {
    char yaml[200];
    (void)snprintf(yaml, sizeof yaml, "{caches: [{}], coherence: {protocol: %s}}", protocol);
    cs_config config = config_of(yaml);
    cs_model_check_result result;
    cs_error error;
    REQUIRE(cs_verify(&config, cores, &result, &error), "%s", error.message);
    return result;
}

/* Any set of the n caches can share the line. Each exclusive state adds n combinations, and an
 * owner among sharers n * 2^(n-1); under MESIF not all n can be plain sharers. */
START_TEST(shipped_protocols_reach_the_states_that_their_rules_allow) {
    for (unsigned n = CS_FEWEST_VERIFIED_CORES; n <= CS_MOST_VERIFIED_CORES; n++) {
        unsigned sharing = 1U << n;
        unsigned owned = n << (n - 1);
        const struct {
            const char *name;
            unsigned states;
        } protocols[] = {
            {"mi", 1 + n},
            {"msi", sharing + n},
            {"mesi", sharing + 2 * n},
            {"mosi", sharing + n + owned},
            {"moesi", sharing + 2 * n + owned},
            {"mesif", sharing - 1 + 2 * n + owned},
            {"dragon", sharing + 2 * n + owned},
            {"firefly", sharing + 2 * n},
            {"wt-invalidate", sharing},
            {"wt-update", sharing},
        };
        for (size_t i = 0; i < CS_COUNT_OF(protocols); i++) {
            cs_model_check_result result = verdict_on(protocols[i].name, n);
            ck_assert_msg(result.coherent, "%s: %s", protocols[i].name, result.fault.message);
            ck_assert_uint_eq(result.states, protocols[i].states);
        }
    }
}
END_TEST

START_TEST(no_protocol_fails_on_a_write_and_then_a_read) {
    cs_model_check_result result = verdict_on("none", 2);
    ck_assert(!result.coherent);
    ck_assert_uint_eq(result.step_count, 2);
    ck_assert_int_eq(result.steps[1].move, CS_MOVE_READ);
    ck_assert_uint_ne(result.steps[0].core, result.steps[1].core);
}
END_TEST

SUITE(verify, shipped_protocols_reach_the_states_that_their_rules_allow,
      no_protocol_fails_on_a_write_and_then_a_read)
