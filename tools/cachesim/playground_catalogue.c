/* What the playground's forms offer, as JSON: our own commands, options, formulas and machines. */
#include "base/word_list.h"
#include "cachesim/commands.h"
#include "config/builtin.h"
#include "report/json.h"
#include "trace/format.h"
#include "tutor/calc/report.h"
#include "tutor/textbook_conventions.h"

#include <stdio.h>

static json_t *words_json(const char *const *words) {
    json_t *list = json_array();
    for (; words && *words; words++) {
        cs_json_add(&list, json_string(*words));
    }
    return list;
}

static json_t *option_json(cli_option option) {
    return CS_OBJECT({"name", json_string(option.name)},
                     {"letter", json_stringn(&option.letter, option.letter != 0)},
                     {"value", cs_json_string(option.value)},
                     {"help", json_string(option.help ? option.help : "")},
                     {"choices", words_json(option.choices)});
}

static json_t *command_json(const cli_command *command) {
    json_t *options = json_array();
    for (size_t group = 0; group < CLI_MAX_OPTION_GROUPS && command->options[group]; group++) {
        for (const cli_option *option = command->options[group]; option->name; option++) {
            cs_json_add(&options, option_json(*option));
        }
    }
    return CS_OBJECT({"name", json_string(command->name)},
                     {"summary", json_string(command->summary)}, {"options", options});
}

static void add_quantity(json_t **options, const char *name, const char *meaning,
                         const char *otherwise, const char *const *choices) {
    json_t *option = option_json((cli_option){name, 0, "VALUE", meaning, choices});
    cs_json_add(options, CS_SET(&option, {"otherwise", cs_json_string(otherwise)}));
}

static cs_string meaning_of(const tutor_topic *topic, const tutor_shorthand *shorthand) {
    const char *first = *shorthand->parts;
    int same = shorthand->parts[1] ? -1 : tutor_quantity_named(topic, first, strlen(first));
    cs_string meaning = same < 0 ? cs_string_of("gives %s", first)
                                 : cs_string_of("%s: %s", first, topic->quantities[same].meaning);
    for (const char *const *part = shorthand->parts + 1; *part; part++) {
        cs_string_add(&meaning, ", %s", *part);
    }
    return meaning;
}

static json_t *topic_json(const tutor_topic *topic) {
    json_t *options = json_array();
    for (const tutor_code *each = topic->codes; each && each->name; each++) {
        add_quantity(&options, each->name, each->meaning, NULL, NULL);
    }
    for (const tutor_quantity *each = topic->quantities; each->name; each++) {
        if (!tutor_is_twin(each->name)) {
            add_quantity(&options, each->name, each->meaning, each->otherwise, NULL);
        }
    }
    for (const tutor_shorthand *each = topic->shorthands; each && each->name; each++) {
        add_quantity(&options, each->name, meaning_of(topic, each).text, NULL, NULL);
    }
    for (const tutor_choice *each = topic->choices; each && each->name; each++) {
        add_quantity(&options, each->name, "", each->words[0], each->words);
    }
    json_t *variants = json_array();
    for (const tutor_variant *each = topic->variants; each && each->name && !each->signs; each++) {
        cs_json_add(&variants, json_string(each->name));
    }
    return CS_OBJECT({"name", json_string(topic->name)}, {"summary", json_string(topic->summary)},
                     {"options", options}, {"variants", variants});
}

static void add_bundled(json_t **names, const char *folder, bool with_suffix) {
    for (const cs_builtin_file *file = cs_builtin_files; file->name; file++) {
        const char *name = cs_builtin_name_in(file, folder);
        if (name) {
            cs_json_add(names, json_stringn(name, strcspn(name, with_suffix ? "" : ".")));
        }
    }
}

/* The values of the options that do not list their own. */
static json_t *choices_json(void) {
    json_t *configs = json_array(), *gpus = json_array();
    json_t *protocols = json_array(), *formats = json_array();
    add_bundled(&configs, "configs/", true);
    add_bundled(&configs, "configs/gpus/", true);
    add_bundled(&gpus, "configs/gpus/", true);
    add_bundled(&protocols, "configs/protocols/", false);
    cs_json_add(&protocols, json_string("none"));
    for (const cs_format *const *format = cs_formats; *format; format++) {
        cs_json_add(&formats, json_string((*format)->name));
    }
    return CS_OBJECT({"config", configs}, {"gpu", gpus}, {"protocol", protocols},
                     {"format", formats}, {"book", words_json(tutor_textbook_names)});
}

/* The page calls this in place of main. */
void playground_catalogue(void);

void playground_catalogue(void) {
    json_t *commands = json_array(), *topics = json_array();
    for (const cli_command *const *each = cli_commands; *each; each++) {
        cs_json_add(&commands, command_json(*each));
    }
    for (const tutor_topic *const *each = tutor_topics; *each; each++) {
        cs_json_add(&topics, topic_json(*each));
    }
    cs_auto_text out = {0};
    cs_json_write(CS_OBJECT({"version", json_string(cachesim_version())}, {"commands", commands},
                            {"topics", topics}, {"choices", choices_json()}),
                  &out);
    (void)fputs(cs_text_string(&out), stdout);
    (void)fflush(stdout);
}
