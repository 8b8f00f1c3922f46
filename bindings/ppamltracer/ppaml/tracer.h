/* The C interface of ppamltracer, over libtracer. New programs should use <tracer.h>.
 *
 * The caller allocates tracers and phases. Every function returns 0 on success.
 *
 * SPDX-License-Identifier: BSD-3-Clause */
#ifndef PPAML_TRACER_H
#define PPAML_TRACER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The members are the library's own. */
typedef struct ppaml_tracer_t {
    void *handle, *reserved;
} ppaml_tracer_t;

typedef struct ppaml_phase_t {
    void *handle, *reserved;
} ppaml_phase_t;

/* For foreign-function interfaces, which can't use sizeof. */
extern const size_t ppaml_tracer_t_size;
extern const size_t ppaml_phase_t_size;

/* Starts a trace whose files begin with `base`: classic OTF and OTF2.
 * 1: `tracer` is NULL. 2: the trace can't be opened; errno and tracer_error() say why. */
int ppaml_tracer_init(ppaml_tracer_t *tracer, const char *base);

/* The same with $PPAMLTRACER_TRACE_BASE. 5: that is unset or empty. */
int ppaml_tracer_init_from_env(ppaml_tracer_t *tracer);

/* Writes the trace. Its phases may not be started or stopped from then on.
 * 1: the trace couldn't be written. */
int ppaml_tracer_done(ppaml_tracer_t *tracer);

/* The name is copied, and phases of one name add up. 1: the phase couldn't be defined. */
int ppaml_phase_init(ppaml_tracer_t *tracer, ppaml_phase_t *phase, const char *name);
int ppaml_phase_done(ppaml_phase_t *phase);

/* From any thread. A phase may run many times, and inside itself.
 * 2: not recorded, as the phase failed to initialize or is done. */
int ppaml_phase_start(ppaml_phase_t *phase);
int ppaml_phase_stop(ppaml_phase_t *phase);

#ifdef __cplusplus
}
#endif

#endif
