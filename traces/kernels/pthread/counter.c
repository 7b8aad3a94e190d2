/* One counter that every thread increments, under a mutex or as an atomic.
 *
 * usage: counter [mutex|atomic [THREADS [INCREMENTS]]] */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line each, so that all the sharing is true, wherever a compiler puts them. */
static _Alignas(64) pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(64) long counter;
static _Alignas(64) atomic_long atomic_counter;

static void *count_under_mutex(void *increments) {
    for (long left = *(long *)increments; left > 0; left--) {
        pthread_mutex_lock(&lock);
        counter++;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void *count_atomically(void *increments) {
    for (long left = *(long *)increments; left > 0; left--) {
        atomic_fetch_add(&atomic_counter, 1);
    }
    return NULL;
}

int main(int argc, char **argv) {
    const char *form = argc > 1 ? argv[1] : "mutex";
    long threads = argc > 2 ? strtol(argv[2], NULL, 10) : 4;
    long increments = argc > 3 ? strtol(argv[3], NULL, 10) : 100000;
    if (!(strcmp(form, "mutex") == 0 || strcmp(form, "atomic") == 0) || threads < 1) {
        (void)fputs("usage: counter [mutex|atomic [THREADS [INCREMENTS]]]\n", stderr);
        return 2;
    }
    pthread_t handles[threads];
    for (long t = 0; t < threads; t++) {
        pthread_create(&handles[t], NULL, *form == 'm' ? count_under_mutex : count_atomically,
                       &increments);
    }
    for (long t = 0; t < threads; t++) {
        pthread_join(handles[t], NULL);
    }
    long total = counter + atomic_counter;
    printf("count %ld\n", total);
    return total != threads * increments;
}
