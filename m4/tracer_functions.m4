# libtracer-functions names functions with libdw, and demangles with the C++ runtime.
AC_DEFUN([TRACER_FUNCTIONS], [
AS_IF([test $tracer_os != linux], [tracer_functions="no: it is for Linux only"],
  [test "$enable_shared" = no], [tracer_functions="no: it is a shared library"],
  [test $have_libdw = no], [tracer_functions="no: it needs libdw (Debian: libdw-dev)"],
  [AC_CHECK_LIB([stdc++], [__cxa_demangle], [tracer_functions=yes],
    [tracer_functions="no: libstdc++ was not found (Debian: g++)"])])
AS_IF([test "$tracer_functions" = yes],
  [AC_DEFINE([HAVE_FUNCTIONS], [1], [Define if libtracer-functions is built.])])
AM_CONDITIONAL([HAVE_FUNCTIONS], [test "$tracer_functions" = yes])
TRACER_SUMMARY([-finstrument-functions], [$tracer_functions])

AC_CONFIG_FILES([bindings/functions/tracer-functions.pc
  bindings/functions/tracer-functions-uninstalled.pc])
])
