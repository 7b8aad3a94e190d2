#include "grade/tasks/command.h"

#include "grade/tasks/machine_keys.h"

#include <ctype.h>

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
                          "{%s} has no value in case %zu; give it in the case's machine%s",
                          name.text, test->number, traces->count ? ", or under 'with'" : "");
            at += length + 1;
        }
        cs_words_add(command, cs_text_string(&word));
    }
    return ok && (!(word.failed || command->failed) || CS_OUT_OF_MEMORY(error));
}
