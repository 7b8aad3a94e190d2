/* What each step of an access adds to the counts of traffic and cycles. The general path and the
 * shortcuts all come here: the first with a `count` of 1, and the others with many at once.
 *
 * `stalls` says that the core waits for the step. */
#pragma once

#include "machine/engine.h"

CS_INLINE void cs_charge(cs_core *core, bool stalls, uint64_t cycles) {
    core->counts[CS_CYCLES] += stalls ? cycles : 0;
}

/* Whether the core also waits for a write that such a step sends down. */
CS_INLINE bool cs_write_stalls(const cs_machine *machine, bool stalls) {
    return stalls && !machine->config.conventions.write_buffer;
}

CS_INLINE void cs_count_references(cs_core *core, unsigned kind, uint64_t count) {
    core->counts[core->first[cs_side_of(kind)] ? CS_REFERENCES : CS_SKIPPED] += count;
    core->counts[CS_INSTRUCTIONS] += kind == CACHESIM_FETCH ? count : 0;
}

CS_INLINE void cs_count_accesses(cs_level *level, unsigned kind, uint64_t count, bool stalls) {
    level->counts[CS_READS + kind] += count;
    cs_charge(level->core, stalls, count * level->config->latency);
}

/* Without read-through, a read that misses looks the line up again after the fill. */
CS_INLINE void cs_count_misses(cs_level *level, unsigned kind, uint64_t count, bool stalls) {
    level->counts[CS_READ_MISSES + kind] += count;
    if (CS_RARE(!level->config->read_through) && kind != CACHESIM_WRITE) {
        cs_charge(level->core, stalls, count * level->config->latency);
    }
}

/* Requests of one kind leave a cache, with this many bytes in all. */
CS_INLINE void cs_count_sent(cs_level *level, unsigned kind, uint64_t bytes) {
    level->counts[kind == CACHESIM_WRITE ? CS_BYTES_WRITTEN : CS_BYTES_READ] += bytes;
    if (level->faces_bus[cs_side_of(kind)]) {
        level->machine->counts.bus_bytes += bytes;
    }
}

/* Requests of one kind reach one bank of memory. */
CS_INLINE void cs_count_memory(cs_core *core, unsigned kind, uint64_t count, uint64_t bytes,
                               unsigned bank, bool stalls) {
    cs_machine *machine = core->machine;
    bool is_write = kind == CACHESIM_WRITE;
    machine->counts.memory[is_write ? CS_MEMORY_WRITES : CS_MEMORY_READS] += count;
    machine->counts.memory[is_write ? CS_MEMORY_BYTES_WRITTEN : CS_MEMORY_BYTES_READ] += bytes;
    machine->banks[bank] += count;
    cs_charge(core, stalls, count * machine->config.memory.latency);
    if (CS_UNLIKELY(machine->config.memory.word_latency)) {
        /* Each request pays for whole words, so no shortcut that sums them is allowed here. */
        uint64_t words = (bytes + machine->config.word - 1) / machine->config.word;
        cs_charge(core, stalls, words * machine->config.memory.word_latency);
    }
}

/* A fill that crosses the bus counts as a command even where no protocol runs for it: because there
 * is none, or the core has the line in another cache. `cause` is the kind of the reference. */
CS_INLINE void cs_count_fill_commands(cs_core *core, unsigned cause, uint64_t count) {
    unsigned command = core->fill_commands[cause == CACHESIM_WRITE];
    core->last_private[cs_side_of(cause)]->counts[CS_SENT_BUS_RD + command] += count;
}

/* With clocks, notes a queue that the current reference passes. */
CS_INLINE void cs_note_visit(cs_machine *machine, unsigned resource, bool stalls) {
    cs_trip *trip = &machine->trip;
    if (CS_UNLIKELY(machine->time) && trip->visit_count < CS_MOST_VISITS) {
        trip->visits[trip->visit_count].resource = (uint16_t)resource;
        trip->visits[trip->visit_count++].stalls = stalls;
    }
}

/* A request leaves the private caches. The core waits for the bus only the first time; after that
 * it counts only if `is_crossing`, since a command rides with its fill. */
CS_INLINE void cs_note_bus_use(cs_core *core, bool is_crossing) {
    cs_machine *machine = core->machine;
    if (CS_LIKELY(!machine->time)) {
        return;
    }
    bool is_first = !machine->trip.left_core;
    if (is_first) {
        machine->trip.left_core = true;
        machine->trip.before_bus = machine->traveller->counts[CS_CYCLES];
        /* Only a flush of a whole cache fills the list, and then this visit matters most. */
        machine->trip.visit_count -= machine->trip.visit_count == CS_MOST_VISITS;
    }
    if (!machine->has_directory && (is_first || is_crossing)) {
        cs_note_visit(machine, CS_THE_BUS, is_first);
    }
}
