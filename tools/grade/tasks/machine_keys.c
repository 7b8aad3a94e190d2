#include "grade/tasks/machine_keys.h"

#include "config/override.h"

#include <ctype.h>
#include <strings.h>

int grade_cache_before_dot(const cs_config *config, const char *text) {
    for (unsigned i = 0; i < config->cache_count; i++) {
        size_t length = strlen(config->caches[i].name);
        if (strncasecmp(text, config->caches[i].name, length) == 0 && text[length] == '.') {
            return (int)i;
        }
    }
    return -1;
}

static json_t *geometry_key(const cs_cache_config *cache, const char *key) {
    if (strcmp(key, "index-bits") == 0 && cs_is_power_of_two(cache->sets)) {
        return cs_json_count(cs_bits_for(cache->sets));
    }
    return strcmp(key, "sets") == 0          ? cs_json_count(cache->sets)
           : strcmp(key, "offset-bits") == 0 ? cs_json_count(cs_bits_for(cache->line))
                                             : NULL;
}

json_t *grade_machine_key(const cs_config *config, const char *name) {
    const char *full = cs_short_key(name);
    name += strncasecmp(name, "caches.", strlen("caches.")) == 0 ? strlen("caches.") : 0;
    int named = grade_cache_before_dot(config, name);
    const cs_cache_config *cache = named < 0 ? cs_first_cache(config) : &config->caches[named];
    cs_string key = cs_string_of("%s", named >= 0 ? name + strlen(cache->name) + 1
                                       : !full    ? name
                                       : cs_starts_with(full, "L1.") ? full + strlen("L1.")
                                                                     : full);
    for (char *at = key.text; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    if (strcmp(key.text, "cores") == 0 && !config->cores) {
        return NULL;
    }
    json_t *value = named < 0 ? cs_json_key(config, NULL, key.text) : NULL;
    value = value ? value : cs_json_key(config, cache, key.text);
    return value ? value : geometry_key(cache, key.text);
}

bool grade_find_machine_with(const grade_test *test, const char *name, cs_config *config) {
    const cs_node *task = test->task->node;
    cs_error ignored; /* it comes up when that case is read */
    for (const cs_node *other = cs_node_get(task, "cases")->first; other && strchr(name, '.');
         other = other->next) {
        if (grade_read_machine(task, other, config, &ignored) &&
            grade_cache_before_dot(config, name) >= 0) {
            return true;
        }
    }
    return false;
}

static json_t *key_or_zero(const grade_test *test, const cs_config *config, const char *name) {
    json_t *value = grade_machine_key(config, name);
    cs_config other;
    if (!value && grade_find_machine_with(test, name, &other)) {
        json_auto_t *theirs = grade_machine_key(&other, name);
        value = json_is_integer(theirs) ? json_integer(0) : NULL;
    }
    return value;
}

static bool fill(const grade_test *test, const cs_config *config, const cs_words *traces,
                 const char *name, cs_text *out) {
    const cs_node *given = cs_node_get(cs_node_get(test->node, "with"), name);
    if (given || (strcmp(name, "trace") == 0 && traces->count == 1)) {
        cs_text_add(out, given ? given->text : traces->words[0]);
        return true;
    }
    json_auto_t *value = config ? key_or_zero(test, config, name) : NULL;
    if (json_is_boolean(value)) {
        cs_text_add(out, json_is_true(value) ? "yes" : "no");
    } else {
        cs_write_value(value, out);
    }
    return value;
}

/* The length of the name in the braces at `at`, or 0 if they are a script's own, as in ${HOME},
 * $count{Hits}, {a..f} and [0-9]{8}. */
static size_t name_length(const cs_node *with, const char *word, const char *at) {
    size_t length = 0;
    while (*at == '{' && at[length + 1] &&
           (isalnum((unsigned char)at[length + 1]) || strchr("_-.", at[length + 1]))) {
        length++;
    }
    if (!length || at[length + 1] != '}') {
        return 0;
    }
    cs_string name = cs_excerpt_of(at + 1, length);
    const cs_node *given = cs_node_get(with, name.text);
    const char *before = at;
    while (before > word && (isalnum((unsigned char)before[-1]) || before[-1] == '_')) {
        before--;
    }
    bool is_scripts = (before > word && before[-1] == '$') || strstr(name.text, "..") ||
                      !isalpha((unsigned char)*name.text);
    return !is_scripts || (given && strcmp(given->key, name.text) == 0) ? length : 0;
}

bool grade_read_command(const grade_test *test, const char *key, const cs_config *config,
                        const cs_words *traces, cs_words *command, cs_error *error) {
    const cs_node *holder = grade_holder(test, key);
    const cs_node *with = cs_node_get(test->node, "with");
    cs_auto_words forms = {0};
    cs_auto_text word = {0};
    bool ok = grade_read_words(holder, key, &forms, error);
    for (size_t i = 0; ok && i < forms.count; i++) {
        const char *form = forms.words[i];
        if (traces->count > 1 && strcmp(form, "{trace}") == 0 && !cs_node_get(with, "trace")) {
            cs_words_extend(command, traces);
            continue;
        }
        cs_text_truncate(&word, 0);
        for (const char *at = form; ok && *at; at++) {
            size_t length = name_length(with, form, at);
            if (!length) {
                cs_text_append(&word, at, 1);
                continue;
            }
            cs_string name = cs_excerpt_of(at + 1, length);
            if (traces->count > 1 && strcmp(name.text, "trace") == 0 &&
                !cs_node_get(with, "trace")) {
                return CS_BLAME(cs_node_get(holder, key), error,
                                "case %zu has several traces, so {trace} must be a word of its own",
                                test->number);
            }
            ok = fill(test, config, traces, name.text, &word) ||
                 CS_BLAME(cs_node_get(holder, key), error,
                          "{%s} has no value in case %zu; give it in the case's machine, or under "
                          "'with'",
                          name.text, test->number);
            at += length + 1;
        }
        cs_words_add(command, cs_text_string(&word));
    }
    return ok && (!(word.failed || command->failed) || CS_OUT_OF_MEMORY(error));
}
