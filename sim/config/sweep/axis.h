/* One key of a config, and the values that a sweep gives it. */
#pragma once

#include "base/text_buffer.h"
#include "config/sweep/values.h"
#include "config/yaml_tree.h"

typedef struct {
    cs_text key; /* in full: L1.ways, though the user may have typed ways */
    cs_values values;
} cs_axis;

/* Reads KEY=VALUES. Free the axis even on failure. */
bool cs_axis_parse(const char *text, cs_axis *axis, cs_error *error);
void cs_axis_free(cs_axis *axis);

/* Fails for a key or a value that is wrong whatever the other keys are. */
bool cs_axis_check(const cs_axis *axis, const cs_node *root, cs_error *error);
