/* What our Chrome JSON has beyond the format, so that it reads back whole. Viewers ignore all of
 * it, and import/own.c reads it. */
#ifndef TOOLS_EXPORT_CHROME_EXTRAS_H
#define TOOLS_EXPORT_CHROME_EXTRAS_H

#include <stdio.h>

#include "stream/event.h"

/* The member "tracerDefinitions": an array with an object for each definition. */
void chrome_put_definitions(FILE *out, const tr_trace *trace);

/* A comma and the member "tracer": the event's kind, its id and the numbers that it carries, as one
 * text. JavaScript would round numbers of 64 bits, so here and above those are all in texts. */
void chrome_put_numbers(FILE *out, const tr_event *event);

#endif
