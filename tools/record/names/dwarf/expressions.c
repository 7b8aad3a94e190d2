/* The types of expressions such as `s->rows[]`, and so of the blocks that they hold. */
#include "record/names/dwarf/types.h"

/* A DIE that has the expression's type, less the dimensions that indices have taken. */
typedef struct {
    Dwarf_Die typed;
    unsigned dimensions;
} operand;

static bool find_variable_in(Dwarf_Die *scope, const char *name, Dwarf_Die *found) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && is_named(&child, name)) {
            *found = child;
            return true;
        }
    }
    /* An inlined copy leaves out what was optimised away. */
    return dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attribute), &origin) &&
           find_variable_in(&origin, name, found);
}

static bool find_member(Dwarf_Die *type, const char *name, Dwarf_Die *found, int depth) {
    Dwarf_Die inner;
    EACH_CHILD(child, type) {
        if (dwarf_tag(&child) != DW_TAG_subprogram && is_named(&child, name)) {
            *found = child;
            return true;
        }
    }
    EACH_CHILD(child, type) {
        if (is_data_member(&child) && !name_of_die(&child) && depth < DEEPEST_TYPE &&
            type_of_die(&child, &inner) && find_member(&inner, name, found, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool value_type_of(Dwarf_Die *typed, Dwarf_Die *type) {
    return type_of_die(typed, type) && ((dwarf_tag(type) != DW_TAG_reference_type &&
                                         dwarf_tag(type) != DW_TAG_rvalue_reference_type) ||
                                        type_of_die(type, type));
}

/* To what a pointer, an array or a container holds. */
static bool step_inside(operand *at) {
    Dwarf_Die type;
    if (!at->dimensions) {
        at->dimensions = strip_dimensions(&at->typed);
    }
    if (at->dimensions) {
        at->dimensions--;
        return true;
    }
    if (!value_type_of(&at->typed, &type)) {
        return false;
    }
    if (dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_array_type) {
        at->typed = type;
        return true;
    }
    bool is_map = is_std_template(&type, "map") || is_std_template(&type, "unordered_map");
    if (is_users_aggregate(&type) || !template_argument(&type, is_map, &at->typed)) {
        return false;
    }
    /* unique_ptr<double[]> */
    if (type_of_die(&at->typed, &type) && dwarf_tag(&type) == DW_TAG_array_type &&
        !size_of_type_of(&at->typed)) {
        at->typed = type;
    }
    return true;
}

static bool step_to_member(operand *at, const char *name) {
    Dwarf_Die type;
    return !at->dimensions && value_type_of(&at->typed, &type) &&
           find_member(&type, name, &at->typed, 0);
}

static bool find_local(const program *built, const source_place *place, const char *name,
                       Dwarf_Die *found) {
    Dwarf_Die scopes[DEEPEST_INLINING];
    for (size_t count = cs_min(scopes_at(built, place->pc, scopes), place->depth); count-- > 0;) {
        if (find_variable_in(&scopes[count], name, found)) {
            return true;
        }
        if (dwarf_tag(&scopes[count]) != DW_TAG_lexical_block) {
            break;
        }
    }
    return false;
}

/* A static of this unit hides a global of another. */
static bool find_global(const program *built, const source_place *place, const char *name,
                        Dwarf_Die *found) {
    Dwarf_Die scopes[DEEPEST_INLINING];
    Dwarf_Die unit;
    if (scopes_at(built, place->pc, scopes) && dwarf_diecu(scopes, &unit, NULL, NULL) &&
        find_variable_in(&unit, name, found)) {
        return true;
    }
    const object_table *tables[] = {&built->globals, &built->thread_locals};
    for (size_t table = 0; table < CS_COUNT_OF(tables); table++) {
        for (size_t i = 0; i < tables[table]->count; i++) {
            const placed_object *entry = &tables[table]->items[i];
            if (!entry->function && entry->object.declaration &&
                strcmp(entry->object.name, name) == 0) {
                return dwarf_offdie(built->dwarf, entry->object.declaration, found);
            }
        }
    }
    return false;
}

static bool find_root(const program *built, const source_place *place, const char *name,
                      operand *at) {
    if (find_local(built, place, name, &at->typed) ||
        (find_local(built, place, "this", &at->typed) && step_inside(at) &&
         step_to_member(at, name))) {
        return true;
    }
    return find_global(built, place, name, &at->typed);
}

static cs_string take_word(const char **path) {
    int length = (int)strcspn(*path, ".-[)");
    *path += length;
    return cs_string_of("%.*s", length, *path - length);
}

static bool evaluate(const program *built, const source_place *place, const char *path,
                     operand *at) {
    bool is_dereferenced = strspn(path, "(*") > 0;
    path = strrchr(path, ':') ? strrchr(path, ':') + 1 : path + strspn(path, "(*");
    bool ok =
        find_root(built, place, take_word(&path).text, at) && (!is_dereferenced || step_inside(at));
    path += *path == ')';
    while (ok && *path) {
        char sign = *path;
        path += sign == '.' || !path[1] ? 1 : 2;
        ok = (sign == '.' || step_inside(at)) &&
             (sign == '[' || step_to_member(at, take_word(&path).text));
    }
    return ok;
}

data_shape program_shape_behind(const program *built, const source_place *place, const char *path) {
    operand at = {0};
    return evaluate(built, place, path, &at) && step_inside(&at) ? shape_of_elements(&at.typed)
                                                                 : (data_shape){0};
}

bool program_shape_allocated(const program *built, uint32_t pc, data_shape *shape) {
    Dwarf_Die scopes[DEEPEST_INLINING];
    Dwarf_Die pointer;
    Dwarf_Die type;
    size_t count = scopes_at(built, pc, scopes);
    while (count && dwarf_tag(&scopes[count - 1]) == DW_TAG_lexical_block) {
        count--;
    }
    Dwarf_Die *function = count ? &scopes[count - 1] : NULL;
    if (!function || !is_std_template(function, "allocate") || !type_of_die(function, &pointer) ||
        !type_of_die(&pointer, &type)) {
        return false;
    }
    *shape = shape_of_elements(&pointer);
    if (!cs_starts_with(shape->item_type.text, "std::_")) {
        return true;
    }
    /* A node holds one item, after its links; a hash may follow. A table of buckets holds none. */
    uint64_t node_bytes = shape->element_bytes;
    bool ends_with_item = !is_std_template(&type, "_Hash_node");
    *shape = template_argument(&type, 0, &type) ? shape_of_elements(&type) : (data_shape){0};
    shape->structure = ends_with_item && shape->element_bytes < node_bytes ? shape->structure : 0;
    if (shape->structure) {
        shape->header_bytes = (node_bytes - shape->element_bytes) / sizeof(void *) * sizeof(void *);
    }
    shape->element_bytes = node_bytes;
    return true;
}
