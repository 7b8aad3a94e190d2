#include "coherence/network.h"

static unsigned along_line(unsigned from, unsigned to) {
    return from > to ? from - to : to - from;
}

static unsigned around_ring(unsigned from, unsigned to, unsigned length) {
    return (unsigned)cs_min(along_line(from, to), length - along_line(from, to));
}

unsigned cs_network_distance(const cs_network *network, unsigned from, unsigned to) {
    unsigned columns = network->columns;
    if (from == to) {
        return 0;
    }
    switch (network->topology) {
    case CS_RING:
        return around_ring(from, to, network->nodes);
    case CS_MESH:
        return along_line(from % columns, to % columns) + along_line(from / columns, to / columns);
    case CS_TORUS:
        return around_ring(from % columns, to % columns, columns) +
               around_ring(from / columns, to / columns, network->rows);
    case CS_HYPERCUBE:
        return cs_bit_count(from ^ to);
    case CS_TREE: /* the nodes are its leaves */
        return 2 * (cs_highest_bit(from ^ to) + 1);
    case CS_MULTISTAGE:
        return cs_bits_for(network->nodes);
    default:
        return 1;
    }
}

cs_network cs_network_new(unsigned topology, unsigned nodes) {
    cs_network network = {.topology = topology, .nodes = nodes, .columns = 1, .diameter = 1};
    /* A power of two fills a rectangle; other numbers leave the last row of a square short. */
    while (network.columns * network.columns < nodes) {
        network.columns += cs_is_power_of_two(nodes) ? network.columns : 1;
    }
    network.rows = (nodes + network.columns - 1) / network.columns;
    for (unsigned from = 0; from < nodes; from++) {
        for (unsigned to = 0; to < from; to++) {
            network.diameter =
                (unsigned)cs_max(network.diameter, cs_network_distance(&network, from, to));
        }
    }
    return network;
}
