# The OCaml binding is built if OCaml 4.13, dune 2.8 and findlib are found; its ppx needs ppxlib.
AC_DEFUN([TRACER_OCAML], [
AC_ARG_ENABLE([ocaml],
  [AS_HELP_STRING([--disable-ocaml], [leave out the OCaml binding])], [], [enable_ocaml=auto])
AC_ARG_WITH([ocamldir],
  [AS_HELP_STRING([--with-ocamldir=DIR],
    [install the OCaml packages in DIR @<:@findlib's folder if it is under PREFIX, else
     LIBDIR/ocaml@:>@])],
  [ocamldir=$withval], [ocamldir=])
AC_ARG_VAR([DUNE], [the dune executable])
AC_ARG_VAR([OCAMLFIND], [the ocamlfind executable])
AC_PATH_PROG([DUNE], [dune])
AC_PATH_PROG([OCAMLFIND], [ocamlfind])

# tracer_version_is MAJOR MINOR COMMAND...: whether it prints that version or a later one.
tracer_version_is() {
  tracer_least=$((${1} * 1000 + ${2}))
  shift 2
  test "$("${@}" 2>/dev/null | awk -F. '{ n = $(1) * 1000 + $(2) } END { print n + 0 }')" -ge $tracer_least
}

AS_IF([test "$enable_ocaml" = no], [tracer_ocaml="no: --disable-ocaml"],
  [test "$enable_shared" = no], [tracer_ocaml="no: it needs the shared library"],
  [test -z "$OCAMLFIND"], [tracer_ocaml="no: ocamlfind was not found (Debian: ocaml ocaml-findlib)"],
  [test -z "$DUNE"], [tracer_ocaml="no: dune was not found (Debian: ocaml-dune)"],
  [! tracer_version_is 4 13 "$OCAMLFIND" ocamlc -version],
    [tracer_ocaml="no: OCaml 4.13 or later is needed (Debian: ocaml)"],
  [! tracer_version_is 2 8 "$DUNE" --version], [tracer_ocaml="no: dune 2.8 or later is needed"],
  [tracer_ocaml=yes])
AS_IF([test "$enable_ocaml" = yes && test "$tracer_ocaml" != yes],
  [AC_MSG_ERROR([the OCaml binding cannot be built:${tracer_ocaml@%:@no:}])])

# The bounds are those of the opam file. ppxlib's syntax tree may change in any release.
tracer_ppxlib_version() { "$OCAMLFIND" query -format %v ppxlib; }
AS_IF([test "$tracer_ocaml" != yes], [tracer_ppx="no: it needs the OCaml binding"],
  [! tracer_ppxlib_version >/dev/null 2>&1],
    [tracer_ppx="no: ppxlib was not found (Debian: libppxlib-ocaml-dev)"],
  [tracer_version_is 0 27 tracer_ppxlib_version && ! tracer_version_is 0 40 tracer_ppxlib_version],
    [tracer_ppx=yes],
  [tracer_ppx="no: it needs ppxlib 0.27 to 0.39, not $(tracer_ppxlib_version)"])
AS_IF([test "$tracer_ppx" = yes], [OCAML_PROFILE=release], [OCAML_PROFILE=without-ppx])
AC_SUBST([OCAML_PROFILE])

AS_IF([test -z "$ocamldir"], [
  tracer_prefix=$prefix
  test "$tracer_prefix" = NONE && tracer_prefix=$ac_default_prefix
  tracer_findlib=$("$OCAMLFIND" printconf destdir 2>/dev/null)
  AS_CASE([$tracer_findlib],
    ["$tracer_prefix"/lib*], [ocamldir='${prefix}'${tracer_findlib@%:@"$tracer_prefix"}],
    [ocamldir='${libdir}/ocaml'])])
AC_SUBST([ocamldir])

AM_CONDITIONAL([HAVE_OCAML], [test "$tracer_ocaml" = yes])
TRACER_SUMMARY([OCaml binding], [$tracer_ocaml])
TRACER_SUMMARY([OCaml ppx], [$tracer_ppx])
AS_IF([test "$tracer_ocaml" != yes], [tracer_lwt="no: it needs the OCaml binding"],
  ["$OCAMLFIND" query lwt >/dev/null 2>&1], [tracer_lwt=yes],
  [tracer_lwt="no: Lwt was not found (Debian: liblwt-ocaml-dev)"])
TRACER_SUMMARY([OCaml tracer.lwt], [$tracer_lwt])
])
