/* A walk down columns, a function with lines in two files, and C++ names for a table to shorten. */
#include <pthread.h>

enum { SIDE = 600, PITCH = 100 };

double sheet[SIDE][PITCH];
volatile double sink;

/* void space::sorter<std::pair<int, long> >::merge<...>(...), and an operator<< of that class. */
void merge(void) __asm__("_ZN5space6sorterISt4pairIilEE5mergeIS1_IS2_S2_EEEvT_S6_");
void shift(void) __asm__("_ZN5space6sorterISt4pairIS1_IilES2_EElsERKS3_");

static inline double cell(int row, int column);

__attribute__((noinline)) void merge(void) {
    for (int column = 0; column < PITCH; column++) {
        for (int row = 0; row < SIDE; row++) {
            sink = cell(row, column);
        }
    }
}

__attribute__((noinline)) void shift(void) {
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < PITCH; column++) {
            sheet[row][column] = row;
        }
    }
}

static void *work(void *unused) {
    shift();
    merge();
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (argc == 1) {
        return work(NULL) != NULL;
    }
    return pthread_create(&thread, NULL, work, argv) || pthread_join(thread, NULL);
}

#line 1 "cell.h"
static inline double cell(int row, int column) {
    return sheet[row][column];
}
