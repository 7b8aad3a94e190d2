/* The plain matrix multiply that record.sh times. usage: multiply N */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    size_t n = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    double *a = calloc(3 * n * n, sizeof *a);
    double *b = a + n * n;
    double *c = b + n * n;
    for (size_t i = 0; i < 2 * n * n; i++) {
        a[i] = (double)(i % 7);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            double sum = 0;
            for (size_t k = 0; k < n; k++) {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
    printf("%.0f\n", c[n * n / 2]);
    free(a);
}
