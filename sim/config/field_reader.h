/* Tables that say how the keys of a YAML map fill a struct. One table serves to read a section,
 * to check it, and to write it out again. */
#pragma once

#include "config/yaml_tree.h"

typedef enum {
    CS_WHOLE,   /* unsigned or uint64_t */
    CS_SIZE,    /* the same, and it may have a unit */
    CS_FLAG,    /* bool */
    CS_CHOICE,  /* unsigned: an index into `choices` */
    CS_WORDS,   /* an array of char */
    CS_SECTION, /* a map, whose `fields` are in the same struct */
    CS_OTHER,   /* the caller reads it */
} cs_field_type;

/* A table ends with a NULL key. */
typedef struct cs_field {
    const char *key;
    cs_field_type type;
    size_t offset, bytes;
    uint64_t least, most;
    const char *const *choices;
    const struct cs_field *fields;
} cs_field;

#define CS_FIELD(name, kind, record, member)                                                       \
    .key = (name), .type = (kind), .offset = offsetof(record, member),                             \
    .bytes = sizeof(((record *)0)->member)

/* Leaves the members whose keys are absent as they are. */
bool cs_read_fields(const cs_node *map, const cs_field *fields, void *record, cs_error *error);

uint64_t cs_field_number(const cs_field *field, const void *record);
bool cs_field_is_zero(const cs_field *field, const void *record);

/* The index of a scalar among `choices`, or -1 with an error. `what` is "state" or the like. */
int cs_read_choice(const cs_node *node, const char *what, const char *const *choices,
                   cs_error *error);

/* Checks the key `version`, if there is one, before anything else is judged. */
bool cs_check_version(const cs_node *root, unsigned newest, cs_error *error);
