/* Lists the members of a struct, down to those that have no parts of the user's own. */
#include "record/names/dwarf/types.h"

enum { MOST_MEMBERS = 4096 };

typedef struct {
    item_layout *layout;
    const char *prefix;
    uint64_t offset;            /* of this struct in the item, or in the element round it */
    const cs_item_field *array; /* the outermost one round it, or NULL */
    int depth;
} descent;

static const char *keep(item_layout *layout, const char *string) {
    cs_words_add(&layout->strings, string);
    return layout->strings.failed ? "" : layout->strings.words[layout->strings.count - 1];
}

static void add(const descent *at, item_member member, const char *path, const char *type) {
    item_layout *layout = at->layout;
    member.field = at->array ? *at->array : (cs_item_field){"", "", member.offset, member.bytes};
    member.field.name = keep(layout, path);
    member.field.type = keep(layout, type);
    layout->strings.failed |= layout->members.count == MOST_MEMBERS ||
                              !CS_APPEND(layout->members.items, layout->members.count, member);
}

/* The bytes that a bit-field has bits in. Before DWARF 4, those count down from the top. */
static item_member place_of_member(Dwarf_Die *member) {
    uint64_t offset = number_in_die(member, DW_AT_data_member_location);
    uint64_t bits = number_in_die(member, DW_AT_bit_size);
    uint64_t bytes = size_of_type_of(member);
    uint64_t first = dwarf_hasattr(member, DW_AT_bit_offset)
                         ? (offset + bytes) * 8 - number_in_die(member, DW_AT_bit_offset) - bits
                         : number_in_die(member, DW_AT_data_bit_offset);
    return bits ? (item_member){first / 8, (first % 8 + bits + 7) / 8}
                : (item_member){offset, bytes};
}

static bool is_empty(Dwarf_Die *type, int depth) {
    Dwarf_Die base;
    EACH_CHILD(member, type) {
        if (is_data_member(&member) &&
            (dwarf_tag(&member) == DW_TAG_member || depth == DEEPEST_TYPE ||
             !type_of_die(&member, &base) || !is_empty(&base, depth + 1))) {
            return false;
        }
    }
    return !dwarf_hasattr(type, DW_AT_declaration);
}

/* Nothing tells which member of a union is meant, unless the others are arrays of bytes: padding.
 */
static bool find_padded_member(Dwarf_Die *type, Dwarf_Die *found) {
    unsigned count = 0;
    EACH_CHILD(member, type) {
        Dwarf_Die item = member;
        if (is_data_member(&member) && !(strip_dimensions(&item) && size_of_type_of(&item) == 1)) {
            *found = member;
            count++;
        }
    }
    return count == 1;
}

static bool has_parts(Dwarf_Die *type) {
    Dwarf_Die member;
    return is_users_aggregate(type) && !dwarf_hasattr(type, DW_AT_declaration) &&
           (dwarf_tag(type) != DW_TAG_union_type || find_padded_member(type, &member));
}

/* A base goes by its type, and a union with no name by its members: "whole|real". */
static cs_string name_of_nameless(Dwarf_Die *member, Dwarf_Die *type) {
    cs_string name = {{0}};
    if (dwarf_tag(member) == DW_TAG_member) {
        EACH_CHILD(part, type) {
            if (is_data_member(&part) && name_of_die(&part)) {
                cs_string_add(&name, "%s%s", *name.text ? "|" : "", name_of_die(&part));
            }
        }
    }
    return *name.text ? name : cs_string_of("(%s)", name_of_type_of(member).text);
}

static bool is_last(Dwarf_Die member) {
    while (dwarf_siblingof(&member, &member) == 0) {
        if (is_data_member(&member)) {
            return false;
        }
    }
    return true;
}

static void add_members(descent at, Dwarf_Die *type);

static void add_array_of_structs(descent at, item_member array, Dwarf_Die *type) {
    item_layout *layout = at.layout;
    size_t index = layout->members.count;
    cs_item_field whole = {"", "", array.offset, array.bytes};
    add(&at, array, "", "");
    at.offset = 0;
    at.array = at.array ? at.array : &whole;
    add_members(at, type);
    if (!layout->strings.failed) {
        layout->members.items[index].inner_count = layout->members.count - index - 1;
    }
}

static void add_member(descent at, Dwarf_Die *member) {
    Dwarf_Die item = *member;
    Dwarf_Die type;
    unsigned dimensions = strip_dimensions(&item);
    item_member own = place_of_member(member);
    const char *name = name_of_die(member);
    if (!type_of_die(&item, &type) || (is_aggregate(&type) && is_empty(&type, 0))) {
        return;
    }
    own.offset += at.offset;
    /* An array of no length is only a marker, unless it is the last thing in the item. */
    if (dimensions && !own.bytes && !at.array && is_last(*member)) {
        own.bytes = at.layout->bytes = FLEXIBLE_BYTES;
    }
    bool descends = has_parts(&type) && at.depth++ < DEEPEST_TYPE;
    cs_string path = cs_string_of("%s%s", at.prefix,
                                  name && cs_starts_with(name, "_vptr") ? "(vtable pointer)"
                                  : name                                ? name
                                  : descends                            ? ""
                                             : name_of_nameless(member, &type).text);
    for (unsigned i = 0; i < dimensions; i++) {
        cs_string_add(&path, "[]");
    }
    if (!descends) {
        add(&at, own, path.text, name_of_type_of(&item).text);
        return;
    }
    cs_string_add(&path, "%s", name ? "." : "");
    at.prefix = path.text;
    at.offset = own.offset;
    own.stride = size_of_type_of(&item);
    if (!dimensions) {
        add_members(at, &type);
    } else if (own.stride) {
        add_array_of_structs(at, own, &type);
    }
}

static void add_members(descent at, Dwarf_Die *type) {
    Dwarf_Die padded;
    if (dwarf_tag(type) == DW_TAG_union_type && find_padded_member(type, &padded)) {
        add_member(at, &padded);
        return;
    }
    EACH_CHILD(member, type) {
        if (is_data_member(&member) && !at.layout->strings.failed) {
            add_member(at, &member);
        }
    }
}

bool program_layout(const program *built, uint64_t structure, item_layout *layout) {
    Dwarf_Die type;
    if (dwarf_offdie(built->dwarf, structure, &type) && has_parts(&type)) {
        layout->bytes = number_in_die(&type, DW_AT_byte_size);
        add_members((descent){layout, ""}, &type);
    }
    return layout->members.count && layout->bytes && !layout->strings.failed;
}
