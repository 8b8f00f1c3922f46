/* Streaming gzip compression. */
#ifndef TOOLS_EXPORT_DEFLATER_H
#define TOOLS_EXPORT_DEFLATER_H

#include <stddef.h>

typedef struct deflater deflater;

/* Takes the compressed bytes. Every piece but the last is a whole number of base64 groups. */
typedef void deflater_drain(void *context, const unsigned char *bytes, size_t size);

/* Only this can fail: zlib allocates nothing later. */
deflater *deflater_new(deflater_drain *drain, void *context);

void deflater_write(deflater *gzip, const void *bytes, size_t size);
void deflater_finish(deflater *gzip);

/* Takes NULL. */
void deflater_free(deflater *gzip);

#endif
