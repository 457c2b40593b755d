/* Memory for the runtime's own records, which is never freed. */
#pragma once

#include <stddef.h>

/* Zeroed, and aligned to a power of two. Null if there is none. Needs the runtime's lock. */
void *memory_take(size_t bytes, size_t alignment);

#define MEMORY_NEW(type) ((type *)memory_take(sizeof(type), _Alignof(type)))
