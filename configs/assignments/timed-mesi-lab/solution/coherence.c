/* usage: coherence PROGRAM SIZE WAYS BLOCK */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { CORES = 4, MEMORY_CYCLES = 100, TRANSFER_CYCLES = 16, UPGRADE_CYCLES = 2 };
enum { LOAD, STORE, COMPUTE };

typedef struct {
    unsigned long block;
    unsigned long used; /* 0 while it is invalid */
    char state;         /* M, E or S */
} line;

typedef struct {
    FILE *trace; /* NULL once it has ended */
    line *lines;
    unsigned long clock, computing, waiting, references, misses, writebacks, invalidated;
} core;

static core cores[CORES];
static unsigned long sets, ways, bus_free, transactions;

static line *find(const core *own, unsigned long block) {
    for (unsigned long way = 0; way < ways; way++) {
        line *each = &own->lines[block % sets * ways + way];
        if (each->used && each->block == block) {
            return each;
        }
    }
    return NULL;
}

/* Gives whether there was another copy. */
static bool snoop(const core *own, unsigned long block, bool invalidates) {
    bool found = false;
    for (core *other = cores; other < cores + CORES; other++) {
        line *copy = other == own ? NULL : find(other, block);
        if (copy) {
            found = true;
            other->invalidated += invalidates;
            *copy = (line){block, invalidates ? 0 : copy->used, 'S'};
        }
    }
    return found;
}

static void use_bus(core *own, unsigned long cycles) {
    unsigned long wait = bus_free > own->clock ? bus_free - own->clock : 0;
    own->waiting += wait;
    own->clock += wait + cycles;
    bus_free = own->clock;
    transactions++;
}

static line *evict(core *own, unsigned long block) {
    line *set = &own->lines[block % sets * ways];
    line *victim = set;
    for (unsigned long way = 1; way < ways; way++) {
        victim = set[way].used < victim->used ? &set[way] : victim;
    }
    own->writebacks += victim->state == 'M';
    transactions += victim->state == 'M';
    return victim;
}

static void refer(core *own, unsigned long block, bool stores) {
    line *held = find(own, block);
    own->clock++;
    if (!held) {
        bool is_shared = snoop(own, block, stores);
        own->misses++;
        held = evict(own, block);
        *held = (line){block, .state = is_shared ? 'S' : 'E'};
        use_bus(own, is_shared ? TRANSFER_CYCLES : MEMORY_CYCLES);
    } else if (stores && held->state == 'S') {
        snoop(own, block, true);
        use_bus(own, UPGRADE_CYCLES);
    }
    if (stores) {
        held->state = 'M';
    }
    held->used = ++own->references;
}

static core *earliest(void) {
    core *first = NULL;
    for (core *each = cores; each < cores + CORES; each++) {
        first = each->trace && (!first || each->clock < first->clock) ? each : first;
    }
    return first;
}

static void step(core *own, unsigned long block_bytes) {
    char text[100];
    if (!fgets(text, sizeof text, own->trace)) {
        (void)fclose(own->trace);
        own->trace = NULL;
    } else if (text[0] - '0' == COMPUTE) {
        own->computing += strtoul(text + 1, NULL, 16);
        own->clock += strtoul(text + 1, NULL, 16);
    } else if (text[0] - '0' == LOAD || text[0] - '0' == STORE) {
        refer(own, strtoul(text + 1, NULL, 16) / block_bytes, text[0] - '0' == STORE);
    }
}

int main(int argc, char **argv) {
    unsigned long block_bytes = argc == 5 ? strtoul(argv[4], NULL, 10) : 0;
    ways = block_bytes ? strtoul(argv[3], NULL, 10) : 0;
    sets = ways ? strtoul(argv[2], NULL, 10) / ways / block_bytes : 0;
    for (int i = 0; i < CORES; i++) {
        char name[FILENAME_MAX];
        if (!sets || snprintf(name, sizeof name, "%s_%d.data", argv[1], i) < 0) {
            return 1;
        }
        cores[i] = (core){fopen(name, "r"), calloc(sets * ways, sizeof(line))};
        if (!cores[i].trace || !cores[i].lines) {
            return 1;
        }
    }
    for (core *next; (next = earliest());) {
        step(next, block_bytes);
    }
    unsigned long elapsed = 0;
    for (const core *own = cores; own < cores + CORES; own++) {
        printf("core %td: cycles %lu, computing %lu, waiting %lu, miss rate %.2f%%, "
               "write-backs %lu, invalidated %lu\n",
               own - cores, own->clock, own->computing, own->waiting,
               own->references ? 100 * (double)own->misses / (double)own->references : 0,
               own->writebacks, own->invalidated);
        elapsed = own->clock > elapsed ? own->clock : elapsed;
    }
    printf("elapsed: %lu\nbus transactions: %lu\n", elapsed, transactions);
    return 0;
}
