tools_libtools_la_SOURCES += tools/import/form.c
tools_libtools_la_SOURCES += tools/import/import.h
tools_libtools_la_SOURCES += tools/import/stored.c
tools_libtools_la_SOURCES += tools/import/stored.h
tools_libtools_la_SOURCES += tools/import/text_file.c
tools_libtools_la_SOURCES += tools/import/text_file.h

if HAVE_YAJL
tools_libtools_la_LIBADD += $(YAJL_LIBS)
tools_libtools_la_SOURCES += tools/import/async.c
tools_libtools_la_SOURCES += tools/import/async.h
tools_libtools_la_SOURCES += tools/import/chrome.c
tools_libtools_la_SOURCES += tools/import/foreign.c
tools_libtools_la_SOURCES += tools/import/foreign.h
tools_libtools_la_SOURCES += tools/import/json_stream.c
tools_libtools_la_SOURCES += tools/import/json_stream.h
tools_libtools_la_SOURCES += tools/import/nesting.c
tools_libtools_la_SOURCES += tools/import/nesting.h
tools_libtools_la_SOURCES += tools/import/own.c
tools_libtools_la_SOURCES += tools/import/own.h
tools_libtools_la_SOURCES += tools/import/record.c
tools_libtools_la_SOURCES += tools/import/record.h
tools_libtools_la_SOURCES += tools/import/sorter.c
tools_libtools_la_SOURCES += tools/import/sorter.h
tools_libtools_la_SOURCES += tools/import/threads.c
tools_libtools_la_SOURCES += tools/import/threads.h
tools_libtools_la_SOURCES += tools/import/ties.c
tools_libtools_la_SOURCES += tools/import/ties.h
SCENARIO_TESTS += tests/scenario/test_chrome.py
else
tools_libtools_la_SOURCES += tools/import/absent.c
endif
