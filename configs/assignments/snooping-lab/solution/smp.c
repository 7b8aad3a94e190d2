/* usage: smp SIZE WAYS BLOCK CORES msi|mesi|dragon TRACE */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CORES = 64 };

/* Dragon's Sc is SHARED, and its Sm is OWNED. */
typedef enum { INVALID, SHARED, EXCLUSIVE, OWNED, MODIFIED } state;
typedef enum { BUS_RD, BUS_RDX, BUS_UPGR, BUS_UPD } command;

typedef struct {
    unsigned long block, used;
    state state;
} line;

static struct cache {
    line *lines;
    unsigned long accesses[2], misses[2]; /* of reads, and of writes */
    unsigned long writebacks, transfers, interventions, invalidations, flushes, sent[BUS_UPD + 1];
} caches[MOST_CORES];

static unsigned long sets, ways, cores, now;
static bool is_msi, is_dragon;

/* The line that has the block, or else the one to replace. */
static line *look_up(const struct cache *own, unsigned long block) {
    line *set = own->lines + block % sets * ways;
    line *victim = set;
    for (line *each = set; each < set + ways; each++) {
        if (each->state && each->block == block) {
            return each;
        }
        victim =
            (each->state ? each->used : 0) < (victim->state ? victim->used : 0) ? each : victim;
    }
    return victim;
}

static void snoop(struct cache *own, line *copy, command sent) {
    bool flushes = copy->state >= OWNED && sent <= BUS_RDX;
    own->flushes += flushes;
    own->writebacks += flushes && !is_dragon;
    if (sent == BUS_RDX || sent == BUS_UPGR) {
        own->invalidations++;
        copy->state = INVALID;
    } else {
        own->interventions += copy->state == EXCLUSIVE || copy->state == MODIFIED;
        copy->state = flushes && is_dragon ? OWNED : SHARED;
    }
}

/* Gives whether another cache had a copy. */
static bool send(struct cache *own, unsigned long block, command sent, bool is_miss) {
    state highest = INVALID;
    own->sent[sent]++;
    for (struct cache *other = caches; other < caches + cores; other++) {
        line *copy = look_up(other, block);
        if (other != own && copy->state && copy->block == block) {
            highest = copy->state > highest ? copy->state : highest;
            snoop(other, copy, sent);
        }
    }
    own->transfers += is_miss && !is_msi && highest >= (is_dragon ? OWNED : SHARED);
    return highest != INVALID;
}

static void access_block(struct cache *own, unsigned long block, bool writes) {
    line *held = look_up(own, block);
    own->accesses[writes]++;
    if (!held->state || held->block != block) {
        own->misses[writes]++;
        own->writebacks += held->state >= OWNED;
        bool claims = writes && !is_dragon;
        bool is_shared = send(own, block, claims ? BUS_RDX : BUS_RD, true);
        held->block = block;
        held->state = claims ? MODIFIED : is_shared || is_msi ? SHARED : EXCLUSIVE;
    }
    if (writes && (held->state == SHARED || held->state == OWNED)) {
        bool is_shared = send(own, block, is_dragon ? BUS_UPD : is_msi ? BUS_RDX : BUS_UPGR, false);
        held->state = is_dragon && is_shared ? OWNED : MODIFIED;
    } else if (writes) {
        held->state = MODIFIED;
    }
    held->used = ++now;
}

static void report(const struct cache *own) {
    unsigned long accesses = own->accesses[0] + own->accesses[1];
    unsigned long misses = own->misses[0] + own->misses[1];
    printf("cache %td\n", own - caches);
    printf("  reads: %lu\n  read misses: %lu\n", own->accesses[0], own->misses[0]);
    printf("  writes: %lu\n  write misses: %lu\n", own->accesses[1], own->misses[1]);
    printf("  misses in all: %lu\n", misses);
    printf("  miss rate: %.2f%%\n", accesses ? 100 * (double)misses / (double)accesses : 0);
    printf("  write-backs: %lu\n  transfers: %lu\n", own->writebacks, own->transfers);
    printf("  interventions: %lu\n", own->interventions);
    printf("  invalidations: %lu\n  flushes: %lu\n", own->invalidations, own->flushes);
    printf("  BusRdX: %lu\n  BusUpd: %lu\n", own->sent[BUS_RDX], own->sent[BUS_UPD]);
}

int main(int argc, char **argv) {
    if (argc != 7 || !freopen(argv[6], "r", stdin)) {
        return 1;
    }
    unsigned long block_bytes = strtoul(argv[3], NULL, 10);
    ways = strtoul(argv[2], NULL, 10);
    cores = strtoul(argv[4], NULL, 10);
    sets = ways && block_bytes ? strtoul(argv[1], NULL, 10) / ways / block_bytes : 0;
    is_msi = strcmp(argv[5], "msi") == 0;
    is_dragon = strcmp(argv[5], "dragon") == 0;
    if (!sets || !cores || cores > MOST_CORES) {
        return 1;
    }
    for (unsigned long core = 0; core < cores; core++) {
        caches[core].lines = calloc(sets * ways, sizeof(line));
        if (!caches[core].lines) {
            return 1;
        }
    }
    for (char text[100], *rest; fgets(text, sizeof text, stdin);) {
        struct cache *own = &caches[strtoul(text, &rest, 10) % cores];
        access_block(own, strtoul(rest + 2, NULL, 16) / block_bytes, rest[1] == 'w');
    }
    for (unsigned long core = 0; core < cores; core++) {
        report(&caches[core]);
    }
    return 0;
}
