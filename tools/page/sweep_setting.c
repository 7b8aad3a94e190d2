/* What the figures of a sweep depend on, besides what it varies. */
#include "page/page.h"
#include "report/sweep/results.h"

static void keep_common(json_t *common, const json_t *other);

/* Caches and TLBs are told apart by their names. */
static void keep_common_parts(json_t *parts, const json_t *others) {
    for (size_t i = json_array_size(parts); i-- > 0;) {
        json_t *part = json_array_get(parts, i);
        const json_t *namesake = NULL;
        CS_EACH (other, others) {
            if (json_equal(json_object_get(part, "name"), json_object_get(other, "name"))) {
                namesake = other;
            }
        }
        if (namesake) {
            keep_common(part, namesake);
        } else {
            json_array_remove(parts, i);
        }
    }
}

static void keep_common(json_t *common, const json_t *other) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(common, next, key, value) {
        const json_t *theirs = json_object_get(other, key);
        if (json_equal(value, theirs)) {
            continue;
        }
        if (json_is_object(value) && theirs) {
            keep_common(value, theirs);
        } else if (json_object_get(json_array_get(value, 0), "name")) {
            keep_common_parts(value, theirs);
        } else {
            json_object_del(common, key);
        }
    }
}

/* For each -c, the keys that have one value in all its runs. */
static json_t *fixed_json(const json_t *runs) {
    json_auto_t *by_name = json_object();
    CS_EACH (run, runs) {
        const char *name = cs_string_at(run, "set." CS_CONFIG_KEY);
        json_t *common = json_object_get(by_name, name);
        if (common) {
            keep_common(common, json_object_get(run, "config"));
        } else {
            cs_json_set(&by_name, name, json_deep_copy(json_object_get(run, "config")));
        }
    }
    const char *name;
    json_t *config;
    json_t *list = by_name ? json_array() : NULL;
    json_object_foreach(by_name, name, config) {
        cs_json_add(&list, json_pack("{ss sO}", "name", name, "config", config));
    }
    page_fit(list, 100 * PAGE_KB);
    return list;
}

static json_t *extents_json(const json_t *runs) {
    json_t *list = json_array();
    const char *last = NULL;
    CS_EACH (run, runs) {
        if (!last || strcmp(last, cs_string_at(run, "trace")) != 0) {
            cs_text text = {0};
            cs_describe_extent(run, &text);
            cs_json_add(&list, cs_json_take_text(&text));
        }
        last = cs_string_at(run, "trace");
    }
    page_fit(list, 50 * PAGE_KB);
    return list;
}

void page_add_sweep_setting(json_t **data, const json_t *results) {
    const json_t *runs = json_object_get(results, "runs");
    json_t *notes = json_copy(json_object_get(results, "notes"));
    json_t *skipped = json_array();
    CS_EACH (entry, json_object_get(results, "skipped")) {
        cs_text text = {0};
        cs_describe_skipped(entry, &text);
        cs_json_add(&skipped, cs_json_take_text(&text));
    }
    CS_SET(data, {"skipped_count", cs_json_count(json_array_size(skipped))});
    page_fit(notes, 20 * PAGE_KB);
    page_fit(skipped, 20 * PAGE_KB);
    CS_SET(data, {"extents", extents_json(runs)}, {"fixed", fixed_json(runs)}, {"notes", notes},
           {"skipped", skipped});
}
