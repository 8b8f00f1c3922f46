/* Users' text, kept as text in each kind of output. */
#ifndef TR_BASE_TEXT_H
#define TR_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t tr_utf8_length(const char *text);

/* Copies `text` with U+FFFD for each invalid byte, and returns the copy's length. With a NULL
 * `out` it only measures. */
size_t tr_utf8_clean(char *out, const char *text);

/* Whether `text`, once cleaned, is `clean`. */
bool tr_utf8_equal(const char *clean, const char *text);

/* Mixes a text into `hash`; start from 0. A text and its cleaned copy hash alike. */
uint32_t tr_hash(uint32_t hash, const char *text);

bool tr_ends_with(const char *text, const char *suffix);

/* A quoted JSON string that is also safe inside an HTML script element. */
void tr_put_json(FILE *out, const char *text);

/* One line that cannot steer a terminal: control characters appear as \n, \x1b or \u202e. */
void tr_put_visible(FILE *out, const char *text);

#endif
