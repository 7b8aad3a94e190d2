/* Looks in a built program for whatever its recording would get wrong in silence. */
#define _GNU_SOURCE
#include "record/names/dwarf/tables.h"
#include "record/pthread/instruction_counts.h"

static const struct {
    const char *names, *note; /* each name has a space on both sides */
} calls[] = {
    {" fork vfork system popen posix_spawn posix_spawnp ",
     "the processes that these start are not recorded"},
    {" qsort qsort_r bsearch memcmp bcmp memchr strlen strcmp strncmp strcpy strncpy strcat strchr "
     "strstr strtok fread read ",
     "only --binary records the accesses inside these library functions"},
    {" signal sigaction __sysv_signal alarm setitimer pthread_kill timer_create ",
     "a signal arrives in real time, so a trace may vary if one comes"},
    {" sigwait sigwaitinfo sigtimedwait sigsuspend pause select pselect poll ppoll epoll_wait ",
     "while one of these waits, no other thread runs and no modelled time passes"},
    {" getrusage times ", "these give the host's time, and not the model's"},
    {" getrandom getentropy arc4random _ZNSt13random_device9_M_getvalEv ",
     "a trace varies with the true random numbers that these give"},
};

/* Most of a container is in its header, but these parts of it are in libstdc++. */
static const struct {
    const char *mangled, *container;
} library_parts[] = {{"_Rb_tree_", "std::map and std::set"},
                     {"_List_node_base", "std::list"},
                     {"__cxx1112basic_string", "std::string"}};

static const char own_libraries[] = " libc libm libstdc++ libgcc_s libpthread libdl librt "
                                    "libatomic ld-linux-x86-64 ld-linux-aarch64 ";
static const char own_objects[] = " crt1 Scrt1 crti crtn crtstuff cachesim-runtime abi-note init "
                                  "static-reloc elf-init atexit pthread_atfork ";

typedef struct {
    cs_text used[CS_COUNT_OF(calls)];
    bool uses_part[CS_COUNT_OF(library_parts)];
    cs_text foreign;
    const program *built;
    cs_text assembly; /* the lines at which it uses memory */
    unsigned assembly_count;
    bool ignores_pragmas;
    const char *file; /* whose local symbols these are, until one shows it to be instrumented */
    bool by_gcc, by_clang;
} findings;

/* Whether the list has the name, up to any of the `ends`. */
static bool is_listed(const char *list, const char *name, const char *ends) {
    size_t length = strcspn(name, ends);
    for (const char *at = list; length && (at = memmem(at, strlen(at), name, length)); at++) {
        if (at[-1] == ' ' && at[length] == ' ') {
            return true;
        }
    }
    return false;
}

static void add_name(cs_text *list, const char *name, const char *ends) {
    cs_text_printf(list, "%s%.*s", list->length ? ", " : "", (int)strcspn(name, ends), name);
}

static bool is_any_place(const source_place *place, const void *context) {
    (void)place, (void)context;
    return true;
}

static void add_assembly(findings *found, uint64_t address) {
    enum { MOST_SHOWN = 8 };
    source_place place;
    program_place(found->built, (uint32_t)address + 1, is_any_place, NULL, &place);
    cs_string shown = cs_show_place(cs_base_name(place.path), place.line);
    const char *same = strstr(cs_text_string(&found->assembly), shown.text);
    if ((!same || !strchr(",", same[strlen(shown.text)])) &&
        found->assembly_count++ <= MOST_SHOWN) {
        add_name(&found->assembly, found->assembly_count > MOST_SHOWN ? "and more" : shown.text,
                 "");
    }
}

