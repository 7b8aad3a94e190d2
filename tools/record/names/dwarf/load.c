/* One walk over the debug information, which lists the functions, where the variables lie, and how
 * to find the arrays that are sized at run time. */
#include "record/names/dwarf/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <unistd.h>

enum { DEEPEST_SCOPE = 200, WIDEST_HOOK = 16 };
#if defined(__x86_64__)
enum { FIRST_ARGUMENT_REGISTER = 5 };
#else
enum { FIRST_ARGUMENT_REGISTER = 0 };
#endif

/* If memory runs out, the entry is dropped, and only a name is lost. */
#define APPEND(table, entry) (void)CS_APPEND((table).items, (table).count, entry)

const char *name_of_die(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
}

uint64_t number_in_die(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number : 0;
}

/* dwarf_decl_file takes 0 for no file, but since DWARF 5 that is the unit's own. */
const char *file_numbered(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Die unit;
    Dwarf_Files *files;
    const char *path = dwarf_hasattr_integrate(die, attribute) &&
                               dwarf_diecu(die, &unit, NULL, NULL) &&
                               dwarf_getsrcfiles(&unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_in_die(die, attribute), NULL, NULL)
                           : NULL;
    return path ? path : "";
}

bool type_of_die(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

uint64_t size_of_type_of(Dwarf_Die *die) {
    Dwarf_Die type;
    Dwarf_Word bytes;
    return type_of_die(die, &type) && dwarf_aggregate_size(&type, &bytes) == 0 ? bytes : 0;
}

static bool is_too_wide(Dwarf_Die *variable) {
    Dwarf_Die type = *variable;
    for (int depth = 0; depth < DEEPEST_SCOPE; depth++) {
        uint64_t bytes = size_of_type_of(&type);
        if (!type_of_die(&type, &type)) {
            return false;
        }
        if (dwarf_hasattr(&type, DW_AT_GNU_vector)) {
            return bytes > WIDEST_HOOK;
        }
        if (dwarf_tag(&type) == DW_TAG_base_type) {
            /* The 80-bit type of x86 has no hook. */
            return LDBL_MANT_DIG == 64 &&
                   strcmp(name_of_die(&type) ? name_of_die(&type) : "", "long double") == 0;
        }
    }
    return false;
}

typedef struct {
    program *built;
    Dwarf_Die *function; /* NULL outside one */
    uint64_t function_start;
} walk;

typedef struct {
    unsigned base_register;
    int64_t offset;
} register_offset;

static bool read_register(const Dwarf_Op *op, register_offset *place) {
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        *place = (register_offset){op->atom - DW_OP_breg0, (int64_t)op->number};
    } else if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31) {
        *place = (register_offset){op->atom - DW_OP_reg0, 0};
    } else if (op->atom == DW_OP_bregx) {
        *place = (register_offset){(unsigned)op->number, (int64_t)op->number2};
    } else {
        return false;
    }
    return true;
}

/* The frame's base is a register, or the canonical frame address. The frame pointer points at where
 * the prologue saves its old value, so the rule for that gives the distance between the two. */
static bool read_frame_base(const walk *at, register_offset *place) {
    enum { LONGEST_PROLOGUE = 64 };
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(at->function, DW_AT_frame_base, &attribute), &ops, &count) !=
            0 ||
        count != 1) {
        return false;
    }
    bool found = read_register(ops, place);
    for (uint64_t pc = at->function_start; !found && pc < at->function_start + LONGEST_PROLOGUE;
         pc += 4) {
        Dwarf_Frame *frame = NULL;
        Dwarf_Op room[3];
        found = dwarf_cfi_addrframe(at->built->frames, pc, &frame) == 0 &&
                dwarf_frame_register(frame, FRAME_REGISTER, room, &ops, &count) == 0 &&
                count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
                ops[1].atom == DW_OP_plus_uconst;
        if (found) {
            *place = (register_offset){FRAME_REGISTER, -(int64_t)ops[1].number};
        }
        free(frame);
    }
    return found;
}

