ACLOCAL_AMFLAGS = -I m4

LIBRARY_CFLAGS = $(OTF2_CFLAGS) $(ZLIB_CFLAGS) $(LIBOTF_CFLAGS) $(JANSSON_CFLAGS) $(LIBDW_CFLAGS) \
	$(YAJL_CFLAGS) $(CMOCKA_CFLAGS)
AM_CPPFLAGS = -D_GNU_SOURCE -include $(top_builddir)/config.h -I$(top_srcdir)/libtracer/include \
	-I$(top_srcdir)/libtracer -I$(top_srcdir)/tools -I$(top_srcdir) $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)
AM_LDFLAGS = $(AS_NEEDED_LDFLAGS)

# Each area's Makefile.inc adds to these.
bin_PROGRAMS =
bin_SCRIPTS =
include_HEADERS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
pkgconfig_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md bootstrap .clang-format
UNIT_TESTS =
# The longest test comes first, so that the others run beside it.
SCENARIO_TESTS = tests/scenario/test_install.py

# An area that is built by another tool adds its own targets to these.
ALL_LOCAL =
CLEAN_LOCAL =
INSTALL_LOCAL =
UNINSTALL_LOCAL =
LINT_LOCAL =

include libtracer/Makefile.inc
include libtracer/otf/Makefile.inc
include libtracer/profile/Makefile.inc
include symbols/Makefile.inc
include tools/Makefile.inc
include tools/export/Makefile.inc
include tools/import/Makefile.inc
include tools/manual/Makefile.inc
include tools/processes/Makefile.inc
include tools/sampler/Makefile.inc
include tools/viewer/Makefile.inc
include bindings/functions/Makefile.inc
include bindings/mpi/Makefile.inc
include bindings/ocaml/Makefile.inc
include bindings/ppamltracer/Makefile.inc
include bindings/racket/Makefile.inc
include tests/Makefile.inc
include tests/checks/Makefile.inc

all-local: $(ALL_LOCAL)
clean-local: $(CLEAN_LOCAL)
install-data-local: $(INSTALL_LOCAL)
uninstall-local: $(UNINSTALL_LOCAL)
.PHONY: $(ALL_LOCAL) $(CLEAN_LOCAL) $(INSTALL_LOCAL) $(UNINSTALL_LOCAL) $(LINT_LOCAL)

# These folders are shipped whole, less what a build in the source tree leaves in them.
SHIPPED_FOLDERS = docs examples tests/bench tests/checks tests/data tests/fuzz tests/scenario \
	tests/support
dist-hook:
	cd $(srcdir) && tar -cf - --exclude='*.log' --exclude='*.trs' --exclude='*~' \
	    --exclude=__pycache__ --exclude=compiled --exclude=_build --exclude=Makefile.inc \
	    $(SHIPPED_FOLDERS) | (cd $(abs_top_builddir) && tar -xf - -C $(distdir))
