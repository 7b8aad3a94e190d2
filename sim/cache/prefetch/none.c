#include "cache/prefetch/prefetcher.h"

const cs_prefetcher cs_none_prefetcher = {.predict = NULL};