static bool read_base(const walk *at, const Dwarf_Op *op, register_offset *place) {
    if (op->atom != DW_OP_fbreg) {
        return read_register(op, place);
    }
    bool known = read_frame_base(at, place);
    place->offset += known ? (int64_t)op->number : 0;
    return known;
}

typedef struct {
    Dwarf_Attribute attribute;
    Dwarf_Addr start, end;
    Dwarf_Op *ops;
    size_t count;
} location;

static bool read_constant(location *where, uint64_t *value) {
    Dwarf_Attribute entry;
    *value = where->ops->number;
    if (where->ops->atom != DW_OP_addrx && where->ops->atom != DW_OP_constx) {
        return where->ops->atom != DW_OP_fbreg;
    }
    return dwarf_getlocation_attr(&where->attribute, where->ops, &entry) == 0 &&
           (dwarf_formaddr(&entry, value) == 0 || dwarf_formudata(&entry, value) == 0);
}

static void add_rule(const walk *at, const location *where, Dwarf_Die *scope,
                     register_offset place) {
    Dwarf_Addr start = where->start;
    Dwarf_Addr end = where->end;
    Dwarf_Addr base;
    bool everywhere = end == (Dwarf_Addr)-1;
    for (ptrdiff_t next = 0;
         !everywhere || (next = dwarf_ranges(scope, next, &base, &start, &end)) > 0;) {
        array_rule rule = {(uint32_t)start + 1,
                           (uint32_t)end,
                           (uint16_t)at->built->sized_arrays.count,
                           (uint16_t)place.base_register,
                           where->count == 2,
                           (int32_t)place.offset};
        APPEND(at->built->rules, rule);
        if (!everywhere) {
            return;
        }
    }
}

/* How many operations lead to the argument of one of gcc's outlined functions, or 0. Optimised code
 * finds it in a register as it begins, and other code in the parameter's slot. */
static size_t steps_to_region_argument(const walk *at, const location *where) {
    const char *name = at->function ? name_of_die(at->function) : NULL;
    Dwarf_Die parameter;
    Dwarf_Attribute attribute;
    Dwarf_Op *slot;
    size_t count;
    if (!name || !strstr(name, "._omp_fn.")) {
        return 0;
    }
    if (where->ops->atom == DW_OP_breg0 + FIRST_ARGUMENT_REGISTER) {
        return where->start == at->function_start && where->ops->number == 0;
    }
    bool is_slot =
        where->count > 1 && where->ops[1].atom == DW_OP_deref &&
        dwarf_child(at->function, &parameter) == 0 &&
        dwarf_getlocation(dwarf_attr(&parameter, DW_AT_location, &attribute), &slot, &count) == 0 &&
        count == 1 && slot->atom == where->ops->atom && slot->number == where->ops->number;
    return is_slot ? 2 : 0;
}

