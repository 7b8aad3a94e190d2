/* Types, for shapes.c, members.c and expressions.c. A function that takes `typed` looks at the type
 * of that DIE: a variable, a member, a pointer or a template's parameter. */
#pragma once

#include "record/names/dwarf/tables.h"

enum { DEEPEST_TYPE = 32 };

#define EACH_CHILD(child, parent)                                                                  \
    for (Dwarf_Die child, *more_ = dwarf_child(parent, &(child)) == 0 ? &(child) : NULL; more_;    \
         more_ = dwarf_siblingof(&(child), &(child)) == 0 ? &(child) : NULL)

bool is_named(Dwarf_Die *die, const char *name);

/* These take a type without its typedefs. */
bool is_aggregate(Dwarf_Die *type);
bool is_users_aggregate(Dwarf_Die *type);
bool is_std_template(Dwarf_Die *type, const char *name);
bool template_argument(Dwarf_Die *type, unsigned index, Dwarf_Die *typed);

/* A member or a base that takes room in each object. */
bool is_data_member(Dwarf_Die *die);

/* Steps from an array, or a std::array, to its items. Gives the number of dimensions. */
unsigned strip_dimensions(Dwarf_Die *typed);

cs_string name_of_type_of(Dwarf_Die *typed);

/* Of a block that holds any number of these. */
data_shape shape_of_elements(Dwarf_Die *typed);
