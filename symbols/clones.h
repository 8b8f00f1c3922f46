/* Compilers split and copy a function, and give each piece its name with a suffix. */
#ifndef SYMBOLS_CLONES_H
#define SYMBOLS_CLONES_H

#include "symbols.h"

/* Gives the pieces the name of their function. */
void clones_rename(symbol_table *table);

#endif
