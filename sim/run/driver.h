/* The one driver. The commands, sweeps, the tutor, the grader, the library and the tests all run a
 * machine through it.
 *
 * Some machines must see their records more than once, so a run is a series of passes:
 *
 *     ok = cs_simulation_start(&run, config, options, error);
 *     while (ok && run.pass != CS_FINISHED) {
 *         ... cs_simulation_feed every batch, from the first ...
 *         ok = cs_simulation_end_pass(&run, error);
 *     }
 *     cs_simulation_free(&run);
 *
 * run/one_machine.h has that loop for traces and for arrays. Within a pass, records go through the
 * window of --warmup and --limit, and then to the machine. */
#pragma once

#include "observe/attribution.h"
#include "observe/contended_lines.h"
#include "observe/miss_classes.h"
#include "observe/sharing_classes.h"
#include "observe/site_patterns.h"
#include "observe/timeline.h"
#include "observe/value_check.h"
#include "run/opt_pass.h"
#include "trace/recorded/fetch_filter.h"
#include "trace/warmup_and_limit.h"

typedef struct {
    bool classify, check;
    bool attribute; /* count by site */
    bool sharing;   /* follow contended lines; it needs `classify` */
    bool findings;  /* gather what they need; it needs `attribute` */
    bool timeline;  /* count by period and by set */
    bool timed;     /* each core has a clock, by which its records take their turn */
    cs_window window;
    const cs_observer *observer; /* the caller's own, or NULL */

    /* A machine with one core for good is the quickest. So a config with no `cores` gets one, if
     * the records are known to have one thread, or can be given again when another shows. Until
     * one does, findings need not follow sharing. */
    bool has_one_thread, may_try_one_core;
} cs_run_options;

/* In the order that they come; any before CS_SIMULATING may be left out. */
typedef enum {
    CS_COUNTING_CORES,  /* a directory must know its nodes */
    CS_LOOKING_AHEAD,   /* for opt, on a stand-in machine */
    CS_TRYING_ONE_CORE, /* the last pass, unless a second thread shows */
    CS_SIMULATING,
    CS_FINISHED
} cs_pass;

typedef struct {
    const cs_config *config;
    cs_run_options options;
    cs_pass pass;
    cs_window window;          /* as far as this pass has come */
    unsigned cores;            /* that the records have shown so far */
    cs_machine *machine;       /* NULL while cores are counted */
    cs_classifier *classifier; /* each of these may be NULL */
    cs_checker *checker;
    cs_attribution *attribution;
    cs_contention *contention;
    cs_sharing *sharing; /* for findings, if there is no classifier */
    cs_patterns *patterns;
    cs_timeline *timeline;
    cs_opt_pass *opt_pass;
} cs_simulation;

/* Whether this machine takes more than one pass, whatever the records are. */
bool cs_needs_rereading(const cs_config *config);

/* The config must last until the last pass has begun. Free the simulation even on failure. */
bool cs_simulation_start(cs_simulation *simulation, const cs_config *config,
                         const cs_run_options *options, cs_error *error);

/* False once the rest of the records would be ignored in this pass. */
bool cs_simulation_wants_more(const cs_simulation *simulation);

bool cs_simulation_feed(cs_simulation *simulation, cs_batch batch, cs_error *error);

/* The sets for which a reader may leave out fetches in this pass, and what it then left out. */
cs_fetch_sets cs_simulation_fetch_sets(const cs_simulation *simulation);
bool cs_simulation_add_fetches(cs_simulation *simulation, const cs_fetch_filter *filter,
                               cs_error *error);

/* Ends a warm-up that the window knows nothing of. */
void cs_simulation_reset_counts(cs_simulation *simulation);

/* Begins the next pass. After the last, the machine has its results. */
bool cs_simulation_end_pass(cs_simulation *simulation, cs_error *error);

void cs_simulation_free(cs_simulation *simulation);
