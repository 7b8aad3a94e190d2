/* Matrix multiply in three loop orders, and blocked. Threads share out the rows.
 *
 * In jki they share out the columns, so that each still walks down whole ones.
 *
 * usage: matmul [ijk|ikj|jki|blocked [N [THREADS]]] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 32 };

typedef void multiplier(long n, long first, long end, const double *a, const double *b,
                        double *restrict c);

static void ijk(long n, long first, long end, const double *a, const double *b,
                double *restrict c) {
    for (long i = first; i < end; i++) {
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++) {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

static void ikj(long n, long first, long end, const double *a, const double *b,
                double *restrict c) {
    for (long i = first; i < end; i++) {
        for (long k = 0; k < n; k++) {
            for (long j = 0; j < n; j++) {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

static void jki(long n, long first, long end, const double *a, const double *b,
                double *restrict c) {
    for (long j = first; j < end; j++) {
        for (long k = 0; k < n; k++) {
            for (long i = 0; i < n; i++) {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

static void blocked(long n, long first, long end, const double *a, const double *b,
                    double *restrict c) {
    for (long top = 0; top < n; top += BLOCK) {
        for (long left = 0; left < n; left += BLOCK) {
            long bottom = top + BLOCK < n ? top + BLOCK : n;
            long right = left + BLOCK < n ? left + BLOCK : n;
            for (long i = first; i < end; i++) {
                for (long k = top; k < bottom; k++) {
                    for (long j = left; j < right; j++) {
                        c[i * n + j] += a[i * n + k] * b[k * n + j];
                    }
                }
            }
        }
    }
}

static multiplier *multiply;
static long size, team;
static double *a, *b, *c;

static void *multiply_rows(void *argument) {
    long id = *(long *)argument;
    multiply(size, size * id / team, size * (id + 1) / team, a, b, c);
    return NULL;
}

static multiplier *multiplier_named(const char *form) {
    return strcmp(form, "ijk") == 0       ? ijk
           : strcmp(form, "ikj") == 0     ? ikj
           : strcmp(form, "jki") == 0     ? jki
           : strcmp(form, "blocked") == 0 ? blocked
                                          : NULL;
}

int main(int argc, char **argv) {
    const char *form = argc > 1 ? argv[1] : "ijk";
    long n = argc > 2 ? strtol(argv[2], NULL, 10) : 256;
    long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    if (!multiplier_named(form) || n < 1 || threads < 1) {
        (void)fputs("usage: matmul [ijk|ikj|jki|blocked [N [THREADS]]]\n", stderr);
        return 2;
    }
    multiply = multiplier_named(form);
    size = n;
    team = threads;
    a = malloc(n * n * sizeof *a);
    b = malloc(n * n * sizeof *b);
    c = calloc(n * n, sizeof *c);
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++) {
            a[i * n + j] = (double)(i + j);
            b[i * n + j] = (double)(i - j);
        }
    }
    pthread_t handles[threads];
    long ids[threads];
    ids[0] = 0;
    for (long t = 1; t < threads; t++) {
        ids[t] = t;
        pthread_create(&handles[t], NULL, multiply_rows, &ids[t]);
    }
    multiply_rows(&ids[0]);
    for (long t = 1; t < threads; t++) {
        pthread_join(handles[t], NULL);
    }

    /* The sum over k of (i + k)(k - j). */
    long ones = n * (n - 1) / 2;
    long squares = (n - 1) * n * (2 * n - 1) / 6;
    long wrong = 0;
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++) {
            wrong += c[i * n + j] != (double)(squares + (i - j) * ones - i * j * n);
        }
    }
    printf("corner %.0f, %ld wrong\n", c[n * n - 1], wrong);
    return wrong != 0;
}
