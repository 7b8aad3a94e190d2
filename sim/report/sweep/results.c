#include "report/sweep/results.h"

#include "report/report.h"

#include <strings.h>

static json_t *value_json(const char *text) {
    uint64_t number;
    if (cs_parse_size(text, &number)) {
        return cs_json_count(number);
    }
    bool yes = !strcasecmp(text, "true") || !strcasecmp(text, "yes");
    bool no = !strcasecmp(text, "false") || !strcasecmp(text, "no");
    return yes || no ? json_boolean(yes) : cs_json_string(text);
}

json_t *cs_plan_setting(const cs_plan *plan, size_t machine) {
    size_t values[CS_MAX_AXES] = {0};
    size_t config = cs_plan_locate(plan, machine, values);
    json_t *setting = json_object();
    if (plan->config_count > 1) {
        cs_json_set(&setting, CS_CONFIG_KEY, cs_json_string(plan->configs[config].name));
    }
    for (size_t i = 0; i < plan->axis_count; i++) {
        const cs_axis *axis = &plan->axes[i];
        cs_json_set(&setting, axis->key.bytes, value_json(axis->values.texts[values[i]]));
    }
    return setting;
}

json_t *cs_results_new(void) {
    json_t *results = cs_json_document();
    return CS_SET(&results, {"runs", json_array()}, {"skipped", json_array()},
                  {"notes", json_array()});
}

/* Takes ownership of `note`. */
static bool add_note(json_t *results, json_t *note) {
    json_t *notes = json_object_get(results, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        if (json_equal(note, json_array_get(notes, i))) {
            json_decref(note);
            return true;
        }
    }
    return json_array_append_new(notes, note) == 0;
}

static bool add_notes(json_t *results, const cs_member *member, const cs_stream *stream) {
    cs_auto_text lines = {0};
    cs_trace_notes(stream, &lines);
    cs_fetch_notes(cs_machine_config(member->simulation.machine), stream, &lines);
    cs_run_notes(member->simulation.machine, &lines);
    bool ok = !lines.failed;
    for (char *line = lines.bytes, *end; ok && line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        ok = add_note(results, cs_json_string(line));
    }
    return ok;
}

bool cs_results_add(json_t *results, const char *trace, json_t *setting, const cs_member *member,
                    const cs_stream *stream) {
    json_t *entry = CS_OBJECT({"trace", cs_json_string(trace)}, {"set", setting});
    if (cs_member_failed(member)) {
        cs_json_set(&entry, "reason", cs_json_string(member->failure.message));
        return json_array_append_new(json_object_get(results, "skipped"), entry) == 0;
    }
    const cs_window *window = &member->simulation.window;
    json_auto_t *run = cs_result_of(&member->simulation, stream).tree;
    CS_SET(&run, {window->warmup ? "warmup" : NULL, cs_json_count(window->warmup)},
           {cs_window_is_full(window) ? "limited" : NULL, json_true()});
    bool ok = json_object_update(entry, run) == 0;
    return json_array_append_new(json_object_get(results, "runs"), entry) == 0 && ok &&
           add_notes(results, member, stream);
}

static bool extend_list(json_t *results, const json_t *later, const char *key) {
    return json_array_extend(json_object_get(results, key), json_object_get(later, key)) == 0;
}

bool cs_results_extend(json_t *results, const json_t *later) {
    const json_t *notes = json_object_get(later, "notes");
    bool ok = extend_list(results, later, "runs") && extend_list(results, later, "skipped");
    for (size_t i = 0; ok && i < json_array_size(notes); i++) {
        ok = add_note(results, json_incref(json_array_get(notes, i)));
    }
    return ok;
}

bool cs_results_passed(const json_t *results) {
    const json_t *runs = json_object_get(results, "runs");
    bool passed = true;
    CS_EACH (run, runs) {
        const json_t *passed_check = cs_json_at(run, "check.passed");
        passed &= !json_is_false(passed_check);
    }
    return passed;
}

void cs_describe_skipped(const json_t *skipped, cs_text *out) {
    const char *key;
    json_t *value;
    const char *gap = "";
    json_object_foreach(json_object_get(skipped, "set"), key, value) {
        cs_text_printf(out, "%s%s=", gap, key);
        cs_write_value(value, out);
        gap = " ";
    }
    cs_text_add(out, *gap ? ": " : "");
    for (const char *at = cs_string_at(skipped, "reason"); *at; at += strspn(at, "\n ")) {
        size_t length = strcspn(at, "\n");
        cs_text_printf(out, "%.*s%s", (int)length, at, at[length] ? " " : "");
        at += length;
    }
}
