/* A heap block takes the name of what its statement assigns or declares. */
#pragma once

#include "base/error.h"

/* For the call at this line and column, both from 1; column 0 is unknown. Empty for none. */
cs_string name_of_allocation(const char *source, unsigned line, unsigned column);
