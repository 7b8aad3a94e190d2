/* The file has every result of every attempt, so it is far past the limits of a config, and is read
 * as a stream:
 *
 *   submission_123:
 *     :submitters:
 *     - :name: Ana Alpha
 *       :sid: '20240001'
 *       :email: u01@example.edu
 */
#include "grade/class/gradescope_export.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

enum { ENTRY = 1, SECTION, LIST, SUBMITTER, MOST_DEPTH = 100 };

typedef struct {
    grade_submitter_visitor *visit;
    void *context;
    unsigned depth;
    bool has_key[SUBMITTER + 1]; /* in the map at each depth, so that a value is next */
    cs_string keys[SUBMITTER + 1];
    grade_student student;
} reading;

static bool is_in_submitter(const reading *in) {
    return in->depth == SUBMITTER && strcmp(in->keys[SECTION].text, ":submitters") == 0;
}

static void take_scalar(reading *in, const char *text) {
    grade_student *student = &in->student;
    const char *key = in->keys[in->depth].text;
    in->has_key[in->depth] ^= true;
    if (in->has_key[in->depth]) {
        in->keys[in->depth] = cs_string_of("%s", text);
    } else if (is_in_submitter(in) && strcmp(key, ":name") == 0) {
        (void)snprintf(student->name, sizeof student->name, "%s", text);
    } else if (is_in_submitter(in) && (!strcmp(key, ":sid") || !strcmp(key, ":email"))) {
        (void)snprintf(student->aliases[strcmp(key, ":sid") ? GRADE_EMAIL : GRADE_ID_NUMBER],
                       sizeof *student->aliases, "%s", text);
    }
}

static bool take_event(reading *in, const yaml_event_t *event, cs_error *error) {
    bool ok = true;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
        if (in->depth <= SUBMITTER) {
            take_scalar(
                in, event->type == YAML_ALIAS_EVENT ? "" : (const char *)event->data.scalar.value);
        }
        break;
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        if (++in->depth <= SUBMITTER) {
            in->has_key[in->depth - 1] = in->has_key[in->depth] = false;
            in->student = (grade_student){0};
        }
        ok = in->depth <= MOST_DEPTH || CS_FAIL(error, "it is nested deeper than the limit of 100");
        break;
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        ok = !is_in_submitter(in) ||
             in->visit(in->context, in->keys[ENTRY].text, &in->student, error);
        if (--in->depth <= SUBMITTER) {
            in->has_key[in->depth] = false;
        }
        break;
    default:
        break;
    }
    return ok;
}

static bool take_events(reading *in, yaml_parser_t *parser, const char *name, cs_error *error) {
    bool ok = true;
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;
        ok = yaml_parser_parse(parser, &event)
                 ? take_event(in, &event, error)
                 : CS_FAIL(error, "this is not valid YAML: %s",
                           parser->problem ? parser->problem : "out of memory");
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    return ok || CS_REWORD(error, "%s:%zu: %s", name, parser->mark.line + 1, error->message);
}

bool grade_read_submitters(const char *path, const char *name, grade_submitter_visitor *visit,
                           void *context, cs_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return cs_fail_errno(error, name, errno);
    }
    yaml_parser_t parser;
    bool ok = yaml_parser_initialize(&parser) || CS_OUT_OF_MEMORY(error);
    if (ok) {
        yaml_parser_set_input_file(&parser, file);
        ok = take_events(&(reading){visit, context}, &parser, name, error);
        yaml_parser_delete(&parser);
    }
    (void)fclose(file);
    return ok;
}
