#include "grade/yaml_fields.h"

#include "base/number.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "config/builtin.h"
#include "config/override.h"
#include "grade/files.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

bool grade_blame(const cs_node *node, cs_error *error) {
    return CS_BLAME(node, error, "%s", error->message);
}

void grade_note_doubt(const cs_node *node, cs_error *doubt, const char *reading) {
    (void)grade_blame(node, doubt);
    cli_note("%.*s", (int)strcspn(doubt->message, "\n"), doubt->message);
    cli_note("as it stands, %s", reading);
}

const cs_node *grade_need(const cs_node *map, const char *key, cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    if (!node) {
        cs_node_blame(map, error, "this needs the key '%s'", key);
    }
    return node;
}

const cs_node *grade_need_list(const cs_node *map, const char *key, cs_error *error) {
    const cs_node *list = grade_need(map, key, error);
    if (list && (list->type != CS_LIST || !list->first)) {
        cs_node_blame(list, error, "%s needs a list, with '- ' before each entry", key);
        return NULL;
    }
    return list;
}

bool grade_read_text(const cs_node *map, const char *key, const char **text, cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    *text = node ? node->text : *text;
    return !node || *node->text ||
           CS_BLAME(node, error, "%s needs one value; put quotes round text with { or :", key);
}

bool grade_read_choice(const cs_node *map, const char *key, const char *const *choices, int *index,
                       cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    return !node || (*index = cs_read_choice(node, key, choices, error)) >= 0;
}

bool grade_read_whole(const cs_node *map, const char *key, uint64_t least, uint64_t most,
                      uint64_t *value, cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    return !node || (cs_parse_count(node->text, value) && *value >= least && *value <= most) ||
           CS_BLAME(node, error, "%s must be a whole number from %s to %s", key,
                    cs_show_count(least).text, cs_show_count(most).text);
}

bool grade_read_real(const cs_node *map, const char *key, double *value, cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    if (!node) {
        return true;
    }
    char *rest;
    *value = strtod(node->text, &rest);
    bool ok = rest != node->text && *value >= 0 && *value <= 1e6;
    if (strcmp(key, "tolerance") == 0) {
        *value /= 100;
        return (ok && strcmp(rest + strspn(rest, " "), "%") == 0) ||
               CS_BLAME(node, error, "tolerance must be a percentage, such as 2%%");
    }
    return (ok && !*rest) ||
           CS_BLAME(node, error, "%s must be a number from 0 to 1000000, not '%s'", key,
                    cs_excerpt_string(node->text).text);
}

bool grade_read_words(const cs_node *map, const char *key, cs_words *words, cs_error *error) {
    const cs_node *node = cs_node_get(map, key);
    if (!node) {
        return true;
    }
    cs_words_free(words);
    if (strpbrk(node->text, "'\"|<>;&`$*")) {
        return CS_BLAME(node, error,
                        "no shell reads %s; give its words as a list, as in [sh, -c, 'a && b']",
                        key);
    }
    cs_words_split(words, node->text, " \n");
    for (const cs_node *word = node->first; word; word = word->next) {
        if (word->type != CS_SCALAR || word->key) {
            return CS_BLAME(word, error, "%s needs words; put quotes round one with { or :", key);
        }
        cs_words_add(words, word->text);
    }
    return (!words->failed || CS_OUT_OF_MEMORY(error)) &&
           (words->count || CS_BLAME(node, error, "%s needs a word", key));
}

/* A file beside the assignment goes before any other. */
static grade_path file_named(const cs_node *node) {
    grade_path beside = grade_join(grade_folder_of(node->origin).text, node->text);
    bool is_there = node->line && *node->text != '/' && strchr(node->text, '.') &&
                    access(beside.text, F_OK) == 0;
    return is_there ? beside : grade_join("", node->text);
}

/* A bundled config goes before a file in the current folder, which may be a student's. */
static cs_node *read_config(const cs_node *name, cs_error *error) {
    const cs_builtin_file *bundled = name ? cs_builtin_config(file_named(name).text) : NULL;
    if (bundled && grade_has_file(".", name->text)) {
        cli_note("%s:%u: this is the bundled %s, and not the current folder's; to use your own, "
                 "put it beside the assignment",
                 name->origin, name->line, cs_base_name(bundled->name));
    }
    cs_node *root =
        bundled ? cs_builtin_parse(bundled, error)
                : cs_config_tree(name ? file_named(name).text : NULL, cli_kept_pipes(), error);
    if (root) {
        root->kept = cli_kept_pipes();
    }
    return root;
}

/* Its keys are the short options of `cachesim run`, or else what --set takes. */
static bool apply_layer(const cs_node *layer, cs_node *root, cs_error *error) {
    bool ok = true;
    for (const cs_node *node = layer ? layer->first : NULL; ok && node; node = node->next) {
        if (!node->key || !*node->text) {
            return CS_FAIL(
                error,
                "a machine is a config's name, or keys with one value each, as in 'L2.ways: 8'");
        }
        cs_string origin = cs_string_of("%s: %s", cs_excerpt_string(node->key).text,
                                        cs_excerpt_string(node->text).text);
        ok = strcasecmp(node->key, "config") == 0 ||
             cs_config_set(root, cs_short_key(node->key) ? cs_short_key(node->key) : node->key,
                           file_named(node).text, origin.text, error);
    }
    return ok;
}

bool grade_read_machine(const cs_node *outer, const cs_node *inner, cs_config *config,
                        cs_error *error) {
    const cs_node *layers[] = {cs_node_get(outer, "machine"), cs_node_get(inner, "machine")};
    const cs_node *base = NULL;
    const cs_node *place = inner;
    for (size_t i = 0; i < CS_COUNT_OF(layers); i++) {
        const cs_node *named =
            layers[i] && *layers[i]->text ? layers[i] : cs_node_get(layers[i], "config");
        base = named ? named : base;
        place = layers[i] ? layers[i] : place;
    }
    cs_node *root = read_config(base, error);
    bool ok = root && apply_layer(layers[0], root, error) && apply_layer(layers[1], root, error) &&
              cs_config_read(root, config, error);
    cs_node_free(root);
    return ok || grade_blame(place, error);
}

cs_random grade_seed(const char *const *words) {
    cs_random random = {0};
    /* Twice, so that undoing the last words does not lay bare what the first one made. */
    for (unsigned pass = 0; pass < 2; pass++) {
        for (const char *const *word = words; *word; word++) {
            for (size_t i = 0, length = strlen(*word); i <= length; i++) {
                random.state =
                    cs_random_next(&random) + (uint64_t)tolower((unsigned char)(*word)[i]);
            }
        }
    }
    return random;
}
