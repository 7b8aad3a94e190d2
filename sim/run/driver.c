#include "run/driver.h"

#include "machine/clocks.h"

#include <assert.h>

static bool needs_core_count(const cs_config *config) {
    return !config->cores && cs_has_directory(config);
}

bool cs_needs_rereading(const cs_config *config) {
    return needs_core_count(config) || cs_needs_opt_pass(config);
}

static bool suits_one_core(const cs_simulation *simulation) {
    const cs_run_options *options = &simulation->options;
    bool follows_each = options->sharing || options->check || options->timed || options->observer;
    unsigned cores = simulation->config->cores;
    return (!cores || (cores > 1 && options->findings)) &&
           !cs_needs_rereading(simulation->config) && !follows_each &&
           (options->has_one_thread || options->may_try_one_core);
}

static bool add_observers(cs_simulation *simulation, cs_error *error) {
    const cs_run_options *options = &simulation->options;
    cs_machine *machine = simulation->machine;
    const cs_config *config = cs_machine_config(machine);
    bool finds_sharing = options->findings && simulation->pass != CS_TRYING_ONE_CORE &&
                         config->cores != 1 && cs_any_has_states(config);
    bool ok = (!(options->sharing || finds_sharing) ||
               (simulation->contention = cs_contention_new(machine))) &&
              (!finds_sharing || options->classify ||
               (simulation->sharing = cs_sharing_new(machine, simulation->contention))) &&
              (!options->findings || (simulation->patterns = cs_patterns_new(config))) &&
              (!options->classify ||
               (simulation->classifier = cs_classifier_new(machine, simulation->contention))) &&
              (!options->attribute || (simulation->attribution = cs_attribution_new(machine))) &&
              (!options->timeline || (simulation->timeline = cs_timeline_new(machine)));
    ok = (ok || CS_OUT_OF_MEMORY(error)) &&
         (!options->check || (simulation->checker = cs_checker_new(machine, error)));
    if (ok && options->observer) {
        cs_machine_observe(machine, *options->observer);
    }
    return ok;
}

/* Keeps what opt has learnt. */
static void free_machine(cs_simulation *simulation) {
    cs_checker_free(simulation->checker);
    cs_attribution_free(simulation->attribution);
    cs_contention_free(simulation->contention);
    cs_sharing_free(simulation->sharing);
    cs_patterns_free(simulation->patterns);
    free(simulation->timeline);
    cs_classifier_free(simulation->classifier);
    cs_machine_free(simulation->machine);
    *simulation = (cs_simulation){simulation->config, simulation->options,
                                  .cores = simulation->cores, .opt_pass = simulation->opt_pass};
}

/* Clocks decide where a limit falls in each file, so opt must see as far in each as any could get.
 * Uses beyond that only break ties, and a file may have no end, so it sees a bounded part of them.
 */
static cs_window timed_look_ahead(cs_window window, unsigned cores) {
    const uint64_t beyond = 1 << 20;
    bool is_bounded = window.limit && cs_max(window.limit, window.warmup) < UINT64_C(1) << 48;
    return (cs_window){
        .limit = is_bounded ? (window.warmup + window.limit + beyond) * cs_max(cores, 1) : 0};
}

/* Begins the first pass from `pass` on that this run needs. */
static bool begin_pass(cs_simulation *simulation, cs_pass pass, cs_error *error) {
    cs_config config = *simulation->config;
    const cs_run_options *options = &simulation->options;
    bool needed[] = {needs_core_count(&config), cs_needs_opt_pass(&config),
                     suits_one_core(simulation), true};
    while (!needed[pass]) {
        pass++;
    }
    free_machine(simulation);
    simulation->pass = pass;
    simulation->window = pass == CS_LOOKING_AHEAD && options->timed
                             ? timed_look_ahead(options->window, config.cores)
                             : options->window;
    if (pass == CS_COUNTING_CORES) {
        return true;
    }
    if (needed[CS_COUNTING_CORES] || (pass == CS_TRYING_ONE_CORE && !config.cores)) {
        config.cores = simulation->cores;
    }
    if (pass == CS_LOOKING_AHEAD) {
        simulation->opt_pass = cs_opt_pass_new(&config, &simulation->machine, error);
        return simulation->opt_pass != NULL;
    }
    const cs_future *futures =
        simulation->opt_pass ? cs_opt_pass_futures(simulation->opt_pass) : NULL;
    if (simulation->opt_pass && !futures) {
        return CS_OUT_OF_MEMORY(error);
    }
    simulation->machine = cs_machine_new(&config, futures, error);
    if (simulation->machine && options->timed && !cs_machine_start_clocks(simulation->machine)) {
        return CS_OUT_OF_MEMORY(error);
    }
    return simulation->machine && add_observers(simulation, error);
}

