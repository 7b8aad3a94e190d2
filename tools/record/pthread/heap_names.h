/* A heap block takes the name of what its statement assigns or declares. */
#ifndef RECORD_PTHREAD_HEAP_NAMES_H
#define RECORD_PTHREAD_HEAP_NAMES_H

#include "base/error.h"

/* For the call at this line and column, both from 1; column 0 is unknown. Empty for none. */
cs_string name_of_allocation(const char *source, unsigned line, unsigned column);

#endif
