#include "sampler/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t with_control_page(size_t size)
{
    return size + (size_t)sysconf(_SC_PAGESIZE);
}

bool ring_map(ring *self, int fd, size_t size)
{
    void *memory = mmap(NULL, with_control_page(size), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return false;
    *self = (ring){memory, size, fd};
    return true;
}

void ring_unmap(ring *self)
{
    if (self->control)
        munmap(self->control, with_control_page(self->size));
    *self = (ring){0};
}

/* Records are made of whole words, so no word wraps around. */
static const void *at(const ring *self, size_t offset)
{
    const char *data = (const char *)self->control + self->control->data_offset;
    return data + ((self->control->data_tail + offset) & (self->size - 1));
}

const struct perf_event_header *ring_peek(const ring *self)
{
    if (!self->control)
        return NULL;
    /* Acquire: pairs with the kernel's barrier between writing a record and moving the head. */
    uint64_t head = __atomic_load_n(&self->control->data_head, __ATOMIC_ACQUIRE);
    return head == self->control->data_tail ? NULL : at(self, 0);
}

uint64_t ring_word(const ring *self, size_t index)
{
    return *(const uint64_t *)at(self, index * sizeof(uint64_t));
}

const void *ring_record(const ring *self, uint64_t room[RING_RECORD_LIMIT / sizeof(uint64_t)])
{
    const struct perf_event_header *header = at(self, 0);
    size_t until_end = self->size - (self->control->data_tail & (self->size - 1));
    if (header->size <= until_end)
        return header;
    memcpy(room, header, until_end);
    memcpy((char *)room + until_end, at(self, until_end), header->size - until_end);
    return room;
}

void ring_drop(ring *self)
{
    const struct perf_event_header *header = at(self, 0);
    /* Release: the record has been read before the kernel may see that its room is free. */
    __atomic_store_n(&self->control->data_tail, self->control->data_tail + header->size,
                     __ATOMIC_RELEASE);
}