bool cs_simulation_start(cs_simulation *simulation, const cs_config *config,
                         const cs_run_options *options, cs_error *error) {
    *simulation = (cs_simulation){config, *options, .cores = 1};
    return begin_pass(simulation, CS_COUNTING_CORES, error);
}

static bool has_met_threads(const cs_simulation *simulation) {
    return simulation->pass == CS_TRYING_ONE_CORE && simulation->cores > 1;
}

bool cs_simulation_wants_more(const cs_simulation *simulation) {
    return !has_met_threads(simulation) && !cs_window_is_full(&simulation->window);
}

static void count_cores(cs_simulation *simulation, cs_batch batch) {
    if (batch.is_of_thread_0 || cs_bounds_of(batch).thread < simulation->cores) {
        return;
    }
    for (size_t i = 0; i < batch.count; i++) {
        simulation->cores =
            (unsigned)cs_max(simulation->cores, cs_min(batch.refs[i].thread, CS_MAX_CORES) + 1);
    }
}

void cs_simulation_reset_counts(cs_simulation *simulation) {
    if (simulation->machine) {
        cs_machine_reset_counts(simulation->machine);
    }
}

bool cs_simulation_feed(cs_simulation *simulation, cs_batch batch, cs_error *error) {
    if (simulation->pass == CS_TRYING_ONE_CORE && !simulation->options.has_one_thread) {
        count_cores(simulation, batch);
    }
    while (batch.count && cs_simulation_wants_more(simulation)) {
        bool was_warming = cs_window_is_warming(&simulation->window);
        cs_batch taken = cs_window_take(&simulation->window, &batch);
        if (simulation->pass == CS_COUNTING_CORES) {
            count_cores(simulation, taken);
        } else if (!cs_machine_feed(simulation->machine, taken, error)) {
            return false;
        } else if (simulation->patterns && !was_warming &&
                   !cs_patterns_feed(simulation->patterns, taken)) {
            return CS_OUT_OF_MEMORY(error);
        }
        if (was_warming && !cs_window_is_warming(&simulation->window)) {
            cs_simulation_reset_counts(simulation);
        }
    }
    return true;
}

cs_fetch_sets cs_simulation_fetch_sets(const cs_simulation *simulation) {
    const cs_run_options *options = &simulation->options;
    /* To these, no hit is idle: one follows each byte, and one the order of all lines. */
    bool sees_hits = simulation->contention || simulation->classifier;
    return simulation->pass < CS_TRYING_ONE_CORE || simulation->opt_pass || sees_hits ||
                   options->window.warmup || options->window.limit
               ? (cs_fetch_sets){0}
               : cs_machine_fetch_sets(simulation->machine);
}

bool cs_simulation_add_fetches(cs_simulation *simulation, const cs_fetch_filter *filter,
                               cs_error *error) {
    const cs_config *config = cs_machine_config(simulation->machine);
    bool are_skipped = config->first[CS_INSTRUCTION_SIDE] == CS_MEMORY_BELOW;
    cs_site_table *sites =
        simulation->attribution && !are_skipped ? &simulation->attribution->sites : NULL;
    for (uint32_t thread = 0; thread < CS_MAX_RECORDED_THREADS; thread++) {
        cs_machine_count_fetch_hits(simulation->machine, thread, filter->by_thread[thread].fetches,
                                    filter->by_thread[thread].straddles);
    }
    for (uint32_t site = 0; sites && site < filter->by_site.count; site++) {
        if (!cs_make_room_for_site(sites, site)) {
            return CS_OUT_OF_MEMORY(error);
        }
        sites->items[site].references[CACHESIM_FETCH] += filter->by_site.items[site];
    }
    return true;
}

bool cs_simulation_end_pass(cs_simulation *simulation, cs_error *error) {
    assert(simulation->pass != CS_FINISHED);
    if (simulation->pass == CS_COUNTING_CORES && simulation->cores > CS_MAX_CORES) {
        return CS_FAIL(error, "the trace has a thread past the limit of 255; set cores, "
                              "to run thread t on core t mod cores");
    }
    if (simulation->pass < CS_TRYING_ONE_CORE || has_met_threads(simulation)) {
        return begin_pass(simulation, simulation->pass + 1, error);
    }
    simulation->pass = CS_FINISHED;
    bool ok = cs_window_check_end(&simulation->window, error) &&
              cs_machine_finish(simulation->machine, error);
    cs_opt_pass_free(simulation->opt_pass); /* it is large, and a sweep keeps many results */
    simulation->opt_pass = NULL;
    return ok;
}

void cs_simulation_free(cs_simulation *simulation) {
    free_machine(simulation);
    cs_opt_pass_free(simulation->opt_pass);
    *simulation = (cs_simulation){0};
}
