/* One line by the Nagios plugin guidelines: a state, a sentence, and performance data. */
#ifndef TOOLS_STATS_NAGIOS_H
#define TOOLS_STATS_NAGIOS_H

#include "profile/summary.h"

typedef enum { NAGIOS_OK, NAGIOS_WARNING, NAGIOS_CRITICAL, NAGIOS_UNKNOWN } nagios_state;

/* GC overhead in percent, above which each state holds; INFINITY for never. */
typedef struct {
    double warn, crit;
} nagios_limits;

/* Each prints the one line of a plugin, and returns its exit status. */
nagios_state nagios_answer(const tr_summary *summary, const tr_health *health,
                           nagios_limits limits);
nagios_state nagios_failure(void); /* says tr_error() */

#endif
