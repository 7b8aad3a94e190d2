/* The names, sizes and alignments of types. */
#include "record/names/dwarf/types.h"

#if defined(__x86_64__)
enum { ARRAY_ALIGNMENT = 16 }; /* the ABI's, for an array of at least that size */
#else
enum { ARRAY_ALIGNMENT = 1 };
#endif

bool is_named(Dwarf_Die *die, const char *name) {
    return name_of_die(die) && strcmp(name_of_die(die), name) == 0;
}

bool is_aggregate(Dwarf_Die *type) {
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool is_users_aggregate(Dwarf_Die *type) {
    const char *path = file_numbered(type, DW_AT_decl_file);
    /* Our omp.h lies in a temporary folder. */
    return is_aggregate(type) && !is_system_path(path) && strcmp(cs_base_name(path), "omp.h") != 0;
}

static bool is_in_std(Dwarf_Die *type) {
    return strstr(file_numbered(type, DW_AT_decl_file), "/c++/") != NULL;
}

bool is_std_template(Dwarf_Die *type, const char *name) {
    return name_of_die(type) && is_function_named(name_of_die(type), name) && is_in_std(type);
}

bool template_argument(Dwarf_Die *type, unsigned index, Dwarf_Die *typed) {
    EACH_CHILD(child, type) {
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter && index-- == 0) {
            *typed = child;
            return true;
        }
    }
    return false;
}

bool is_data_member(Dwarf_Die *die) {
    return (dwarf_tag(die) == DW_TAG_member || dwarf_tag(die) == DW_TAG_inheritance) &&
           !dwarf_hasattr(die, DW_AT_declaration) && !dwarf_hasattr(die, DW_AT_virtuality);
}

static unsigned count_dimensions(Dwarf_Die *array) {
    unsigned count = 0;
    EACH_CHILD(range, array) {
        count++;
    }
    return count;
}

unsigned strip_dimensions(Dwarf_Die *typed) {
    unsigned count = 0;
    for (Dwarf_Die type; count < DEEPEST_TYPE && type_of_die(typed, &type);) {
        if (dwarf_tag(&type) == DW_TAG_array_type && !dwarf_hasattr(&type, DW_AT_GNU_vector)) {
            count += (unsigned)cs_max(1, count_dimensions(&type));
            *typed = type;
        } else if (is_std_template(&type, "array") && template_argument(&type, 0, typed)) {
            count++;
        } else {
            break;
        }
    }
    return count;
}

/* With its typedefs and qualifiers. */
static bool written_type_of(Dwarf_Die *typed, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(typed, DW_AT_type, &attribute), type);
}

/* gcc has its own order of words. */
static const char *usual_spelling(const char *name) {
    static const char *const spellings[][2] = {{"short int", "short"},
                                               {"long int", "long"},
                                               {"long long int", "long long"},
                                               {"short unsigned int", "unsigned short"},
                                               {"long unsigned int", "unsigned long"},
                                               {"long long unsigned int", "unsigned long long"}};
    for (size_t i = 0; i < CS_COUNT_OF(spellings); i++) {
        if (strcmp(name, spellings[i][0]) == 0) {
            return spellings[i][1];
        }
    }
    return name;
}

