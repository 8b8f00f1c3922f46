MPI_MODULE_FILES = \
	bindings/mpi/call.h bindings/mpi/calls.h \
	bindings/mpi/clocks.c bindings/mpi/clocks.h \
	bindings/mpi/collectives.c bindings/mpi/collectives.h \
	bindings/mpi/communicators.c bindings/mpi/communicators.h \
	bindings/mpi/completion.c bindings/mpi/completion.h \
	bindings/mpi/groups.c bindings/mpi/groups.h \
	bindings/mpi/job.c bindings/mpi/job.h \
	bindings/mpi/messages.c bindings/mpi/messages.h \
	bindings/mpi/requests.c bindings/mpi/requests.h \
	bindings/mpi/wrappers.c
# A module is linked with no MPI: it uses the one that the process has, whatever that is called.
MPI_MODULE_FLAGS = $(AM_LDFLAGS) -module -shared -avoid-version $(GUEST_LDFLAGS)

if HAVE_MPI
lib_LTLIBRARIES += bindings/mpi/libtracer-mpi.la
pkgconfig_DATA += bindings/mpi/tracer-mpi.pc
endif
bindings_mpi_libtracer_mpi_la_SOURCES = bindings/mpi/calls.h bindings/mpi/dispatch.c
bindings_mpi_libtracer_mpi_la_LIBADD = -ldl
bindings_mpi_libtracer_mpi_la_LDFLAGS = $(AM_LDFLAGS) -shared -version-info 1:0:0 $(GUEST_LDFLAGS)

if HAVE_MPI_OPENMPI
lib_LTLIBRARIES += bindings/mpi/libtracer-mpi-openmpi.la
endif
bindings_mpi_libtracer_mpi_openmpi_la_SOURCES = $(MPI_MODULE_FILES)
bindings_mpi_libtracer_mpi_openmpi_la_CFLAGS = $(AM_CFLAGS) -fno-plt $(MPI_OPENMPI_CFLAGS)
bindings_mpi_libtracer_mpi_openmpi_la_LIBADD = libtracer/libtracer.la
bindings_mpi_libtracer_mpi_openmpi_la_LDFLAGS = $(MPI_MODULE_FLAGS)

if HAVE_MPI_MPICH
lib_LTLIBRARIES += bindings/mpi/libtracer-mpi-mpich.la
endif
bindings_mpi_libtracer_mpi_mpich_la_SOURCES = $(MPI_MODULE_FILES)
bindings_mpi_libtracer_mpi_mpich_la_CFLAGS = $(AM_CFLAGS) -fno-plt $(MPI_MPICH_CFLAGS)
bindings_mpi_libtracer_mpi_mpich_la_LIBADD = libtracer/libtracer.la
bindings_mpi_libtracer_mpi_mpich_la_LDFLAGS = $(MPI_MODULE_FLAGS)

SCENARIO_TESTS += tests/scenario/test_mpi.py
SCENARIO_TESTS += tests/scenario/test_mpi_jobs.py