static void look_at_symbol(void *context, const char *name, const GElf_Sym *symbol) {
    findings *found = context;
    if (GELF_ST_TYPE(symbol->st_info) == STT_FILE) {
        if (found->file) {
            add_name(&found->foreign, found->file, "");
        }
        found->file = *name && !is_listed(own_objects, name, ".") ? name : NULL;
    } else if (strcmp(name, "tsan.module_ctor") == 0 || cs_starts_with(name, "_sub_I_00099")) {
        *(*name == 't' ? &found->by_clang : &found->by_gcc) = true;
        found->file = NULL;
    } else if (cs_starts_with(name, UNSEEN_ACCESS_SYMBOL)) {
        add_assembly(found, symbol->st_value);
    } else if (strcmp(name, IGNORED_PRAGMA_SYMBOL) == 0) {
        found->ignores_pragmas = true;
    } else if (symbol->st_shndx == SHN_UNDEF) {
        for (size_t i = 0; i < CS_COUNT_OF(calls); i++) {
            if (is_listed(calls[i].names, name, "@")) {
                add_name(&found->used[i], name, "@");
            }
        }
        for (size_t i = 0; i < CS_COUNT_OF(library_parts); i++) {
            found->uses_part[i] |= strstr(name, library_parts[i].mangled) != NULL;
        }
    }
}

/* Compilers end each stretch of AVX code with vzeroupper. */
static bool look_at_sections(Elf *elf, cs_text *libraries) {
    static const char vzeroupper[] = "\xc5\xf8\x77";
    bool has_avx = false;
    GElf_Shdr header;
    GElf_Dyn entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
        has_avx |= data && data->d_buf && header.sh_flags & SHF_EXECINSTR &&
                   memmem(data->d_buf, data->d_size, vzeroupper, sizeof vzeroupper - 1);
        for (int i = 0; data && header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry);
             i++) {
            const char *name =
                entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
            if (name && !is_listed(own_libraries, name, ".")) {
                add_name(libraries, name, "");
            }
        }
    }
    return has_avx;
}

/* A unit's producer is "GNU C17 12.2.0 -O2", or "Debian clang version 14.0.6". */
static void add_compiler_version(Dwarf *dwarf, bool by_gcc, cs_symbols *symbols) {
    const char *lead = by_gcc ? "GNU C" : "clang version";
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Attribute attribute;
        const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
        const char *found = producer ? strstr(producer, lead) : NULL;
        const char *blank = found ? strchr(found + strlen(lead), ' ') : NULL;
        if (blank) {
            cs_add_fact(symbols, "compiler version", "%.*s", (int)strspn(blank + 1, "0123456789."),
                        blank + 1);
            return;
        }
    }
}

static void add_note(cs_symbols *symbols, const char *note, cs_text *names) {
    if (names->length) {
        cs_add_fact(symbols, CS_FACT_NOTE, "%s: %s", note, names->bytes);
    }
    cs_text_free(names);
}

void program_audit(const program *built, cs_symbols *symbols) {
    findings found = {.built = built};
    visit_symbols(built->elf, look_at_symbol, &found);
    bool has_avx = look_at_sections(built->elf, &found.foreign);
    cs_add_fact(symbols, "compiler", "%s",
                found.by_gcc     ? "gcc"
                : found.by_clang ? "clang"
                                 : "unknown");
    add_compiler_version(built->dwarf, found.by_gcc, symbols);
    if (found.by_gcc) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "gcc does not report constant tables, or local variables whose address "
                    "is never passed on; clang does");
    }
    if (found.by_clang && has_avx) {
        cs_add_fact(
            symbols, CS_FACT_NOTE,
            "some code turns AVX on, and only --binary records accesses wider than 16 bytes");
    } else if (found.by_clang && built->too_wide) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "accesses to long double, and to vectors wider than 16 bytes, are not "
                    "recorded, as for `%s`; --compiler gcc or --binary records them",
                    built->too_wide);
    }
    if (built->code.count == 0) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "the program has no debug information, so little has a name");
    }
    if (found.ignores_pragmas) {
        cs_add_fact(symbols, CS_FACT_NOTE,
                    "`#pragma omp` was ignored, so its code ran on one thread; add -fopenmp");
    }
    add_note(symbols, "only --binary records the accesses of inline assembly", &found.assembly);
    add_note(symbols, "these were not built by cachesim, so only --binary records their accesses",
             &found.foreign);
    cs_text containers = {0};
    for (size_t i = 0; i < CS_COUNT_OF(library_parts); i++) {
        if (found.uses_part[i]) {
            add_name(&containers, library_parts[i].container, "");
        }
    }
    add_note(symbols, "libstdc++ does much of the work of these, and only --binary records that",
             &containers);
    for (size_t i = 0; i < CS_COUNT_OF(calls); i++) {
        add_note(symbols, calls[i].note, &found.used[i]);
    }
}
