/* Variables, parameters and registers. */
#include "base/array.h"
#include "record/cuda/ptx/parser.h"

#define MOST_VARIABLE_BYTES (UINT64_C(1) << 34)

typedef struct {
    ptx_type type;
    uint64_t alignment, bytes;
    bool is_managed;
    ptx_token name;
} declaration;

static uint64_t align(uint64_t value, uint64_t alignment) {
    return alignment ? (value + alignment - 1) / alignment * alignment : value;
}

static declaration read_declaration(ptx_parser *parser) {
    declaration found = {.bytes = 1};
    bool is_pointer = false; /* what follows .ptr describes the target */
    while (parser->token.kind == PTX_WORD && *parser->token.at == '.') {
        ptx_token word = ptx_advance(parser);
        ptx_type type = ptx_type_named(word.at + 1, word.length - 1);
        if (type.kind) {
            found.type = type;
        } else if (ptx_is(word, ".align")) {
            uint64_t alignment = ptx_count(parser, PTX_VARIABLE_GAP);
            found.alignment = is_pointer ? found.alignment : alignment;
        } else if (ptx_is_among(word, ".v2 .v4")) {
            found.bytes = (uint64_t)(word.at[2] - '0');
        } else if (ptx_is(word, ".attribute")) {
            ptx_expect(parser, "(");
            found.is_managed = ptx_is(parser->token, ".managed");
            ptx_skip_past(parser, ")");
        } else if (ptx_is_among(word, ".ptr .global .const .shared .local")) {
            is_pointer = true;
        } else {
            ptx_fail(parser, "%s is not supported", cs_excerpt_of(word.at, word.length).text);
        }
    }
    if (found.type.bits < 8) {
        ptx_unexpected(parser, "a type");
        found.type = PTX_TYPE('b', 8);
    }
    found.bytes *= found.type.bits / 8U;
    found.alignment = cs_max(found.alignment, found.bytes);
    found.name = ptx_word(parser);
    while (ptx_accept(parser, "[")) {
        found.bytes *= ptx_is(parser->token, "]")
                           ? 0
                           : ptx_count(parser, MOST_VARIABLE_BYTES / cs_max(found.bytes, 1));
        ptx_expect(parser, "]");
    }
    return found;
}

/* A name, generic(name), and either with an offset. */
static uint64_t read_pointer(ptx_parser *parser) {
    bool is_generic = ptx_accept(parser, "generic") && ptx_accept(parser, "(");
    ptx_symbol symbol = ptx_look_up(parser, parser->token);
    if (symbol.kind != PTX_IS_VARIABLE && symbol.kind != PTX_IS_FUNCTION) {
        return ptx_unexpected(parser, "a variable or a function");
    }
    ptx_advance(parser);
    if (is_generic) {
        ptx_expect(parser, ")");
    }
    return ptx_address_of(parser, symbol) +
           (ptx_accept(parser, "+") ? ptx_literal(parser, PTX_TYPE('s', 64)) : 0);
}

static uint64_t read_value(ptx_parser *parser, ptx_type type) {
    if (parser->token.kind == PTX_WORD) {
        return read_pointer(parser);
    }
    uint64_t value = ptx_literal(parser, type);
    if (value && ptx_accept(parser, "(")) { /* a mask, which picks one byte of a pointer */
        value = (read_pointer(parser) & value) >> cs_lowest_bit(value);
        ptx_expect(parser, ")");
    }
    return value;
}

static void read_initialiser(ptx_parser *parser, ptx_type type, cs_text *bytes) {
    size_t depth = 0;
    do {
        while (ptx_accept(parser, "{")) {
            depth++;
        }
        uint64_t value = read_value(parser, type);
        cs_text_append(bytes, (const char *)&value, type.bits / 8U);
        while (depth && ptx_accept(parser, "}")) {
            depth--;
        }
    } while (depth && ptx_accept(parser, ","));
    if (depth) {
        ptx_unexpected(parser, "}");
    } else if (bytes->failed) {
        ptx_fail(parser, "out of memory");
    }
}

