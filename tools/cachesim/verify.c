#include "run/model_check.h"

#include "cachesim/commands.h"
#include "cli/inputs.h"
#include "config/override.h"
#include "report/report.h"

static const cli_option verify_options[] = {
    {"json", 0, NULL, "write JSON"},
    {0},
};

static const char *const move_names[] = {"read", "write a", "write b", "evict"};

typedef struct {
    cs_config config;
    cs_model_check_result results[CS_MOST_VERIFIED_CORES];
    unsigned count;
} verification;

static bool load(const cli_args *args, cs_config *config, cs_error *error) {
    if (args->operand_count != 1) {
        return CS_FAIL(error, "verify needs one protocol: a name such as mesi, or a file");
    }
    cs_node *root = cli_machine_tree(args, NULL, error);
    bool ok = root &&
              cs_config_set(root, "coherence.protocol", args->operands[0], "verify", error) &&
              cs_config_read(root, config, error);
    cs_node_free(root);
    if (ok && config->cores &&
        (config->cores < CS_FEWEST_VERIFIED_CORES || config->cores > CS_MOST_VERIFIED_CORES)) {
        return CS_FAIL(error, "verify explores 2 to 4 caches, not %u", config->cores);
    }
    return ok;
}

static void write_counterexample(const cs_model_check_result *result, cs_text *out) {
    cs_table table = cs_table_new("step|core|does");
    for (unsigned core = 0; core < result->cores; core++) {
        cs_table_printf(&table, "cache %u", core);
    }
    for (unsigned i = 0; i < result->step_count; i++) {
        const cs_verify_step *step = &result->steps[i];
        cs_table_end_row(&table);
        cs_table_count(&table, i + 1);
        cs_table_count(&table, step->core);
        cs_table_cell(&table, move_names[step->move]);
        for (unsigned core = 0; core < result->cores; core++) {
            cs_table_cell(&table, step->states[core]);
        }
    }
    cs_table_write(&table, CS_AS_TEXT, out);
    cs_text_printf(out, "\nAt step %u, %s.\n", result->step_count, result->fault.message);
}

/* Transitions that the table fills in, but that no exploration came to. */
static void list_unreached(const verification *found, cs_text *out) {
    const cs_protocol *protocol = &found->config.protocol;
    for (unsigned state = 1; state < protocol->state_count; state++) {
        for (unsigned event = 0; event < CS_PROTOCOL_EVENTS; event++) {
            if (protocol->states[state].on[event].presence == CS_TRANSITION_DEFINED &&
                !found->results[found->count - 1].reached[state][event]) {
                cs_text_printf(out, "%s%s on %s", out->length ? ", " : "",
                               protocol->states[state].name, cs_protocol_event_names[event]);
            }
        }
    }
}

static void write_text(const verification *found, cs_text *out) {
    const cs_model_check_result *last = &found->results[found->count - 1];
    const char *name = found->config.protocol.name;
    if (!last->coherent) {
        cs_text_printf(
            out, "%s fails with %u caches. The shortest way, on one line of the words a and b:\n\n",
            name, last->cores);
        write_counterexample(last, out);
        return;
    }
    cs_text_printf(
        out, "%s is coherent: every read sees the latest write, and no writer shares its line.\n",
        name);
    for (const cs_model_check_result *each = found->results; each <= last; each++) {
        cs_text_printf(out, "  %u caches: %s reachable states\n", each->cores,
                       cs_show_count(each->states).text);
    }
    cs_auto_text idle = {0};
    list_unreached(found, &idle);
    if (idle.length) {
        cs_text_printf(out, "Never reached here: %s.\n", idle.bytes);
    }
}

static json_t *step_json(const cs_verify_step *step, unsigned cores) {
    json_t *states = json_array();
    for (unsigned core = 0; core < cores; core++) {
        cs_json_add(&states, cs_json_string(step->states[core]));
    }
    return CS_OBJECT({"core", cs_json_count(step->core)},
                     {"does", json_string(move_names[step->move])}, {"states", states});
}

static void write_json(const verification *found, cs_text *out) {
    const cs_model_check_result *last = &found->results[found->count - 1];
    json_t *result = cs_json_document();
    json_t *steps = json_array();
    for (unsigned i = 0; i < last->step_count; i++) {
        cs_json_add(&steps, step_json(&last->steps[i], last->cores));
    }
    CS_SET(&result, {"protocol", cs_json_string(found->config.protocol.name)},
           {"coherent", json_boolean(last->coherent)}, {"cores", cs_json_count(last->cores)},
           {"states", last->coherent ? cs_json_count(last->states) : json_null()},
           {"fault", cs_json_string(last->coherent ? NULL : last->fault.message)},
           {"steps", steps});
    cs_json_write(result, out);
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    verification found = {0};
    if (!load(args, &found.config, error)) {
        return CLI_FAILED;
    }
    unsigned asked = found.config.cores;
    bool coherent = true;
    for (unsigned cores = asked ? asked : CS_FEWEST_VERIFIED_CORES;
         coherent && cores <= (asked ? asked : CS_MOST_VERIFIED_CORES); cores++) {
        if (!cs_verify(&found.config, cores, &found.results[found.count], error)) {
            return CLI_FAILED;
        }
        coherent = found.results[found.count++].coherent;
    }
    (cli_has(args, "json") ? write_json : write_text)(&found, out);
    return coherent ? CLI_DONE : CLI_NO;
}

const cli_command cli_verify_command = {
    .name = "verify",
    .usage = "verify [OPTION...] PROTOCOL",
    .summary = "Explore every state of a protocol's table, in 2 to 4 caches",
    .examples = "  cachesim verify moesi\n"
                "  cachesim config mesi > mine.yaml; cachesim verify mine.yaml\n"
                "  cachesim verify msi --cores 3 --set coherence.upgrade=false\n",
    .options = {cli_machine_options, verify_options},
    .run = run,
};
