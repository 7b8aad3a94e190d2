/* usage: csim SETS WAYS BLOCK yes|no back|through lru|fifo <TRACE */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 4, WORD_CYCLES = 100 };

typedef struct {
    unsigned long block;
    unsigned long stamp; /* of its fill, or under LRU its last use; 0 if it is empty */
    bool dirty;
} line;

static unsigned long ways, block_bytes, now, cycles, accesses[2], hits[2];
static bool allocates, writes_back, is_lru;

static void access_set(line *set, unsigned long block, bool stores) {
    line *oldest = set;
    line *held = NULL;
    for (line *each = set; each < set + ways; each++) {
        held = each->stamp && each->block == block ? each : held;
        oldest = each->stamp < oldest->stamp ? each : oldest;
    }
    now++;
    accesses[stores]++;
    hits[stores] += held != NULL;
    cycles += 1 + (stores && !writes_back ? WORD_CYCLES : 0);
    if (!held && (allocates || !stores)) {
        cycles += block_bytes / WORD_BYTES * WORD_CYCLES * (oldest->dirty ? 2 : 1);
        held = oldest;
        *held = (line){block, now};
    }
    if (held) {
        held->stamp = is_lru ? now : held->stamp;
        held->dirty |= stores && writes_back;
    }
}

static int refuse(const char *why) {
    (void)fprintf(stderr, "csim: %s\n", why);
    return 1;
}

static bool is_power_of_two(unsigned long number) {
    return number && !(number & (number - 1));
}

int main(int argc, char **argv) {
    if (argc != 7) {
        return refuse("give sets, ways, bytes, yes or no, back or through, and lru or fifo");
    }
    unsigned long sets = strtoul(argv[1], NULL, 10);
    ways = strtoul(argv[2], NULL, 10);
    block_bytes = strtoul(argv[3], NULL, 10);
    allocates = strcmp(argv[4], "yes") == 0;
    writes_back = strcmp(argv[5], "back") == 0;
    is_lru = strcmp(argv[6], "lru") == 0;
    if (!is_power_of_two(sets) || !is_power_of_two(ways) || !is_power_of_two(block_bytes)) {
        return refuse("sets, ways and bytes must be powers of two");
    }
    if (block_bytes < WORD_BYTES || (writes_back && !allocates)) {
        return refuse("a block must hold a word, and a write-back cache must allocate");
    }
    line *lines = calloc(sets * ways, sizeof *lines);
    for (char text[100]; lines && fgets(text, sizeof text, stdin);) {
        unsigned long block = strtoul(text + 1, NULL, 16) / block_bytes;
        access_set(lines + block % sets * ways, block, text[0] == 's');
    }
    printf("loads: %lu\nstores: %lu\n", accesses[0], accesses[1]);
    printf("load hits: %lu\nstore hits: %lu\ncycles: %lu\n", hits[0], hits[1], cycles);
    free(lines);
    return 0;
}
