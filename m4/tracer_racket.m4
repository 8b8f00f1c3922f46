# The Racket binding is built if Racket 8.7 or later is found.
AC_DEFUN([TRACER_RACKET], [
AC_ARG_ENABLE([racket],
  [AS_HELP_STRING([--disable-racket], [leave out the Racket binding])], [], [enable_racket=auto])
AC_ARG_WITH([racketdir],
  [AS_HELP_STRING([--with-racketdir=DIR],
    [install the Racket collections in DIR @<:@LIBDIR/tracer/racket@:>@])],
  [racketdir=$withval], [racketdir='${libdir}/tracer/racket'])
AC_SUBST([racketdir])
AC_ARG_VAR([RACKET], [the Racket executable])
AC_PATH_PROG([RACKET], [racket])

AS_IF([test "$enable_racket" = no], [tracer_racket="no: --disable-racket"],
  [test "$enable_shared" = no], [tracer_racket="no: it needs the shared library"],
  [test -z "$RACKET"], [tracer_racket="no: racket was not found (Debian: racket)"],
  ["$RACKET" -n -l racket/base -l version/utils -e '(exit (if (version<? (version) "8.7") 1 0))'],
    [tracer_racket=yes],
  [tracer_racket="no: Racket 8.7 or later is needed"])
AS_IF([test "$enable_racket" = yes && test "$tracer_racket" != yes],
  [AC_MSG_ERROR([the Racket binding cannot be built:${tracer_racket@%:@no:}])])

AM_CONDITIONAL([HAVE_RACKET], [test "$tracer_racket" = yes])
AM_CONDITIONAL([HAVE_TYPED_RACKET], [test "$tracer_racket" = yes &&
  "$RACKET" -n -l racket/base -e '(void (collection-path "typed-racket"))' 2>/dev/null])
TRACER_SUMMARY([Racket binding], [$tracer_racket])
])
