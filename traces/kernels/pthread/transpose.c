/* Matrix transpose, in square blocks; a block of N is the plain one.
 *
 * Each thread has a band of rows, so that threads meet in a line only at its edges.
 *
 * usage: transpose [N [BLOCK [THREADS]]] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long size, block_size, team;
static int *from, *to;

static void *transpose(void *argument) {
    long n = size;
    long block = block_size;
    const int *source = from;
    int *target = to;
    long id = *(long *)argument;
    long end = n * (id + 1) / team;
    for (long top = n * id / team; top < end; top += block) {
        for (long left = 0; left < n; left += block) {
            for (long i = top; i < top + block && i < end; i++) {
                for (long j = left; j < left + block && j < n; j++) {
                    target[j * n + i] = source[i * n + j];
                }
            }
        }
    }
    return NULL;
}

int main(int argc, char **argv) {
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 512;
    long block = argc > 2 ? strtol(argv[2], NULL, 10) : n;
    long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    if (n < 1 || block < 1 || threads < 1) {
        (void)fputs("usage: transpose [N [BLOCK [THREADS]]]\n", stderr);
        return 2;
    }
    size = n;
    block_size = block;
    team = threads;
    from = malloc(n * n * sizeof *from);
    to = calloc(n * n, sizeof *to);
    for (long i = 0; i < n * n; i++) {
        from[i] = (int)i;
    }
    pthread_t handles[threads];
    long ids[threads];
    for (long t = 0; t < threads; t++) {
        ids[t] = t;
        pthread_create(&handles[t], NULL, transpose, &ids[t]);
    }
    for (long t = 0; t < threads; t++) {
        pthread_join(handles[t], NULL);
    }
    long wrong = 0;
    for (long i = 0; i < n * n; i++) {
        wrong += to[i] != i % n * n + i / n;
    }
    printf("%ld wrong\n", wrong);
    return wrong != 0;
}
