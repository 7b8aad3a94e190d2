#include "config/builtin.h"
#include "gpu/occupancy.h"
#include "harness.h"
#include "tutor/calc/formula.h"
#include "tutor/calc/solver.h"

#include <math.h>
#include <stdio.h>

enum { MOST_INPUTS = 8, MOST_NODES = 64 };

static double declared(const void *context, const char *name, size_t length) {
    const tutor_topic *topic = context;
    REQUIRE(tutor_quantity_named(topic, name, length) >= 0, "%s has no %s", topic->name, name);
    return 2;
}

START_TEST(every_rule_is_well_formed) {
    for (const tutor_topic *topic = tutor_topics; topic->name; topic++) {
        size_t count = 0;
        while (topic->quantities[count].name) {
            count++;
        }
        ck_assert_uint_le(count, TUTOR_MOST_QUANTITIES);
        for (const tutor_rule *rule = topic->rules; rule->name; rule++) {
            declared(topic, rule->name, strlen(rule->name));
            REQUIRE(!isnan(tutor_evaluate(rule->formula, declared, topic)), "%s", rule->formula);
        }
    }
}
END_TEST

static void give(tutor_calculation *sum, const char *name, double value) {
    char text[32];
    cs_error error;
    (void)snprintf(text, sizeof text, "%.15g", value);
    REQUIRE(tutor_give(sum, name, isnan(value) ? "?" : text, &error), "%s", error.message);
}

static const struct {
    const char *topic, *result, *inputs[MOST_INPUTS];
} questions[] = {
    {"amat", "amat", {"time1", "time2", "time3", "hit1", "miss2"}},
    {"amat", "amat-parallel", {"time1", "time2", "hit1"}},
    {"speedup", "efficiency", {"serial-time", "parallel-time", "processors"}},
    {"amdahl", "speedup", {"parallel", "processors", "overhead"}},
    {"amdahl", "efficiency", {"serial", "processors"}},
    {"gustafson", "speedup", {"serial", "processors"}},
    {"sun-ni", "speedup", {"serial", "processors", "growth"}},
    {"global-sum", "tree", {"cores"}},
    {"directory", "coarse", {"nodes", "line", "group"}},
    {"bsp", "cost", {"work", "gap", "words", "barrier"}},
    {"logp", "time", {"latency", "overhead", "gap", "messages"}},
    {"roofline", "attainable", {"peak", "bandwidth", "intensity"}},
    {"occupancy", "occupancy", {"registers", "shared", "sm-blocks"}},
};

/* A question with every input but one, and with the result if it is a number. */
static tutor_calculation ask(size_t question, const double *inputs, int hidden, double result) {
    cs_error error;
    tutor_calculation sum = {.topic = tutor_topic_named(questions[question].topic, &error)};
    for (int i = 0; questions[question].inputs[i]; i++) {
        give(&sum, questions[question].inputs[i], i == hidden ? NAN : inputs[i]);
    }
    if (strcmp(sum.topic->name, "occupancy") == 0) {
        give(&sum, "threads", 128);
    }
    give(&sum, questions[question].result, result);
    REQUIRE(tutor_calculate(&sum, &error), "%s: %s", sum.topic->name, error.message);
    return sum;
}

START_TEST(any_one_input_can_be_recovered_from_the_result) {
    cs_random random = {1};
    for (size_t round = 0; round < 4 * CS_COUNT_OF(questions); round++) {
        size_t question = round % CS_COUNT_OF(questions);
        const char *const *names = questions[question].inputs;
        cs_error error;
        const tutor_topic *topic = tutor_topic_named(questions[question].topic, &error);
        double inputs[MOST_INPUTS] = {0};
        int places[MOST_INPUTS] = {0};
        for (int i = 0; names[i]; i++) {
            places[i] = tutor_quantity_named(topic, names[i], strlen(names[i]));
            inputs[i] = 2 + cs_random_below(&random, 90);
            inputs[i] /= topic->quantities[places[i]].measure == TUTOR_SHARE ? 101 : 1;
        }
        tutor_calculation whole = ask(question, inputs, -1, NAN);
        double result = tutor_calculated(&whole, questions[question].result);
        for (int i = 0; names[i]; i++) {
            tutor_result found = ask(question, inputs, i, result).results[places[i]];
            double most = found.standing == TUTOR_IS_BOUNDED ? found.most : found.value;
            REQUIRE(found.value < inputs[i] + 1e-5 && inputs[i] < most + 1e-5,
                    "%s: %s is %g, not %g to %g", topic->name, names[i], inputs[i], found.value,
                    most);
        }
    }
}
END_TEST