static void add_location(const walk *at, location *where, placed_object *entry,
                         bool is_run_time_sized) {
    program *built = at->built;
    unsigned first = where->ops[0].atom;
    unsigned last = where->ops[where->count - 1].atom;
    register_offset place = {0};
    size_t steps = steps_to_region_argument(at, where);
    if (steps && where->count == steps + (last == DW_OP_plus_uconst)) {
        entry->start = last == DW_OP_plus_uconst ? where->ops[steps].number : 0;
        entry->base_register = REGION_ARGUMENT;
        APPEND(built->locals, *entry);
    } else if (where->count == 1 && (first == DW_OP_addr || first == DW_OP_addrx)) {
        if (read_constant(where, &entry->start) && entry->start && entry->object.bytes) {
            APPEND(built->globals, *entry);
        }
    } else if (where->count == 2 &&
               (last == DW_OP_GNU_push_tls_address || last == DW_OP_form_tls_address)) {
        if (read_constant(where, &entry->start)) {
            APPEND(built->thread_locals, *entry);
        }
    } else if (!at->function || !read_base(at, where->ops, &place) || place.base_register >= 64 ||
               !(PRESERVED_REGISTERS >> place.base_register & 1)) {
        return;
    } else if (is_run_time_sized &&
               (where->count == 1 || (where->count == 2 && last == DW_OP_deref))) {
        add_rule(at, where, &entry->scope, place);
    } else if (where->count == 1 && (first < DW_OP_reg0 || first > DW_OP_reg31)) {
        entry->start = (uint64_t)place.offset;
        entry->base_register = place.base_register;
        /* For a while a variable may be addressed from any register. Only these mark a frame. */
        if (place.base_register == FRAME_REGISTER || place.base_register == STACK_REGISTER ||
            (place.base_register == BASE_REGISTER && where->end == (Dwarf_Addr)-1)) {
            APPEND(built->locals, *entry);
        }
    }
}

static void add_variable(const walk *at, Dwarf_Die *die, Dwarf_Die *scope) {
    program *built = at->built;
    location where;
    Dwarf_Die type;
    Dwarf_Addr base;
    const char *name = name_of_die(die);
    if (name && !built->too_wide && (at->function || dwarf_hasattr(die, DW_AT_location)) &&
        is_too_wide(die)) {
        built->too_wide = name;
    }
    if (!name || !dwarf_attr(die, DW_AT_location, &where.attribute) || !type_of_die(die, &type) ||
        dwarf_hasattr(die, DW_AT_artificial) || *name == '.') {
        return;
    }
    bool is_array = dwarf_tag(&type) == DW_TAG_array_type;
    placed_object entry = {
        .object = {name, file_numbered(die, DW_AT_decl_file),
                   (unsigned)number_in_die(die, DW_AT_decl_line), size_of_type_of(die),
                   dwarf_dieoffset(die)},
        .scope = *scope,
        .function = at->function ? at->function->addr : NULL,
    };
    bool is_run_time_sized =
        is_array && !entry.object.bytes && built->sized_arrays.count < MOST_SIZED_ARRAYS;
    size_t rules_before = built->rules.count;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&where.attribute, next, &base, &where.start, &where.end,
                                    &where.ops, &where.count)) > 0;) {
        if (where.count > 0) {
            add_location(at, &where, &entry, is_run_time_sized);
        }
    }
    if (built->rules.count > rules_before) {
        APPEND(built->sized_arrays, entry);
    }
}

static void walk_children(walk at, Dwarf_Die *parent, int depth);

static void add_function(walk at, Dwarf_Die *die, int depth) {
    program *built = at.built;
    code_range range = {.die = *die, .first_local = built->locals.count};
    size_t rules_before = built->rules.count;
    Dwarf_Addr base;
    bool has_code = dwarf_ranges(die, 0, &base, &at.function_start, &range.end) > 0;
    at.function = has_code ? die : NULL;
    walk_children(at, die, depth);
    range.end_local = built->locals.count;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0 && range.start;) {
        APPEND(built->code, range);
        if (built->rules.count > rules_before) {
            APPEND(built->sizing_code, range);
        }
    }
}

static void walk_children(walk at, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    for (int more = dwarf_child(parent, &die); more == 0 && depth < DEEPEST_SCOPE;
         more = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges);
        const char *name = has_code ? name_of_die(&die) : NULL;
        if (name) {
            APPEND(at.built->function_names, name);
        }
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            add_variable(&at, &die, parent);
        } else if (tag == DW_TAG_subprogram) {
            add_function(at, &die, depth + 1);
        } else {
            walk_children(at, &die, depth + 1);
        }
    }
}

