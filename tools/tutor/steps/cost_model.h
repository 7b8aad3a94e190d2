/* The cost model of coherence questions: a step that needs no bus costs a hit, and any other costs
 * its transactions. */
#pragma once

#include "base/text_buffer.h"

typedef enum {
    TUTOR_PRICE_HIT,
    TUTOR_PRICE_MEMORY,   /* a line from memory */
    TUTOR_PRICE_TRANSFER, /* a line from another cache */
    TUTOR_PRICE_UPGRADE,
    TUTOR_PRICE_UPDATE,
    TUTOR_PRICE_WRITE, /* a word written through */
    TUTOR_PRICE_WRITEBACK,
    TUTOR_PRICE_HOP, /* on a directory, in place of the prices of transactions */
    TUTOR_PRICES
} tutor_price;

extern const char *const tutor_price_names[];

typedef struct {
    uint64_t of[TUTOR_PRICES];
    bool has[TUTOR_PRICES];
} tutor_prices;

/* "hit=1,upgrade=60,transfer=90". A price that is left out follows a related one, if any. */
bool tutor_read_prices(const char *text, tutor_prices *prices, cs_error *error);

/* "hit 1, memory 90, ..." */
void tutor_describe_prices(const tutor_prices *prices, cs_text *out);
