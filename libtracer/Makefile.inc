# All of the library, with its internal names, for the command and the unit tests.
noinst_LTLIBRARIES += libtracer/libcore.la
libtracer_libcore_la_LIBADD = $(OTF2_LIBS) $(LIBOTF_LIBS) $(ZLIB_LIBS)
libtracer_libcore_la_SOURCES =

libtracer_libcore_la_SOURCES += libtracer/base/arena.h
libtracer_libcore_la_SOURCES += libtracer/base/bytes.h
libtracer_libcore_la_SOURCES += libtracer/base/clock.h
libtracer_libcore_la_SOURCES += libtracer/base/error.h
libtracer_libcore_la_SOURCES += libtracer/base/files.h
libtracer_libcore_la_SOURCES += libtracer/base/memory.h
libtracer_libcore_la_SOURCES += libtracer/base/text.h
libtracer_libcore_la_SOURCES += libtracer/base/units.h
libtracer_libcore_la_SOURCES += libtracer/stream/stream.h
libtracer_libcore_la_SOURCES += libtracer/stream/trace.h
libtracer_libcore_la_SOURCES += libtracer/record/status.h

lib_LTLIBRARIES += libtracer/libtracer.la
libtracer_libtracer_la_SOURCES =
libtracer_libtracer_la_LIBADD = libtracer/libcore.la
libtracer_libtracer_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:0 $(NODELETE_LDFLAGS)
EXTRA_libtracer_libtracer_la_DEPENDENCIES = libtracer/libtracer.map
if OS_LINUX
libtracer_libtracer_la_LDFLAGS += -Wl,--version-script=$(srcdir)/libtracer/libtracer.map
endif
EXTRA_DIST += libtracer/libtracer.map

include_HEADERS += libtracer/include/tracer.h
pkgconfig_DATA += libtracer/tracer.pc
