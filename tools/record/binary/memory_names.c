#include "record/binary/memory_names.h"
#include "record/names/demangle.h"

/* glibc maps anything larger by itself. */
enum { PAGE = 4096, LARGEST_SMALL_BLOCK = 128 << 10 };

/* Nodes are freed by the million, so a block below this size keeps its name until the next comes.
 */
enum { SMALLEST_FREED_BLOCK = 256 };

memory_names memory_names_new(cs_symbols *symbols) {
    return (memory_names){namer_new(NULL, symbols), block_map_new(),
                          .file_indices = cs_map_new(sizeof(size_t))};
}

void memory_names_free(memory_names *memory) {
    namer_free(&memory->names);
    block_map_free(&memory->blocks);
    for (size_t i = 0; i < memory->files.count; i++) {
        program_close(memory->files.items[i].built);
    }
    free(memory->files.items);
    cs_map_free(&memory->file_indices);
}

static void add_plain(memory_names *memory, uint64_t start, uint64_t bytes, uint32_t variable) {
    block_map_add(&memory->blocks, (named_block){start, start + bytes, variable}, false);
}

static uint32_t name_anonymous(memory_names *memory) {
    return name_other(&memory->names, "(mapped memory)", "other");
}

static uint32_t name_outside(memory_names *memory) {
    return name_other(&memory->names, "(outside any block)", "heap");
}

uint32_t name_stack(memory_names *memory) {
    return name_other(&memory->names, "(stack)", "stack");
}

/* A file's block has a variable of its own, and so is known from a heap block that took its place.
 */
static const loaded_file *file_of(memory_names *memory, const extent *found) {
    const size_t *index =
        cs_map_find(&memory->file_indices, cs_hash_on(cs_hash(found->start), found->variable));
    const loaded_file *file = index ? &memory->files.items[*index] : NULL;
    memory->names.built = file ? file->built : memory->names.built;
    return file;
}

const loaded_file *memory_file_at(memory_names *memory, uint64_t address) {
    extent found;
    return block_map_find(&memory->blocks, address, &found) ? file_of(memory, &found) : NULL;
}

/* The loader maps a library's last parts after it is known as one. */
void memory_mapped(memory_names *memory, uint64_t start, uint64_t bytes, const char *path) {
    const loaded_file *file = memory_file_at(memory, start);
    if (!file || file != memory_file_at(memory, start + bytes - 1)) {
        add_plain(memory, start, bytes,
                  *path ? name_part(&memory->names, "mapping", path, "other")
                        : name_anonymous(memory));
    }
}

void memory_unmapped(memory_names *memory, uint64_t start, uint64_t bytes) {
    if (memory_file_at(memory, start)) {
        add_plain(memory, start, bytes, name_anonymous(memory));
    }
}

const program *memory_loaded(memory_names *memory, uint64_t bias, const char *path) {
    cs_error ignored;
    loaded_file file = {program_open(path, &ignored), bias};
    if (!file.built) {
        return NULL;
    }
    address_range span = program_span(file.built);
    uint64_t low = (span.low + bias) / PAGE * PAGE;
    named_block whole = {low, (span.high + bias + PAGE - 1) / PAGE * PAGE,
                         name_part(&memory->names, "data", path, "global"), low};
    size_t *index = cs_map_insert(&memory->file_indices, cs_hash_on(cs_hash(low), whole.variable));
    if (!index || !CS_APPEND(memory->files.items, memory->files.count, file)) {
        program_close(file.built);
        memory->blocks.failed = true;
        return NULL;
    }
    *index = memory->files.count - 1;
    if (span.low < span.high) {
        block_map_add(&memory->blocks, whole, false);
    }
    return file.built;
}

void memory_is_stack(memory_names *memory, uint64_t start, uint64_t bytes) {
    add_plain(memory, start, bytes, name_stack(memory));
}

static void add_block(memory_names *memory, uint64_t start, uint64_t bytes, uint32_t variable) {
    block_map_add(&memory->blocks, (named_block){start, start + bytes, variable, start},
                  bytes <= LARGEST_SMALL_BLOCK && start % GRANULE == 0);
}

void memory_allocated(memory_names *memory, cs_instance block, uint32_t traits) {
    uint32_t variable = (uint32_t)block.variable;
    count_block(&memory->names, variable, traits);
    keep_block(&memory->names, block, 0);
    add_block(memory, block.start, block.bytes, variable);
}

/* Else calloc's clearing of the next block there, or realloc's copying, would be blamed on it. */
void memory_freed(memory_names *memory, uint64_t start) {
    uint64_t end = start;
    extent part;
    while (block_map_find(&memory->blocks, end, &part) && part.start == start) {
        end = part.high;
    }
    if (end - start >= SMALLEST_FREED_BLOCK) {
        add_block(memory, start, end - start, name_outside(memory));
    }
}

void memory_forget(memory_names *memory) {
    block_map_free(&memory->blocks);
    memory->blocks = block_map_new();
}

static void find_global(memory_names *memory, const loaded_file *file, uint64_t address,
                        extent *answer) {
    found_object found = program_global(file->built, address - file->bias);
    address_range range = found.object
                              ? (address_range){found.start, found.start + found.object->bytes}
                              : program_gap(file->built, address - file->bias);
    answer->low = cs_max(answer->low, range.low + file->bias);
    answer->high = cs_min(answer->high - file->bias, range.high) + file->bias;
    if (found.object) {
        answer->start = found.start + file->bias;
        answer->variable = name_object(&memory->names, found.object, "global");
        count_place(&memory->names,
                    (cs_instance){answer->variable, answer->start, found.object->bytes}, 0);
    }
}

extent memory_find(memory_names *memory, uint64_t address) {
    extent answer;
    const loaded_file *file = NULL;
    if (!block_map_find(&memory->blocks, address, &answer)) {
        answer.variable = name_outside(memory);
    } else if (answer.version == &memory->blocks.large_version &&
               (file = file_of(memory, &answer))) {
        find_global(memory, file, address, &answer);
    }
    const named_block *mark = block_map_apply_marks(&memory->blocks, address, &answer);
    if (mark) {
        count_place(&memory->names,
                    (cs_instance){mark->variable, mark->start, mark->high - mark->start}, 0);
    }
    return answer;
}

/* Of C++, or of Rust. */
static bool is_mangled(const cs_variable *variable) {
    return cs_starts_with(variable->name, "_Z") || cs_starts_with(variable->name, "_R");
}

void demangle_variables(cs_symbols *symbols) {
    cs_auto_words mangled = {0};
    cs_auto_words plain = {0};
    for (size_t i = 0; i < symbols->variable_count; i++) {
        if (is_mangled(&symbols->variables[i])) {
            cs_words_add(&mangled, symbols->variables[i].name);
        }
    }
    demangle((const char *const *)mangled.words, mangled.count, &plain);
    symbols->failed |= mangled.failed || plain.failed;
    for (size_t i = 0, next = 0; i < symbols->variable_count && !symbols->failed; i++) {
        if (is_mangled(&symbols->variables[i])) {
            symbols->variables[i].name = cs_keep_name(symbols, plain.words[next++]);
        }
    }
}
