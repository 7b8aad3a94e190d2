/* A config for a computer's own caches, from what Linux says of them. */
#pragma once

#include "base/text_buffer.h"

#define CS_HOST_CPU "/sys/devices/system/cpu/cpu0"

/* `cpu` is one processor's folder in sysfs, or a copy of it. */
bool cs_host_config(const char *cpu, cs_text *yaml, cs_error *error);
