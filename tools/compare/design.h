/* How many runs `tracer compare` makes, and in which order. */
#ifndef TOOLS_COMPARE_DESIGN_H
#define TOOLS_COMPARE_DESIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "diff/statistics.h"

/* A round is one run of each command. Trial rounds show the noise, and are then set aside: to judge
 * by the very runs that looked quiet enough to stop at would raise the rate of false alarms. */
enum { TRIAL_ROUNDS = 4, LEAST_ROUNDS = 6, MOST_ROUNDS = 50 };

/* Enough to find a change of 5% nine times in ten, or one of half the trials' if that is larger;
 * but past LEAST_ROUNDS, no more than fit in ten minutes. */
size_t design_rounds(const estimate *trial, uint64_t round_ns);

/* Whether the new command goes first, for each round: in half of them, chosen by chance. */
void design_order(bool *is_new_first, size_t rounds, unsigned short seed[3]);

#endif
