/* usage: sim BLOCK L1-SIZE L1-WAYS L2-SIZE L2-WAYS BUFFERS DEPTH TRACE */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUFFERS = 256 };

typedef struct {
    unsigned long block;
    bool valid, dirty;
} line;

typedef struct cache {
    unsigned long sets, ways;
    line *lines; /* each set has its most recently used first */
    struct cache *below;
    unsigned long reads, writes, read_misses, write_misses, writebacks;
} cache;

/* A buffer is known by its first block. The most recently used comes first. */
static unsigned long heads[MOST_BUFFERS], buffers, started, depth;
static unsigned long prefetches, traffic;

static bool is_buffered(unsigned long block, bool missed) {
    unsigned long at = 0;
    while (at < started && (block < heads[at] || block >= heads[at] + depth)) {
        at++;
    }
    bool found = at < started;
    if (found) {
        prefetches += block + 1 - heads[at];
    } else if (missed && buffers) {
        started += started < buffers;
        at = started - 1;
        prefetches += depth;
    } else {
        return false;
    }
    memmove(heads + 1, heads, at * sizeof *heads);
    heads[0] = block + 1;
    return found;
}

static void access_block(cache *own, unsigned long block, bool writes) {
    if (!own) {
        traffic++;
        return;
    }
    line *set = own->lines + block % own->sets * own->ways;
    unsigned long at = 0;
    while (at + 1 < own->ways && !(set[at].valid && set[at].block == block)) {
        at++;
    }
    line old = set[at];
    bool hit = old.valid && old.block == block;
    bool buffered = !own->below && is_buffered(block, !hit);
    *(writes ? &own->writes : &own->reads) += 1;
    if (!hit && old.dirty) {
        own->writebacks++;
        access_block(own->below, old.block, true);
    }
    if (!hit && !buffered) {
        *(writes ? &own->write_misses : &own->read_misses) += 1;
        access_block(own->below, block, false);
    }
    memmove(set + 1, set, at * sizeof *set);
    set[0] = (line){block, true, writes || (hit && old.dirty)};
}

static void report(const char *name, const cache *own) {
    unsigned long accesses = own->reads + own->writes;
    unsigned long misses = own->read_misses + own->write_misses;
    printf("%s reads: %lu\n%s writes: %lu\n", name, own->reads, name, own->writes);
    printf("%s read misses: %lu\n", name, own->read_misses);
    printf("%s write misses: %lu\n", name, own->write_misses);
    printf("%s miss rate: %.4f\n", name, accesses ? (double)misses / (double)accesses : 0);
    printf("%s write-backs: %lu\n", name, own->writebacks);
    if (own->sets) {
        printf("\n%s at the end\n", name);
    }
    for (unsigned long set = 0; set < own->sets; set++) {
        printf("set %3lu:", set);
        for (const line *each = own->lines + set * own->ways;
             each < own->lines + (set + 1) * own->ways && each->valid; each++) {
            printf(" %8lx %c", each->block / own->sets, each->dirty ? 'D' : ' ');
        }
        printf("\n");
    }
    printf("\n");
}

static cache make_cache(unsigned long size, unsigned long ways, unsigned long block) {
    return (cache){size ? size / ways / block : 0, ways, calloc(size / block + 1, sizeof(line))};
}

int main(int argc, char **argv) {
    if (argc != 9 || !freopen(argv[8], "r", stdin)) {
        return 1;
    }
    unsigned long given[7];
    for (int i = 0; i < 7; i++) {
        given[i] = strtoul(argv[i + 1], NULL, 10);
    }
    if (!given[0] || !given[1] || given[5] > MOST_BUFFERS) {
        return 1;
    }
    cache l1 = make_cache(given[1], given[2], given[0]);
    cache l2 = make_cache(given[3], given[4], given[0]);
    l1.below = l2.sets ? &l2 : NULL;
    buffers = given[5];
    depth = given[6];
    for (char text[100]; l1.lines && l2.lines && fgets(text, sizeof text, stdin);) {
        access_block(&l1, strtoul(text + 1, NULL, 16) / given[0], text[0] == 'w');
    }
    report("L1", &l1);
    report("L2", &l2);
    printf("prefetches: %lu\nmemory traffic: %lu\n", prefetches, traffic + prefetches);
    printf("%s", buffers ? "\nbuffers at the end\n" : "");
    for (unsigned long i = 0; i < started * depth; i++) {
        printf(" %8lx%s", heads[i / depth] + i % depth, (i + 1) % depth ? "" : "\n");
    }
    free(l1.lines);
    free(l2.lines);
    return 0;
}