/* Gaps let an access that runs off the end of a variable be caught. */
static void place(ptx_parser *parser, ptx_variable *variable) {
    ptx_module *module = parser->module;
    uint64_t *end = variable->space == CS_SHARED ? &module->shared_end : &module->global_end;
    if (variable->is_dynamic) {
        variable->address = PTX_DYNAMIC_ADDRESS;
        return;
    }
    variable->address = align(*end, PTX_VARIABLE_GAP) + PTX_VARIABLE_GAP;
    *end = variable->address + variable->bytes;
    if (variable->space == CS_SHARED && (variable->bytes > PTX_MAX_SHARED || *end > INT32_MAX)) {
        ptx_fail(parser, "%s needs more shared memory than any GPU has", variable->name);
    }
}

void ptx_declare_variable(ptx_parser *parser, unsigned space, bool is_extern) {
    ptx_module *module = parser->module;
    declaration found = read_declaration(parser);
    if (!CS_APPEND(module->variables, module->variable_count, (ptx_variable){0})) {
        ptx_fail(parser, "out of memory");
        return;
    }
    ptx_variable *variable = &module->variables[module->variable_count - 1];
    *variable = (ptx_variable){
        .name = ptx_keep(parser, found.name),
        .space = (uint8_t)space,
        .is_managed = found.is_managed,
        .is_dynamic = is_extern && space == CS_SHARED,
        .bytes = found.bytes,
    };
    ptx_symbol symbol = {PTX_IS_VARIABLE, .value = module->variable_count - 1};
    if (!is_extern || variable->is_dynamic) { /* else its use is what gets reported */
        ptx_define(parser, found.name, symbol);
    }
    place(parser, variable);
    if (ptx_accept(parser, "=")) {
        read_initialiser(parser, found.type, &variable->initial);
    }
    if (variable->initial.length > variable->bytes) {
        ptx_fail(parser, "%s has more values than room", variable->name);
    }
    ptx_expect(parser, ";");
}

void ptx_declare_registers(ptx_parser *parser) {
    ptx_token word = ptx_word(parser);
    ptx_type type = ptx_type_named(word.at + (word.length > 0), word.length - (word.length > 0));
    if (!type.kind) { /* no supported instruction can use it */
        ptx_skip_past(parser, ";");
        return;
    }
    do {
        ptx_token name = ptx_word(parser);
        ptx_symbol symbol = {PTX_IS_REGISTER, type.bits > 32};
        if (ptx_accept(parser, "<")) {
            symbol.kind = PTX_IS_REGISTER_RANGE;
            symbol.value = ptx_count(parser, UINT32_MAX);
            ptx_expect(parser, ">");
        } else {
            symbol.value = ptx_new_register(parser, type).offset;
        }
        ptx_define(parser, name, symbol);
    } while (ptx_accept(parser, ","));
    ptx_expect(parser, ";");
}

static ptx_parameter declare_after(ptx_parser *parser, ptx_symbol_kind kind, uint32_t *top,
                                   uint32_t most) {
    declaration found = read_declaration(parser);
    uint64_t offset = align(*top, found.alignment);
    if (offset + found.bytes > most) {
        ptx_fail(parser, "parameters or local variables are past the limit of %u bytes", most);
        return (ptx_parameter){0};
    }
    *top = (uint32_t)(offset + found.bytes);
    ptx_define(parser, found.name, (ptx_symbol){kind, .value = offset, .bytes = found.bytes});
    return (ptx_parameter){(uint32_t)offset, (uint32_t)found.bytes};
}

ptx_parameter ptx_declare_in_frame(ptx_parser *parser) {
    ptx_parameter place = declare_after(parser, PTX_IS_IN_FRAME, &parser->frame_top, PTX_MAX_STACK);
    parser->function.frame_bytes =
        (uint32_t)cs_max(parser->function.frame_bytes, parser->frame_top);
    return place;
}

ptx_parameter ptx_declare_kernel_parameter(ptx_parser *parser) {
    return declare_after(parser, PTX_IS_KERNEL_PARAMETER, &parser->function.parameter_bytes,
                         PTX_MAX_PARAMETER_BYTES);
}
