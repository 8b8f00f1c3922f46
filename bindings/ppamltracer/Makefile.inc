lib_LTLIBRARIES += bindings/ppamltracer/libppamltracer.la
bindings_ppamltracer_libppamltracer_la_SOURCES = bindings/ppamltracer/ppamltracer.c
bindings_ppamltracer_libppamltracer_la_LIBADD = libtracer/libtracer.la
bindings_ppamltracer_libppamltracer_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:0 $(GUEST_LDFLAGS)
EXTRA_bindings_ppamltracer_libppamltracer_la_DEPENDENCIES = bindings/ppamltracer/ppamltracer.map
if OS_LINUX
bindings_ppamltracer_libppamltracer_la_LDFLAGS += \
	-Wl,--version-script=$(srcdir)/bindings/ppamltracer/ppamltracer.map
endif
EXTRA_DIST += bindings/ppamltracer/ppamltracer.map

ppamlincludedir = $(includedir)/ppaml
ppamlinclude_HEADERS = bindings/ppamltracer/ppaml/tracer.h
pkgconfig_DATA += bindings/ppamltracer/ppamltracer.pc
