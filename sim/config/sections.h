/* The steps of cs_config_read. Each takes the document, to say where a fault lies. */
#pragma once

#include "config/machine.h"

/* Needs the protocol, if one was named: private caches follow it. */
bool cs_read_caches(const cs_node *root, cs_config *config, cs_error *error);

/* Links the levels, and checks that each suits those above it. */
bool cs_check_hierarchy(const cs_node *root, cs_config *config, cs_error *error);

/* Chooses the protocol if none was named, and checks that the machine can run it. */
bool cs_settle_coherence(const cs_node *root, cs_config *config, cs_error *error);

/* Whether the machine is a GPU, and if so whether its caches suit one. */
bool cs_check_gpu(const cs_node *root, cs_config *config, cs_error *error);

/* Gives a cache its level and its name, where the entry does not. */
void cs_name_cache(const cs_node *entry, unsigned previous_level, cs_cache_config *cache);

/* The value of `key` in the entry of a cache, or the entry itself if it has no such key. */
const cs_node *cs_cache_node(const cs_node *root, const cs_config *config,
                             const cs_cache_config *cache, const char *key);
