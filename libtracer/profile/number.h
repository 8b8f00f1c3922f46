/* Fractions for programs to read, whatever the host's locale. */
#ifndef TR_PROFILE_NUMBER_H
#define TR_PROFILE_NUMBER_H

#include <stdio.h>

/* Reads back as the same number. What is not finite is NaN, +Inf or -Inf. */
void tr_put_number(FILE *out, double value);

#endif
