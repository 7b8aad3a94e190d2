/* Optional marks for a program that `cachesim record` traces. When it runs by itself they do
 * nothing.
 *
 *     CACHESIM_NAME(grid, rows * columns * sizeof *grid, "grid");
 *     CACHESIM_BEGIN();
 *     ... only this is recorded, in every thread ...
 *     CACHESIM_END();
 */
#ifndef CACHESIM_MARKS_H
#define CACHESIM_MARKS_H

/* For a program that an ordinary compiler builds. The text tells the recorder, before the program
 * runs, that it must wait for a region. */
#define CACHESIM_REGION_REQUEST 0x43530000UL
#define CACHESIM_NAME_REQUEST 0x43530001UL
#define CACHESIM_REGION_STAMP "cachesim: this program marks a region"

#ifdef CACHESIM_RECORDING
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
void cachesim_mark_region(int inside);
void cachesim_mark_name(const volatile void *start, size_t bytes, const char *name);
#ifdef __cplusplus
}
#endif

/* The section tells the runtime, before main, that recording must wait for a region. */
#define CACHESIM_BEGIN()                                                                           \
    do {                                                                                           \
        __asm__(".pushsection cachesim_regions, \"a\"\n.byte 1\n.popsection");                     \
        cachesim_mark_region(1);                                                                   \
    } while (0)
#define CACHESIM_END() cachesim_mark_region(0)
#define CACHESIM_NAME(start, bytes, name) cachesim_mark_name(start, bytes, name)

#elif defined(__GNUC__) && defined(__linux__) && defined(__LP64__) && !defined(__CUDACC__) &&      \
    (defined(__x86_64__) || defined(__aarch64__))

/* Valgrind knows a request by these rotations, which change nothing. It is plain C89, with no
 * casts, to suit anyone's warnings. */
static __inline__ __attribute__((always_inline)) void cachesim_request(unsigned long request,
                                                                       unsigned long number,
                                                                       const volatile void *start,
                                                                       const char *text) {
    struct {
        unsigned long request, number;
        const volatile void *start;
        const char *text;
        unsigned long unused[2];
    } words;
    words.request = request;
    words.number = number;
    words.start = start;
    words.text = text;
    words.unused[0] = words.unused[1] = 0;
#ifdef __x86_64__
    __asm__ volatile(".byte 0x48,0xc1,0xc7,3, 0x48,0xc1,0xc7,13, 0x48,0xc1,0xc7,61\n"
                     ".byte 0x48,0xc1,0xc7,51, 0x48,0x87,0xdb"
                     :
                     : "a"(&words)
                     : "rdx", "cc", "memory");
#else
    __asm__ volatile("mov x4, %0\nror x12, x12, #3\nror x12, x12, #13\nror x12, x12, #51\n"
                     "ror x12, x12, #61\norr x10, x10, x10"
                     :
                     : "r"(&words)
                     : "x3", "x4", "cc", "memory");
#endif
}

#define CACHESIM_BEGIN() cachesim_request(CACHESIM_REGION_REQUEST, 1, "", CACHESIM_REGION_STAMP)
#define CACHESIM_END() cachesim_request(CACHESIM_REGION_REQUEST, 0, "", "")
#define CACHESIM_NAME(start, bytes, name)                                                          \
    cachesim_request(CACHESIM_NAME_REQUEST, bytes, start, name)

#else
#define CACHESIM_BEGIN() ((void)0)
#define CACHESIM_END() ((void)0)
#define CACHESIM_NAME(start, bytes, name) ((void)0)
#endif

#endif
