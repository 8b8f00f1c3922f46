# All of the command but main, so that the unit tests can link it too.
noinst_LTLIBRARIES += tools/libtools.la
tools_libtools_la_LIBADD = $(JANSSON_LIBS) $(LIBDW_LIBS) -lm
tools_libtools_la_SOURCES =

tools_libtools_la_SOURCES += tools/cli.h
tools_libtools_la_SOURCES += tools/input.h

#bin_PROGRAMS += tools/tracer
#tools_tracer_SOURCES = tools/main.c
#tools_tracer_LDADD = tools/libtools.la libtracer/libcore.la
tools_libtools_la_SOURCES += tools/diff.c
tools_libtools_la_SOURCES += tools/diff/json.c
tools_libtools_la_SOURCES += tools/diff/ledger.c
tools_libtools_la_SOURCES += tools/diff/ledger.h
tools_libtools_la_SOURCES += tools/diff/statistics.c
tools_libtools_la_SOURCES += tools/diff/statistics.h
tools_libtools_la_SOURCES += tools/diff/text.c
tools_libtools_la_SOURCES += tools/diff/verdict.c
tools_libtools_la_SOURCES += tools/diff/verdict.h
