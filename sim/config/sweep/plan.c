#include "config/sweep/plan.h"

#include "base/number.h"
#include "config/override.h"

#include <strings.h>

bool cs_plan_add_config(cs_plan *plan, const char *name, cs_node *root, cs_error *error) {
    if (plan->config_count == CS_MAX_CONFIGS) {
        cs_node_free(root);
        return CS_FAIL(error, "there are more configs than the limit of %d", CS_MAX_CONFIGS);
    }
    plan->configs[plan->config_count].name = name;
    plan->configs[plan->config_count].root = root;
    plan->machine_count = ++plan->config_count;
    return true;
}

/* Whether one key is the other, or lies inside it, so that the later would undo the earlier. */
static bool overlap(const cs_text *one, const cs_text *other) {
    const cs_text *shorter = one->length < other->length ? one : other;
    const cs_text *longer = shorter == one ? other : one;
    return strncasecmp(one->bytes, other->bytes, shorter->length) == 0 &&
           strchr(".", longer->bytes[shorter->length]);
}

bool cs_plan_add_axis(cs_plan *plan, const char *text, cs_error *error) {
    if (plan->axis_count == CS_MAX_AXES) {
        return CS_FAIL(error, "there are more keys to vary than the limit of %d", CS_MAX_AXES);
    }
    cs_axis *axis = &plan->axes[plan->axis_count++];
    if (!cs_axis_parse(text, axis, error)) {
        return false;
    }
    for (const cs_axis *other = plan->axes; other < axis; other++) {
        if (overlap(&axis->key, &other->key)) {
            return CS_FAIL(error,
                           "--vary %s: %s is varied already; give all its values in one list",
                           cs_excerpt_string(text).text, cs_excerpt_string(other->key.bytes).text);
        }
    }
    plan->machine_count *= axis->values.count;
    return plan->machine_count <= CS_MAX_MACHINES ||
           CS_FAIL(error, "--vary %s: that makes %s machines, and the limit is %s",
                   cs_excerpt_string(text).text, cs_show_count(plan->machine_count).text,
                   cs_show_count(CS_MAX_MACHINES).text);
}

bool cs_plan_check(const cs_plan *plan, cs_error *error) {
    bool ok = true;
    for (size_t config = 0; config < plan->config_count; config++) {
        for (size_t axis = 0; ok && axis < plan->axis_count; axis++) {
            ok = cs_axis_check(&plan->axes[axis], plan->configs[config].root, error);
        }
    }
    return ok;
}

void cs_plan_free(cs_plan *plan) {
    for (size_t i = 0; i < plan->config_count; i++) {
        cs_node_free(plan->configs[i].root);
    }
    for (size_t i = 0; i < plan->axis_count; i++) {
        cs_axis_free(&plan->axes[i]);
    }
}

size_t cs_plan_locate(const cs_plan *plan, size_t machine, size_t *values) {
    for (size_t axis = plan->axis_count; axis-- > 0;) {
        values[axis] = machine % plan->axes[axis].values.count;
        machine /= plan->axes[axis].values.count;
    }
    return machine;
}

cs_node *cs_plan_tree(const cs_plan *plan, size_t machine, cs_error *error) {
    size_t values[CS_MAX_AXES] = {0};
    cs_node *root = cs_node_copy(plan->configs[cs_plan_locate(plan, machine, values)].root);
    bool ok = root || CS_OUT_OF_MEMORY(error);
    for (size_t axis = 0; ok && axis < plan->axis_count; axis++) {
        /* If the machine is impossible, the whole combination is to blame, and no one option. */
        const cs_axis *varied = &plan->axes[axis];
        ok = cs_config_set(root, varied->key.bytes, varied->values.texts[values[axis]], "", error);
    }
    if (!ok) {
        cs_node_free(root);
    }
    return ok ? root : NULL;
}
