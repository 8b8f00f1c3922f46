# The sampler needs Linux, a processor that it knows, and the symbolizer.
AC_DEFUN([TRACER_SAMPLER], [
AC_REQUIRE([TRACER_SYMBOLS])
tracer_no_sampler=$tracer_no_symbols
AS_CASE([$host_cpu-$host_os],
  [x86_64-linux*x32], [tracer_no_sampler="it needs a 64-bit build"],
  [x86_64-linux* | aarch64-linux*], [],
  [*-linux*], [tracer_no_sampler="it needs x86-64 or AArch64"],
  [tracer_no_sampler="it needs Linux"])

AC_DEFINE_UNQUOTED([SAMPLER_ABSENT], ["$tracer_no_sampler"], [Why the sampler is not built, if so.])
AM_CONDITIONAL([HAVE_SAMPLER], [test -z "$tracer_no_sampler"])
AS_IF([test -z "$tracer_no_sampler"], [
  AC_DEFINE([HAVE_SAMPLER], [1], [Define if the stack sampler is built.])
  tracer_result=yes
], [
  tracer_result="no: $tracer_no_sampler"
])
TRACER_SUMMARY([stack sampler], [$tracer_result])
])
