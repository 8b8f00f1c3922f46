# All of the command but main, so that the unit tests can link it too.
noinst_LTLIBRARIES += tools/libtools.la
tools_libtools_la_LIBADD = $(JANSSON_LIBS) $(LIBDW_LIBS) -lm
tools_libtools_la_SOURCES =

tools_libtools_la_SOURCES += tools/cli.h
tools_libtools_la_SOURCES += tools/input.h

#bin_PROGRAMS += tools/tracer
#tools_tracer_SOURCES = tools/main.c
#tools_tracer_LDADD = tools/libtools.la libtracer/libcore.la
