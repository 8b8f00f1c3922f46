# The symbolizer reads files with libdw and libelf, and demangles with libiberty.
AC_DEFUN([TRACER_SYMBOLS], [
tracer_no_symbols=
AS_IF([test $have_libdw != yes], [tracer_no_symbols="it needs libdw (Debian: libdw-dev)"], [
  PKG_CHECK_MODULES([LIBELF], [libelf], [],
    [tracer_no_symbols="it needs libelf (Debian: libelf-dev)"])
  AC_CHECK_LIB([iberty], [rust_demangle_callback], [:],
    [tracer_no_symbols="it needs libiberty (Debian: libiberty-dev)"])
])
AM_CONDITIONAL([HAVE_SYMBOLS], [test -z "$tracer_no_symbols"])
])
