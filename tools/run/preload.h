/* Having every process of a command load libtracer-mpi. */
#ifndef TOOLS_RUN_PRELOAD_H
#define TOOLS_RUN_PRELOAD_H

int preload_mpi(char *const *command);

#endif
