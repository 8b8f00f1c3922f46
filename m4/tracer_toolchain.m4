# TRACER_LINKER_FLAG(VARIABLE, FLAG, [IF-REFUSED])
# Appends FLAG to VARIABLE if the linker takes it.
AC_DEFUN([TRACER_LINKER_FLAG], [
AC_MSG_CHECKING([whether the linker takes $2])
tracer_saved_ldflags=$LDFLAGS
LDFLAGS="$LDFLAGS $2"
AC_LINK_IFELSE([AC_LANG_PROGRAM()],
  [AC_MSG_RESULT([yes]); $1="$$1 $2"],
  [AC_MSG_RESULT([no]); $3])
LDFLAGS=$tracer_saved_ldflags
])

# Warnings, and how the shared libraries are linked on this system.
AC_DEFUN([TRACER_TOOLCHAIN], [
AC_SYS_LARGEFILE
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AS_CASE([$host_os], [darwin*], [tracer_os=darwin], [linux*], [tracer_os=linux],
  [AC_MSG_ERROR([libtracer builds for Linux and macOS, not for $host_os])])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_CONDITIONAL([OS_LINUX], [test $tracer_os = linux])
AM_CONDITIONAL([OS_DARWIN], [test $tracer_os = darwin])

AS_IF([test $tracer_os = linux], [
  TRACER_LINKER_FLAG([AS_NEEDED_LDFLAGS], [-Wl,--as-needed])
  # The background thread and the exit handlers must outlive a dlclose.
  TRACER_LINKER_FLAG([GUEST_LDFLAGS], [-Wl,-z,nodelete])
  # Binding a function at its first call would take kilobytes of the host's stack.
  TRACER_LINKER_FLAG([GUEST_LDFLAGS], [-Wl,-z,now])
])
AC_SUBST([AS_NEEDED_LDFLAGS])
AC_SUBST([GUEST_LDFLAGS])
])
