/* The machines of a sweep: every config, with every combination of the values of the axes. They are
 * numbered with the config changing slowest, and the last axis fastest. */
#pragma once

#include "config/sweep/axis.h"

enum { CS_MAX_AXES = 32, CS_MAX_CONFIGS = 256, CS_MAX_MACHINES = 10000 };

/* Start it as {0}, add the configs, and then the axes. */
typedef struct {
    struct {
        const char *name;
        cs_node *root;
    } configs[CS_MAX_CONFIGS];
    cs_axis axes[CS_MAX_AXES];
    size_t config_count, axis_count, machine_count;
} cs_plan;

/* Takes ownership of the tree in every case. The name stays the caller's. */
bool cs_plan_add_config(cs_plan *plan, const char *name, cs_node *root, cs_error *error);

/* Reads KEY=VALUES. */
bool cs_plan_add_axis(cs_plan *plan, const char *text, cs_error *error);

/* Fails for a key or a value that no machine could have. */
bool cs_plan_check(const cs_plan *plan, cs_error *error);
void cs_plan_free(cs_plan *plan);

cs_node *cs_plan_tree(const cs_plan *plan, size_t machine, cs_error *error);

/* Gives a machine's value on each axis, and returns its config. */
size_t cs_plan_locate(const cs_plan *plan, size_t machine, size_t *values);
