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
