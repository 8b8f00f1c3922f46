dnl libotf2 exports this function, but declares it in no header.
AC_DEFUN([TRACER_OTF], [
tracer_saved_LIBS=$LIBS
LIBS="$OTF2_LIBS $LIBS"
AC_CHECK_FUNCS([otf2_archive_set_trace_id])
LIBS=$tracer_saved_LIBS
])
