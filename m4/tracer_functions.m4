# libtracer-functions needs the symbolizer, and the C++ runtime to pass catches on to.
AC_DEFUN([TRACER_FUNCTIONS], [
AC_REQUIRE([TRACER_SYMBOLS])
AS_IF([test $tracer_os != linux], [tracer_functions="no: it is for Linux only"],
  [test "$enable_shared" = no], [tracer_functions="no: it is a shared library"],
  [test -n "$tracer_no_symbols"], [tracer_functions="no: $tracer_no_symbols"],
  [AC_CHECK_LIB([stdc++], [__cxa_begin_catch], [tracer_functions=yes],
    [tracer_functions="no: libstdc++ was not found (Debian: g++)"])])
AS_IF([test "$tracer_functions" = yes],
  [AC_DEFINE([HAVE_FUNCTIONS], [1], [Define if libtracer-functions is built.])])
AM_CONDITIONAL([HAVE_FUNCTIONS], [test "$tracer_functions" = yes])
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64 && test "${host_os%x32}" = "$host_os"])
AM_CONDITIONAL([HOST_AARCH64], [test "$host_cpu" = aarch64])
TRACER_SUMMARY([-finstrument-functions], [$tracer_functions])

AC_CONFIG_FILES([bindings/functions/tracer-functions.pc
  bindings/functions/tracer-functions-uninstalled.pc])
])
