# The sampler needs Linux, libdw, a processor that it knows, and the C++ runtime's demangler.
AC_DEFUN([TRACER_SAMPLER], [
tracer_no_sampler=
AS_CASE([$host_cpu-$host_os],
  [x86_64-linux*x32], [tracer_no_sampler="it needs a 64-bit build"],
  [x86_64-linux* | aarch64-linux*], [],
  [*-linux*], [tracer_no_sampler="it needs x86-64 or AArch64"],
  [tracer_no_sampler="it needs Linux"])
AS_IF([test -z "$tracer_no_sampler" && test $have_libdw != yes],
  [tracer_no_sampler="it needs libdw (Debian: libdw-dev)"])

AS_IF([test -z "$tracer_no_sampler"], [
  PKG_CHECK_MODULES([LIBELF], [libelf], [],
    [tracer_no_sampler="it needs libelf (Debian: libelf-dev)"])
  # libsupc++ is the small static part of libstdc++, which no other subcommand should have to load.
  tracer_saved_libs=$LIBS
  LIBS=
  AC_SEARCH_LIBS([__cxa_demangle], [supc++ stdc++ c++abi], [DEMANGLE_LIBS=$LIBS],
    [tracer_no_sampler="it needs the C++ runtime for demangling (Debian: g++)"])
  LIBS=$tracer_saved_libs
])
AC_SUBST([DEMANGLE_LIBS])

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
