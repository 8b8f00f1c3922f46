# TRACER_SUMMARY(PART, RESULT)
# Adds a line to what configure prints last. RESULT is "yes", or "no" with the cause and the cure.
AC_DEFUN([TRACER_SUMMARY], [
tracer_summary="$tracer_summary
$(printf '  %-26s %s' "$1" "$2")"
])

AC_DEFUN([TRACER_PRINT_SUMMARY], [
AC_MSG_RESULT([
$PACKAGE_STRING will be installed under $prefix, with:
$tracer_summary
])
])
