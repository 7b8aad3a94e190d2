/* Visual Studio writes a launch as kernel << <1, 32 >> > (), which nvcc takes and clang does not.
 */
#ifndef RECORD_CUDA_CHEVRONS_H
#define RECORD_CUDA_CHEVRONS_H

#include <stdbool.h>

/* Closes up the brackets of each launch, and moves nothing else. True if it closed any. */
bool cuda_join_chevrons(char *source);

#endif