/* What C wants before the type's name. */
static const char *keyword_of(Dwarf_Die *type) {
    Dwarf_Die unit;
    int language = dwarf_diecu(type, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    int tag = dwarf_tag(type);
    if (name_of_die(type) &&
        (language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
         language == DW_LANG_C_plus_plus_14)) {
        return is_in_std(type) ? "std::" : "";
    }
    return tag == DW_TAG_enumeration_type ? "enum "
           : tag == DW_TAG_union_type     ? "union "
           : is_aggregate(type)           ? "struct "
                                          : "";
}

static cs_string spell_type_of(Dwarf_Die *typed, int depth) {
    Dwarf_Die type;
    if (depth == DEEPEST_TYPE || !written_type_of(typed, &type)) {
        return cs_string_of("void");
    }
    int tag = dwarf_tag(&type);
    const char *name = name_of_die(&type);
    if (name || is_aggregate(&type) || tag == DW_TAG_enumeration_type) {
        return cs_string_of("%s%s", keyword_of(&type), name ? usual_spelling(name) : "{...}");
    }
    cs_string inner = spell_type_of(&type, depth + 1);
    const char *gap = cs_ends_with(inner.text, "*") ? "" : " ";
    switch (tag) {
    case DW_TAG_pointer_type:
        return cs_string_of("%s%s*", inner.text, gap);
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return cs_string_of("%s%s&", inner.text, gap);
    case DW_TAG_array_type:
        return cs_string_of("%s[]", inner.text);
    case DW_TAG_subroutine_type:
        return cs_string_of("%s()", inner.text);
    case DW_TAG_atomic_type:
        return cs_string_of("_Atomic %s", inner.text);
    default:
        return inner;
    }
}

/* Without the arguments of templates that nobody writes. */
cs_string name_of_type_of(Dwarf_Die *typed) {
    static const char *const defaults[] = {", std::allocator<", ", std::less<",
                                           ", std::default_delete<", ", std::char_traits<"};
    cs_string name = spell_type_of(typed, 0);
    for (size_t i = 0; i < CS_COUNT_OF(defaults); i++) {
        for (char *start; (start = strstr(name.text, defaults[i]));) {
            const char *end = start + strlen(defaults[i]);
            for (int depth = 1; depth && *end; end++) {
                depth += (*end == '<') - (*end == '>');
            }
            end += *end == ' ';
            memmove(start, end, strlen(end) + 1);
        }
    }
    return name;
}

static uint64_t alignment_of(Dwarf_Die *typed, int depth);

/* Nothing says that a struct is packed, except that a member or its size is out of step. */
static uint64_t alignment_of_members(Dwarf_Die *type, int depth) {
    uint64_t most = 1;
    uint64_t offsets = number_in_die(type, DW_AT_byte_size);
    EACH_CHILD(member, type) {
        uint64_t own = is_data_member(&member) ? alignment_of(&member, depth + 1) : 1;
        uint64_t offset = number_in_die(&member, DW_AT_data_member_location);
        offsets |= offset % own ? offset : 0;
        most = cs_max(most, own);
    }
    return UINT64_C(1) << cs_lowest_bit(most | offsets);
}

static uint64_t alignment_of(Dwarf_Die *typed, int depth) {
    uint64_t asked = number_in_die(typed, DW_AT_alignment);
    Dwarf_Die type;
    if (asked || depth == DEEPEST_TYPE || !written_type_of(typed, &type)) {
        return cs_max(asked, 1);
    }
    int tag = dwarf_tag(&type);
    bool is_scalar = tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type ||
                     tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
                     dwarf_hasattr(&type, DW_AT_GNU_vector);
    if (dwarf_hasattr(&type, DW_AT_alignment) || !(is_scalar || is_aggregate(&type))) {
        return alignment_of(&type, depth + 1);
    }
    bool is_complex = number_in_die(&type, DW_AT_encoding) == DW_ATE_complex_float;
    return is_scalar ? cs_max(1, size_of_type_of(typed) >> is_complex)
                     : alignment_of_members(&type, depth);
}

data_shape shape_of_elements(Dwarf_Die *typed) {
    Dwarf_Die item = *typed;
    Dwarf_Die type;
    strip_dimensions(&item);
    if (!type_of_die(&item, &type)) {
        return (data_shape){0};
    }
    return (data_shape){.item_type = name_of_type_of(&item),
                        .element_bytes = size_of_type_of(typed),
                        .item_bytes = size_of_type_of(&item),
                        .structure = is_users_aggregate(&type) ? dwarf_dieoffset(&type) : 0};
}

/* What the first index of an array steps by. */
static uint64_t element_bytes_of(Dwarf_Die *array) {
    uint64_t bytes = size_of_type_of(array);
    bool is_first = true;
    EACH_CHILD(range, array) {
        uint64_t last = number_in_die(&range, DW_AT_upper_bound);
        bytes *= is_first ? 1 : last ? last + 1 : number_in_die(&range, DW_AT_count);
        is_first = false;
    }
    return bytes;
}

data_shape program_shape(const program *built, const data_object *object) {
    Dwarf_Die variable;
    Dwarf_Die type;
    if (!object->declaration || !dwarf_offdie(built->dwarf, object->declaration, &variable) ||
        !type_of_die(&variable, &type)) {
        return (data_shape){0};
    }
    data_shape shape = shape_of_elements(&variable);
    bool is_array = dwarf_tag(&type) == DW_TAG_array_type;
    shape.alignment = alignment_of(&variable, 0);
    if (is_array && (!object->bytes || object->bytes >= ARRAY_ALIGNMENT) &&
        !dwarf_hasattr_integrate(&variable, DW_AT_alignment)) {
        shape.alignment = cs_max(shape.alignment, ARRAY_ALIGNMENT);
    }
    shape.element_bytes = is_array ? element_bytes_of(&type)
                          : is_std_template(&type, "array") && template_argument(&type, 0, &type)
                              ? size_of_type_of(&type)
                              : 0;
    return shape;
}
