/* An array sum with no race, whose threads share a line falsely.
 *
 * Each thread adds into its own `result`, but the 24-byte structures lie side by side. It is
 * volatile so that every compiler stores it on every iteration; some would keep it in a register.
 *
 * usage: sum [THREADS [ELEMENTS]] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ELEMENTS 100000000

typedef struct {
    long long start, end;
    volatile long long result;
} chunk;

static long long *array;

static void *add_chunk(void *argument) {
    chunk *mine = argument;
    for (long long i = mine->start; i < mine->end; i++) {
        mine->result += array[i];
    }
    return NULL;
}

int main(int argc, char **argv) {
    long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : ELEMENTS;
    if (threads < 1 || count < 1) {
        (void)fputs("usage: sum [THREADS [ELEMENTS]]\n", stderr);
        return 2;
    }
    array = malloc(count * sizeof *array);
    for (long i = 0; i < count; i++) {
        array[i] = i + 1;
    }

    pthread_t handles[threads];
    _Alignas(64) chunk data[threads]; /* so that even the first two share a line */
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (long t = 0; t < threads; t++) {
        data[t].start = count * t / threads;
        data[t].end = count * (t + 1) / threads;
        data[t].result = 0;
        pthread_create(&handles[t], NULL, add_chunk, &data[t]);
    }
    long long total = 0;
    for (long t = 0; t < threads; t++) {
        pthread_join(handles[t], NULL);
        total += data[t].result;
    }
    clock_gettime(CLOCK_MONOTONIC, &after);

    printf("sum %lld\n", total);
    (void)fprintf(stderr, "%.6f s\n",
                  (double)(after.tv_sec - before.tv_sec) +
                      (double)(after.tv_nsec - before.tv_nsec) / 1e9);
    free(array);
    return total != (long long)count * (count + 1) / 2;
}
