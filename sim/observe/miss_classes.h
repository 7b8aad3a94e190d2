/* Why each miss happened: counts compulsory, capacity, conflict and the classes of sharing. */
#pragma once

#include "machine/machine.h"

typedef struct cs_classifier cs_classifier;

/* Starts to observe the machine. NULL when memory runs out. */
cs_classifier *cs_classifier_new(cs_machine *machine);
void cs_classifier_free(cs_classifier *classifier);
