#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *tr_alloc(size_t count, size_t size)
{
    void *memory = calloc(TR_MAX(count, 1), TR_MAX(size, 1));
    if (!memory)
        tr_fail_memory();
    return memory;
}

char *tr_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = tr_alloc(size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

char *tr_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return text;
    tr_fail_memory();
    return NULL;
}

int tr_grow(void *array_address, size_t *capacity, size_t needed, size_t size)
{
    size_t room = TR_MAX(needed, TR_MAX(2 * *capacity, 4));
    if (room > PTRDIFF_MAX / size)
        return tr_fail_memory();

    char *array;
    memcpy(&array, array_address, sizeof array);
    array = realloc(array, room * size);
    if (!array)
        return tr_fail_memory();
    memset(array + *capacity * size, 0, (room - *capacity) * size);
    memcpy(array_address, &array, sizeof array);
    *capacity = room;
    return 0;
}
