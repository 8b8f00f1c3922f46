/* A threshold of the Nagios plugin guidelines: [@][START:]END. */
#ifndef TOOLS_STATS_RANGE_H
#define TOOLS_STATS_RANGE_H

#include <stdbool.h>

/* Zeros are one that was not given, and never alerts. */
typedef struct {
    bool given;
    bool inside; /* it alerts for a value from start to end, and not for one outside */
    double start, end;
} nagios_range;

/* An option's value, or an exit that says what is wrong with it. */
nagios_range range_parse(const char *option, const char *value);

bool range_alerts(nagios_range range, double value);

typedef struct {
    char text[96];
} range_text;

/* As performance data has it: with no exponent, and "" if it was not given. */
range_text range_format(nagios_range range);

#endif
