# TRACER_MPI_KIND(NAME, MACRO, LABEL)
# Looks among the compiler wrappers for one whose mpi.h defines MACRO, and sets MPI_NAME_CFLAGS.
AC_DEFUN([TRACER_MPI_KIND], [
AC_MSG_CHECKING([for $3])
tracer_found=no
tracer_saved_CPPFLAGS=$CPPFLAGS
for tracer_wrapper in $tracer_wrappers; do
  MPI_$1_CFLAGS=$($tracer_wrapper -show 2>/dev/null | tr ' ' '\n' | sed -n 's/^-I/-isystem /p' | tr '\n' ' ')
  CPPFLAGS="$tracer_saved_CPPFLAGS $MPI_$1_CFLAGS"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
#if !defined $2 || MPI_VERSION < 3
#error another MPI
#endif]])], [tracer_found=$tracer_wrapper; break])
done
CPPFLAGS=$tracer_saved_CPPFLAGS
AC_MSG_RESULT([$tracer_found])
AS_IF([test "$tracer_found" != no], [tracer_mpi="${tracer_mpi:+$tracer_mpi and }$3"])
AC_SUBST([MPI_$1_CFLAGS])
AM_CONDITIONAL([HAVE_MPI_$1], [test "$tracer_found" != no])
])

# libtracer-mpi gets a module for each kind of MPI that is there. It needs only their headers.
AC_DEFUN([TRACER_MPI], [
AC_ARG_VAR([MPICC], [MPI's compiler wrappers, with spaces between, or "no"])
tracer_mpi=
tracer_wrappers=${MPICC-mpicc mpicc.openmpi mpicc.mpich}
tracer_no_mpi="mpicc was not found (Debian: libopenmpi-dev or libmpich-dev)"
AS_IF([test $tracer_os != linux], [tracer_wrappers= tracer_no_mpi="it is for Linux only"],
  [test "$enable_shared" = no], [tracer_wrappers= tracer_no_mpi="it is a shared library"],
  [test "$MPICC" = no], [tracer_wrappers= tracer_no_mpi="MPICC=no was given"])
TRACER_MPI_KIND([OPENMPI], [OPEN_MPI], [Open MPI])
TRACER_MPI_KIND([MPICH], [MPICH_VERSION], [MPICH])
AM_CONDITIONAL([HAVE_MPI], [test -n "$tracer_mpi"])
AS_IF([test -n "$tracer_mpi"], [tracer_mpi="yes, for $tracer_mpi"], [tracer_mpi="no: $tracer_no_mpi"])
TRACER_SUMMARY([MPI], [$tracer_mpi])

AC_CONFIG_FILES([bindings/mpi/tracer-mpi.pc bindings/mpi/tracer-mpi-uninstalled.pc])
])