static bool visit_table(Elf *elf, unsigned type, symbol_visitor *visit, void *context) {
    GElf_Shdr header;
    GElf_Sym symbol;
    bool has_table = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == type
                             ? elf_getdata(section, NULL)
                             : NULL;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            visit(context, name ? name : "", &symbol);
        }
        has_table |= data != NULL;
    }
    return has_table;
}

void visit_symbols(Elf *elf, symbol_visitor *visit, void *context) {
    if (!visit_table(elf, SHT_SYMTAB, visit, context)) {
        visit_table(elf, SHT_DYNSYM, visit, context);
    }
}

static void add_symbol(void *context, const char *name, const GElf_Sym *symbol) {
    program *built = context;
    placed_object entry = {.start = symbol->st_value, .object = {name, "", 0, symbol->st_size}};
    if (strcmp(name, "cachesim_tls_anchor") == 0) {
        built->anchor_offset = symbol->st_value;
    } else if (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size) {
        APPEND(built->globals, entry);
    } else if (GELF_ST_TYPE(symbol->st_info) == STT_TLS && symbol->st_size) {
        APPEND(built->thread_locals, entry); /* on Arm, the debug information does not place them */
    }
}

/* Of two entries for one address, a search finds the later: the one with a line. */
static int by_start(const void *left, const void *right) {
    const placed_object *a = left;
    const placed_object *b = right;
    int order = cs_compare(a->start, b->start);
    order = order ? order : cs_compare(a->object.line, b->object.line);
    return order ? order : strcmp(a->object.name, b->object.name);
}

static int by_code(const void *left, const void *right) {
    const code_range *a = left;
    const code_range *b = right;
    return cs_compare(a->start, b->start);
}

#define SORT(table, order)                                                                         \
    ((table).count ? qsort((table).items, (table).count, sizeof *(table).items, order) : (void)0)

program *program_open(const char *path, cs_error *error) {
    program *built = cs_zeroed(sizeof *built, error);
    if (!built) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    built->fd = open(path, O_RDONLY | O_CLOEXEC);
    built->elf = elf_begin(built->fd, ELF_C_READ_MMAP, NULL);
    if (!built->elf) {
        cs_fail_errno(error, path, built->fd < 0 ? errno : ENOEXEC);
        program_close(built);
        return NULL;
    }
    built->dwarf = dwarf_begin_elf(built->elf, DWARF_C_READ, NULL);
    built->frames = dwarf_getcfi_elf(built->elf);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         built->dwarf && dwarf_get_units(built->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        walk_children((walk){built}, &unit, 0);
    }
    visit_symbols(built->elf, add_symbol, built);
    SORT(built->globals, by_start);
    SORT(built->thread_locals, by_start);
    SORT(built->code, by_code);
    return built;
}

void program_close(program *built) {
    if (!built) {
        return;
    }
    void *tables[] = {built->code.items,          built->globals.items,
                      built->thread_locals.items, built->locals.items,
                      built->sized_arrays.items,  built->rules.items,
                      built->sizing_code.items,   (void *)built->function_names.items};
    for (size_t i = 0; i < CS_COUNT_OF(tables); i++) {
        free(tables[i]);
    }
    dwarf_cfi_end(built->frames);
    dwarf_end(built->dwarf);
    elf_end(built->elf);
    if (built->fd >= 0) {
        close(built->fd);
    }
    free(built);
}

void program_give_rules(const program *built, channel *shared) {
    shared->rule_count = (uint32_t)cs_min(built->rules.count, MOST_ARRAY_RULES);
    shared->function_count = (uint32_t)cs_min(built->sizing_code.count, MOST_SIZED_ARRAYS);
    for (uint32_t i = 0; i < shared->rule_count; i++) {
        shared->rules[i] = built->rules.items[i];
    }
    for (uint32_t i = 0; i < shared->function_count; i++) {
        const code_range *range = &built->sizing_code.items[i];
        shared->functions[i][0] = (uint32_t)range->start;
        shared->functions[i][1] = (uint32_t)range->end;
    }
}
