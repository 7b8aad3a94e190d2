#include "report/callgrind.h"

#include <inttypes.h>

typedef struct {
    const cs_metric *each[CS_MAX_METRICS];
    size_t count;
} event_list;

/* Readers sort by the first event, so the costs come first. */
static event_list events_of(const cs_profile *profile) {
    static const cs_metric_role order[] = {CS_COST, CS_VOLUME, CS_DETAIL, CS_CLASS};
    event_list events = {0};
    for (size_t i = 0; i < CS_COUNT_OF(order); i++) {
        CS_EACH_METRIC (metric, profile) {
            if (metric->role == order[i] && *metric->event) {
                events.each[events.count++] = metric;
            }
        }
    }
    return events;
}

static void end_line_with(const char *text, cs_text *out) {
    cs_append_printable(out, text);
    cs_text_add(out, "\n");
}

static void write_header(const cs_profile *profile, const event_list *events, const char *trace,
                         cs_text *out) {
    const cs_config *config = cs_machine_config(profile->machine);
    const char *program = cs_find_fact(profile->symbols, "program");
    cs_text_printf(
        out, "# callgrind format\nversion: 1\ncreator: cachesim %s\ncmd: ", cachesim_version());
    end_line_with(program ? program : trace, out);
    for (const cs_cache_config *cache = config->caches;
         cache < config->caches + config->cache_count; cache++) {
        cs_text_add(out, "desc: ");
        end_line_with(cs_string_of("%s cache: %" PRIu64 " B, %u B, %u-way associative", cache->name,
                                   cache->size, cache->line, cache->ways)
                          .text,
                      out);
    }
    cs_text_add(out, "positions: line\n");
    for (size_t i = 0; i < events->count; i++) {
        cs_text_printf(out, "event: %s : ", events->each[i]->event);
        end_line_with(events->each[i]->heading, out);
    }
    /* callgrind_annotate takes this line for the header's last. */
    cs_text_add(out, "events:");
    for (size_t i = 0; i < events->count; i++) {
        cs_text_printf(out, " %s", events->each[i]->event);
    }
    cs_text_add(out, "\n");
}

static void write_sums(const char *key, const event_list *events, const json_t *rows,
                       cs_text *out) {
    cs_text_add(out, key);
    for (size_t i = 0; i < events->count; i++) {
        cs_text_printf(out, " %" PRIu64, cs_metric_sum(rows, events->each[i]));
    }
    cs_text_add(out, "\n");
}

/* Every name gets a number, so that none can be mistaken for one, as "(1) x" would. `numbers` has
 * those given so far, by `identity`. */
static void write_name(const char *key, const char *name, const char *identity, json_t **numbers,
                       cs_text *out) {
    const json_t *known = json_object_get(*numbers, identity);
    if (known) {
        cs_text_printf(out, "%s=(%" JSON_INTEGER_FORMAT ")\n", key, json_integer_value(known));
        return;
    }
    cs_json_set_count(numbers, identity, json_object_size(*numbers) + 1);
    cs_text_printf(out, "%s=(%zu) ", key, json_object_size(*numbers));
    end_line_with(name[strspn(name, " ")] ? name : "???", out);
}

/* The names that have numbers so far. */
typedef struct {
    json_t *objects, *files, *functions;
} numbering;

/* For each library, the file of each function. */
static json_t *homes_of(const cs_profile *profile) {
    json_auto_t *rows = cs_profile_rows(profile, CS_BY_FUNCTION);
    json_t *homes = rows ? json_object() : NULL;
    CS_EACH (row, rows) {
        json_t *own = json_object_get(homes, cs_string_at(row, "library"));
        own = own ? json_incref(own) : json_object();
        cs_json_set(&own, cs_string_at(row, "name"), json_incref(json_object_get(row, "file")));
        cs_json_set(&homes, cs_string_at(row, "library"), own);
    }
    return homes;
}

/* `homes` is NULL if the trace has no libraries. With them, a function stays in its own file, and
 * `fi` gives that of a line which was inlined. */
static void write_place(const json_t *row, const json_t *homes, numbering *numbers, cs_text *out) {
    const char *library = cs_string_at(row, "library");
    const char *function = cs_string_at(row, "function");
    const char *file = cs_string_at(row, "file");
    const char *home =
        json_string_value(json_object_get(json_object_get(homes, library), function));
    home = home ? home : file;
    /* KCachegrind ties a function's number to the file that it was first seen in. */
    cs_auto_text identity = {0};
    cs_text_printf(&identity, "%s\n%s\n%s", library, home, function);
    cs_text_add(out, "\n");
    if (homes) {
        write_name("ob", library, library, &numbers->objects, out);
    }
    write_name("fl", home, home, &numbers->files, out);
    write_name("fn", function, cs_text_string(&identity), &numbers->functions, out);
    if (strcmp(home, file) != 0) {
        write_name("fi", file, file, &numbers->files, out);
    }
    out->failed |= identity.failed;
}

void cs_callgrind(const cs_profile *profile, const char *trace, cs_text *out) {
    json_auto_t *rows = cs_profile_rows(profile, CS_BY_POSITION);
    json_auto_t *homes = profile->has_fetches ? homes_of(profile) : NULL;
    numbering numbers = {json_object(), json_object(), json_object()};
    event_list events = events_of(profile);
    write_header(profile, &events, trace, out);
    write_sums("summary:", &events, rows, out);
    CS_EACH (row, rows) {
        write_place(row, homes, &numbers, out);
        cs_text_printf(out, "%" PRIu64, cs_count_at(row, "line"));
        for (size_t i = 0; i < events.count; i++) {
            cs_text_printf(out, " %" PRIu64, cs_metric_in(row, events.each[i]));
        }
        cs_text_add(out, "\n");
    }
    write_sums("\ntotals:", &events, rows, out);
    out->failed |= !rows || (profile->has_fetches && !homes) || !numbers.objects ||
                   !numbers.files || !numbers.functions;
    json_decref(numbers.objects);
    json_decref(numbers.files);
    json_decref(numbers.functions);
}
