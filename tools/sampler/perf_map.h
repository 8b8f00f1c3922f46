/* The /tmp/perf-PID.map in which a process names the code that it compiles. */
#ifndef TOOLS_SAMPLER_PERF_MAP_H
#define TOOLS_SAMPLER_PERF_MAP_H

#include <stdio.h>

#include "symbols/symbols.h"

/* Fills an empty table. */
int symbols_from_perf_map(symbol_table *table, FILE *map);

#endif
