/* Stands in for the rest of this folder where libdw is missing. */
#include "record/names/program.h"

struct program {
    char nothing;
};

program *program_open(const char *path, cs_error *error) {
    static program blank;
    (void)path, (void)error;
    return &blank;
}

void program_close(program *built) {
    (void)built;
}

void program_audit(const program *built, cs_symbols *symbols) {
    (void)built;
    cs_add_fact(symbols, CS_FACT_NOTE,
                "this cachesim was built without libdw-dev, so it can neither name variables "
                "and lines, nor tell which accesses the compiler left out");
}

void program_give_rules(const program *built, channel *shared) {
    (void)built, (void)shared;
}

bool program_place(const program *built, uint32_t pc, place_test *wanted, const void *context,
                   source_place *place) {
    (void)built, (void)pc, (void)wanted, (void)context;
    *place = (source_place){"", ""};
    return false;
}

address_range program_span(const program *built) {
    (void)built;
    return (address_range){0};
}

address_range program_gap(const program *built, uint64_t address) {
    (void)built, (void)address;
    return (address_range){0, UINT64_MAX};
}

bool program_has_function(const program *built, const char *name) {
    (void)built, (void)name;
    return false;
}

bool program_picks_function(const program *built, const char *name) {
    return program_has_function(built, name);
}

const char *program_function(const program *built, uint32_t pc) {
    (void)built, (void)pc;
    return NULL;
}

found_object program_global(const program *built, uint64_t address) {
    (void)built, (void)address;
    return (found_object){0};
}

found_object program_thread_local(const program *built, uint64_t address, uint64_t anchor) {
    (void)anchor;
    return program_global(built, address);
}

found_object program_local(const program *built, const frame_base *frame, uint32_t pc,
                           uint64_t address) {
    (void)frame, (void)pc;
    return program_global(built, address);
}

const data_object *program_sized_array(const program *built, unsigned number) {
    (void)built, (void)number;
    return NULL;
}

data_shape program_shape(const program *built, const data_object *object) {
    (void)built, (void)object;
    return (data_shape){0};
}

data_shape program_shape_behind(const program *built, const source_place *place, const char *path) {
    (void)place, (void)path;
    return program_shape(built, NULL);
}

bool program_shape_allocated(const program *built, uint32_t pc, data_shape *shape) {
    (void)built, (void)pc, (void)shape;
    return false;
}

bool program_layout(const program *built, uint64_t structure, item_layout *layout) {
    (void)built, (void)structure, (void)layout;
    return false;
}
