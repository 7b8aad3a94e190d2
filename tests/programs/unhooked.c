/* For the plain compiler, and so for Valgrind. The first argument picks what it does. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

typedef struct node {
    struct node *volatile next;
    volatile long weight;
} node;

static volatile int before[100], inside[100], called[100], after[100], own[2][16];
static volatile struct { int x, y; } points[50];
static int atomic;
static jmp_buf escape;

static inline __attribute__((always_inline)) void fill(volatile int *array, int count) {
    for (int i = 0; i < count; i++) {
        array[i] = i;
    }
}

static APART void helper(int leaps) {
    fill(called, 30);
    if (leaps) {
        longjmp(escape, 1);
    }
}

static APART void outlined(int leaps) {
    fill(inside, 20);
    helper(leaps);
}

static inline __attribute__((always_inline)) void inlined(void) {
    fill(inside, 7);
    helper(0);
}

static void use_the_heap(void) {
    volatile int *large = calloc(1 << 20, sizeof *large);
    void *aligned = NULL;
    node *list = NULL;
    fill(large, 40);
    if (posix_memalign(&aligned, 64, 256) == 0) {
        fill(aligned, 41);
    }
    for (int i = 0; i < 10; i++) {
        node *fresh = malloc(sizeof *fresh);
        fresh->next = list;
        list = fresh;
    }
    for (node *at = list; at; at = at->next) {
        at->weight = 1;
    }
    _exit(0); /* since freeing a block would write to it */
}

static void reuse_memory(void) {
    volatile int *freed = malloc(4000);
    volatile int *moved = malloc(8000);
    volatile int *fence = malloc(16);
    fill(freed, 11);
    fill(moved, 12);
    fill(fence, 1);
    free((void *)freed);
    volatile int *cleared = calloc(1, 4000);
    fill(cleared, 13);
    volatile int *grown = realloc((void *)moved, 16000);
    fill(grown, 14);
    volatile int *last = calloc(1, 8000);
    fill(last, 15);
    _exit(0);
}

static void *work(void *row) {
    fill(row, 16);
    __atomic_fetch_add(&atomic, 1, __ATOMIC_SEQ_CST);
    return NULL;
}

static APART void use_threads(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, work, (void *)own[i]);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    fill(before, 10);
    if (!setjmp(escape)) {
        outlined(strcmp(mode, "leap") == 0);
    }
    inlined();
    for (int i = 0; i < 50; i++) {
        points[i].y = points[i].x;
    }
    if (strcmp(mode, "heap") == 0) {
        use_the_heap();
    } else if (strcmp(mode, "reuse") == 0) {
        reuse_memory();
    } else if (strcmp(mode, "threads") == 0) {
        use_threads();
    } else if (strcmp(mode, "crash") == 0) {
        (void)raise(SIGSEGV);
    } else if (strcmp(mode, "fork") == 0 && fork() == 0) {
        fill(after, 100);
        _exit(0);
    } else if (strcmp(mode, "wait") == 0) {
        puts("waiting");
        (void)fflush(stdout);
        pause();
    }
    wait(NULL);
    fill(after, 40);
    return 0;
}
