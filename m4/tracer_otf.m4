AC_DEFUN([TRACER_OTF], [
tracer_saved_cflags=$CFLAGS tracer_saved_libs=$LIBS
CFLAGS="$CFLAGS $OTF2_CFLAGS" LIBS="$OTF2_LIBS $LIBS"

dnl libotf2 exports this function, but declares it in no header.
AC_CHECK_FUNCS([otf2_archive_set_trace_id])

dnl A cross build cannot run the check, and leaves the event files to libotf2.
AC_CACHE_CHECK([whether libotf2's chunks can be stored by hand], [tracer_cv_otf2_chunks], [
  rm -rf conftest.dir
  AC_RUN_IFELSE([AC_LANG_SOURCE([[#include "$srcdir/m4/otf2_chunks.c"]])],
    [tracer_cv_otf2_chunks=yes], [tracer_cv_otf2_chunks=no], [tracer_cv_otf2_chunks=no])
  rm -rf conftest.dir
])
AS_IF([test $tracer_cv_otf2_chunks = yes], [tracer_known=1], [tracer_known=0])
AC_DEFINE_UNQUOTED([HAVE_KNOWN_OTF2_CHUNKS], [$tracer_known],
  [Define to 1 if m4/otf2_chunks.c runs, and else to 0.])

CFLAGS=$tracer_saved_cflags LIBS=$tracer_saved_libs
])
