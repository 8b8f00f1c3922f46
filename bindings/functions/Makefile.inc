if HAVE_FUNCTIONS
lib_LTLIBRARIES += bindings/functions/libtracer-functions.la
pkgconfig_DATA += bindings/functions/tracer-functions.pc
endif

bindings_functions_libtracer_functions_la_SOURCES = \
	bindings/functions/debug_file.c bindings/functions/debug_file.h \
	bindings/functions/demangle.h \
	bindings/functions/epoch.c bindings/functions/epoch.h \
	bindings/functions/functions.c bindings/functions/functions.h \
	bindings/functions/guard.c bindings/functions/guard.h \
	bindings/functions/hooks.c \
	bindings/functions/objects.c bindings/functions/objects.h \
	bindings/functions/pool.c bindings/functions/pool.h \
	bindings/functions/symbols.c bindings/functions/symbols.h
# Link-time optimization would part the hooks from their .symver directives.
bindings_functions_libtracer_functions_la_CFLAGS = $(AM_CFLAGS) -fno-plt -fno-lto
bindings_functions_libtracer_functions_la_LIBADD = \
	libtracer/libtracer.la $(LIBDW_LIBS) -lstdc++ -ldl
bindings_functions_libtracer_functions_la_LDFLAGS = \
	$(AM_LDFLAGS) -shared -version-info 1:0:0 $(GUEST_LDFLAGS) \
	-Wl,--version-script=$(srcdir)/bindings/functions/tracer-functions.map
EXTRA_bindings_functions_libtracer_functions_la_DEPENDENCIES = \
	bindings/functions/tracer-functions.map
EXTRA_DIST += bindings/functions/tracer-functions.map
