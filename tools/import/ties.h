/* Putting the records of one instant in an order in which they nest, before `nesting` takes them.
 */
#ifndef TOOLS_IMPORT_TIES_H
#define TOOLS_IMPORT_TIES_H

#include "import/nesting.h"

/* The first two members and zeros are a start. */
typedef struct {
    nesting *out;
    bool children_first; /* of two complete events with the same times, the later is the parent */
    struct tied_record *held;
    size_t count, capacity;
    tr_packer contents; /* of those */
} ties;

/* Records come in order of time, and else in that of the file. */
int ties_take(ties *self, const record *taken);

/* Passes on those that are held. */
int ties_flush(ties *self);

void ties_free(ties *self);

#endif