/* The rule is written twice: as formulas, which show their working, and for the GPU model. */
START_TEST(occupancy_is_that_of_the_gpu_model) {
    static const char *const gpus[] = {"fermi", "t4", "a100", "h100"};
    cs_random random = {2};
    cs_config config;
    cs_error error;
    for (size_t i = 0; i < CS_COUNT_OF(gpus); i++) {
        ck_assert(cs_config_find_gpu(gpus[i], &config, &error));
        for (unsigned round = 0; round < 100; round++) {
            cs_launch launch = {
                .block = {1 + cs_random_below(&random, 32U << cs_random_below(&random, 6)), 1, 1},
                .shared_bytes = cs_random_below(&random, 1U << cs_random_below(&random, 18)),
                .registers = cs_random_below(&random, 1U << cs_random_below(&random, 9))};
            cs_occupancy model = cs_occupancy_of(&config.gpu, &launch);
            tutor_calculation sum = {.topic = tutor_topic_named("occupancy", &error)};
            give(&sum, "threads", launch.block[0]);
            give(&sum, "shared", launch.shared_bytes);
            give(&sum, "registers", launch.registers);
            REQUIRE(tutor_give_gpu(&sum, &config.gpu, &error) && tutor_calculate(&sum, &error),
                    "%s", error.message);
            REQUIRE(tutor_calculated(&sum, "real-blocks") == model.blocks &&
                        fabs(tutor_calculated(&sum, "real-occupancy") * config.gpu.warps -
                             model.warps) < 1e-9,
                    "%s: %u threads, %u registers, %u bytes", gpus[i], launch.block[0],
                    launch.registers, launch.shared_bytes);
        }
    }
}
END_TEST

static bool are_linked(const char *topology, unsigned nodes, unsigned low, unsigned high) {
    unsigned side = (unsigned)sqrt(nodes);
    unsigned gap = high - low;
    bool in_one_row = low / side == high / side;
    bool in_mesh = gap == side || (gap == 1 && in_one_row);
    const struct {
        const char *name;
        bool linked;
    } rules[] = {
        {"line", gap == 1},
        {"ring", gap == 1 || gap == nodes - 1},
        {"star", low == 0},
        {"complete", true},
        {"tree", (high - 1) / 2 == low},
        {"mesh", in_mesh},
        {"illiac", gap == 1 || gap == nodes - 1 || gap == side || gap == nodes - side},
        {"torus", in_mesh || gap == nodes - side || (gap == side - 1 && in_one_row)},
        {"hypercube", cs_bit_count(low ^ high) == 1},
    };
    for (size_t i = 0; i < CS_COUNT_OF(rules); i++) {
        if (strcmp(rules[i].name, topology) == 0) {
            return rules[i].linked;
        }
    }
    return false;
}

static void check_graph(const char *topology, unsigned nodes) {
    unsigned far[MOST_NODES][MOST_NODES];
    unsigned degree = 0;
    unsigned ends = 0;
    unsigned diameter = 0;
    for (unsigned a = 0; a < nodes; a++) {
        unsigned links = 0;
        for (unsigned b = 0; b < nodes; b++) {
            bool linked = a != b && are_linked(topology, nodes, a < b ? a : b, a < b ? b : a);
            far[a][b] = a == b ? 0 : linked ? 1 : MOST_NODES;
            links += linked;
        }
        degree = (unsigned)cs_max(degree, links);
        ends += links;
    }
    for (unsigned via = 0; via < nodes; via++) {
        for (unsigned pair = 0; pair < nodes * nodes; pair++) {
            unsigned *best = &far[pair / nodes][pair % nodes];
            *best = (unsigned)cs_min(*best, far[pair / nodes][via] + far[via][pair % nodes]);
            diameter = via + 1 == nodes ? (unsigned)cs_max(diameter, *best) : 0;
        }
    }
    cs_error error;
    tutor_calculation sum = {.topic = tutor_topic_named("network", &error), .variant = topology};
    give(&sum, "nodes", nodes);
    REQUIRE(tutor_calculate(&sum, &error), "%s", error.message);
    REQUIRE(
        tutor_calculated(&sum, "degree") == degree && 2 * tutor_calculated(&sum, "links") == ends &&
            tutor_calculated(&sum, "diameter") == diameter,
        "%s of %u: degree %u, diameter %u, links %u", topology, nodes, degree, diameter, ends / 2);
}

START_TEST(networks_match_their_graphs) {
    static const char *const square[] = {"line", "ring",   "star", "complete",
                                         "mesh", "illiac", "torus"};
    for (unsigned side = 3; side <= 8; side++) {
        for (size_t i = 0; i < CS_COUNT_OF(square); i++) {
            check_graph(square[i], side * side);
        }
    }
    for (unsigned nodes = 8; nodes <= MOST_NODES; nodes *= 2) {
        check_graph("hypercube", nodes);
        check_graph("tree", nodes - 1);
    }
}
END_TEST

SUITE(calc, every_rule_is_well_formed, any_one_input_can_be_recovered_from_the_result,
      occupancy_is_that_of_the_gpu_model, networks_match_their_graphs)
