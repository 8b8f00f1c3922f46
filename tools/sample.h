/* What `tracer run --sample` shares with `tracer sample`. */
#ifndef TOOLS_SAMPLE_H
#define TOOLS_SAMPLE_H

/* The value of --rate, or an exit that says what is wrong with it. */
unsigned sample_rate(const char *value);

#endif
