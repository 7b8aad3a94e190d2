/* The links between two nodes of an interconnection network. */
#pragma once

#include "base/bits.h"

typedef enum { CS_NUMA, CS_DANCEHALL } cs_placement;
typedef enum {
    CS_CROSSBAR,
    CS_RING,
    CS_MESH,
    CS_TORUS,
    CS_HYPERCUBE,
    CS_TREE,
    CS_MULTISTAGE
} cs_topology;

typedef struct {
    unsigned topology, placement;
    unsigned local_latency, remote_latency, link_latency;
    unsigned header;
} cs_network_config;

typedef struct {
    unsigned topology, nodes;
    unsigned columns, rows; /* of a mesh or torus: as near to square as the nodes allow */
    unsigned diameter;
} cs_network;

cs_network cs_network_new(unsigned topology, unsigned nodes);
unsigned cs_network_distance(const cs_network *network, unsigned from, unsigned to);
