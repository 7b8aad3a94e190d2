/* From a pc to the source, and from an address to a variable. */
#include "record/names/dwarf/tables.h"

static code_range *code_at(const program *built, uint32_t pc) {
    size_t count = pc ? CS_COUNT_UNTIL(built->code, pc - 1) : 0;
    return count && pc <= built->code.items[count - 1].end ? &built->code.items[count - 1] : NULL;
}

size_t scopes_at(const program *built, uint32_t pc, Dwarf_Die *scopes) {
    const code_range *range = code_at(built, pc);
    size_t count = range != NULL;
    if (range) {
        scopes[0] = range->die;
    }
    for (int more = range ? dwarf_child(scopes, &scopes[1]) : 1;
         more == 0 && count + 1 < DEEPEST_INLINING;) {
        Dwarf_Die *next = &scopes[count];
        int tag = dwarf_tag(next);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(next, pc - 1) > 0) {
            more = dwarf_child(next, &scopes[++count]);
        } else {
            more = dwarf_siblingof(next, next);
        }
    }
    return count;
}

static source_place line_at(Dwarf_Die *function, uint32_t pc) {
    Dwarf_Die unit;
    Dwarf_Line *row = NULL;
    int line = 0;
    int column = 0;
    dwarf_diecu(function, &unit, NULL, NULL);
    /* Code that the optimiser merged or moved has no line, and takes the one before. */
    for (uint32_t at = pc - 1; !line && dwarf_haspc(function, at) > 0; at--) {
        row = dwarf_getsrc_die(&unit, at);
        dwarf_lineno(row, &line);
    }
    const char *path = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    dwarf_linecol(row, &column);
    Dwarf_Attribute folder;
    return (source_place){path ? path : "", "", (unsigned)line, (unsigned)column,
                          .folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder))};
}

bool program_place(const program *built, uint32_t pc, place_test *wanted, const void *context,
                   source_place *place) {
    Dwarf_Die scopes[DEEPEST_INLINING];
    size_t count = scopes_at(built, pc, scopes);
    source_place here = count ? line_at(scopes, pc) : (source_place){"", ""};
    here.pc = pc;
    here.depth = (unsigned)count;
    *place = here;
    for (bool innermost = true; count-- > 0;) {
        Dwarf_Die *scope = &scopes[count];
        if (dwarf_tag(scope) == DW_TAG_lexical_block) {
            continue;
        }
        here.function = name_of_die(scope) ? name_of_die(scope) : "";
        bool accepted = wanted(&here, context);
        *place = accepted || innermost ? here : *place;
        if (accepted) {
            return true;
        }
        innermost = false;
        here = (source_place){file_numbered(scope, DW_AT_call_file),
                              "",
                              (unsigned)number_in_die(scope, DW_AT_call_line),
                              (unsigned)number_in_die(scope, DW_AT_call_column),
                              pc,
                              (unsigned)count,
                              here.folder};
    }
    return false;
}

address_range program_span(const program *built) {
    address_range span = {UINT64_MAX, 0};
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(built->elf, i, &header); i++) {
        if (header.p_type == PT_LOAD) {
            span.low = cs_min(span.low, header.p_vaddr);
            span.high = cs_max(span.high, header.p_vaddr + header.p_memsz);
        }
    }
    return span;
}

bool program_has_function(const program *built, const char *name) {
    for (size_t i = 0; i < built->function_names.count; i++) {
        if (is_function_named(built->function_names.items[i], name)) {
            return true;
        }
    }
    return false;
}

/* The context is the name that is sought, and NULL once it is found. */
static void seek_indirect(void *context, const char *name, const GElf_Sym *symbol) {
    const char **sought = context;
    if (*sought && GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC && strcmp(name, *sought) == 0) {
        *sought = NULL;
    }
}

bool program_picks_function(const program *built, const char *name) {
    visit_symbols(built->elf, seek_indirect, (void *)&name);
    return !name;
}

const char *program_function(const program *built, uint32_t pc) {
    code_range *range = code_at(built, pc);
    return range ? name_of_die(&range->die) : NULL;
}

static found_object find_in(const object_table *table, uint64_t place, uint64_t origin) {
    size_t count = CS_COUNT_UNTIL(*table, place);
    const placed_object *entry = count ? &table->items[count - 1] : NULL;
    bool inside = entry && place - entry->start < entry->object.bytes;
    return inside ? (found_object){&entry->object, origin + entry->start} : (found_object){0};
}

found_object program_global(const program *built, uint64_t address) {
    return find_in(&built->globals, address, 0);
}

address_range program_gap(const program *built, uint64_t address) {
    size_t count = CS_COUNT_UNTIL(built->globals, address);
    const placed_object *all = built->globals.items;
    return (address_range){count ? all[count - 1].start + all[count - 1].object.bytes : 0,
                           count < built->globals.count ? all[count].start : UINT64_MAX};
}

found_object program_thread_local(const program *built, uint64_t address, uint64_t anchor) {
    uint64_t origin = anchor - built->anchor_offset;
    return find_in(&built->thread_locals, address - origin, origin);
}

/* Variables of different scopes may share a slot; the pc tells which is meant. */
found_object program_local(const program *built, const frame_base *frame, uint32_t pc,
                           uint64_t address) {
    const code_range *range = code_at(built, frame->entry_pc);
    found_object found = {0};
    /* See outlined_enter in the OpenMP runtime: its "stack pointer" is the region's argument. */
    bool is_region = range && frame->entry_pc == range->start + 1;
    for (size_t i = range ? range->first_local : 0; range && i < range->end_local; i++) {
        placed_object *local = &built->locals.items[i];
        uint64_t start =
            local->start +
            (local->base_register == FRAME_REGISTER ? frame->frame_pointer : frame->stack_pointer);
        if (address - start < local->object.bytes && local->function == range->die.addr &&
            is_region == (local->base_register == REGION_ARGUMENT) &&
            (!found.object || dwarf_haspc(&local->scope, pc - 1) > 0)) {
            found = (found_object){&local->object, start};
        }
    }
    return found;
}

const data_object *program_sized_array(const program *built, unsigned number) {
    return number < built->sized_arrays.count ? &built->sized_arrays.items[number].object : NULL;
}
