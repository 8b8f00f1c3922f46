tools_libtools_la_SOURCES += tools/sampler/sampler.h

if HAVE_SAMPLER
tools_libtools_la_LIBADD += symbols/libsymbols.la
tools_libtools_la_SOURCES += tools/sampler/backend.h
tools_libtools_la_SOURCES += tools/sampler/code.c
tools_libtools_la_SOURCES += tools/sampler/code.h
tools_libtools_la_SOURCES += tools/sampler/family.c
tools_libtools_la_SOURCES += tools/sampler/family.h
tools_libtools_la_SOURCES += tools/sampler/lanes.c
tools_libtools_la_SOURCES += tools/sampler/lanes.h
tools_libtools_la_SOURCES += tools/sampler/late_snapshot.c
tools_libtools_la_SOURCES += tools/sampler/late_snapshot.h
tools_libtools_la_SOURCES += tools/sampler/machine.h
tools_libtools_la_SOURCES += tools/sampler/names.c
tools_libtools_la_SOURCES += tools/sampler/names.h
tools_libtools_la_SOURCES += tools/sampler/object.c
tools_libtools_la_SOURCES += tools/sampler/object.h
tools_libtools_la_SOURCES += tools/sampler/ocaml.c
tools_libtools_la_SOURCES += tools/sampler/ocaml.h
tools_libtools_la_SOURCES += tools/sampler/perf.c
tools_libtools_la_SOURCES += tools/sampler/perf_map.c
tools_libtools_la_SOURCES += tools/sampler/perf_map.h
tools_libtools_la_SOURCES += tools/sampler/perf_records.c
tools_libtools_la_SOURCES += tools/sampler/perf_records.h
tools_libtools_la_SOURCES += tools/sampler/ptrace.c
tools_libtools_la_SOURCES += tools/sampler/recording.c
tools_libtools_la_SOURCES += tools/sampler/recording.h
tools_libtools_la_SOURCES += tools/sampler/ring.c
tools_libtools_la_SOURCES += tools/sampler/ring.h
tools_libtools_la_SOURCES += tools/sampler/rule.c
tools_libtools_la_SOURCES += tools/sampler/rule.h
tools_libtools_la_SOURCES += tools/sampler/sampler.c
tools_libtools_la_SOURCES += tools/sampler/snapshot.h
tools_libtools_la_SOURCES += tools/sampler/space.c
tools_libtools_la_SOURCES += tools/sampler/space.h
tools_libtools_la_SOURCES += tools/sampler/spool.c
tools_libtools_la_SOURCES += tools/sampler/spool.h
tools_libtools_la_SOURCES += tools/sampler/stack.h
tools_libtools_la_SOURCES += tools/sampler/tracee.c
tools_libtools_la_SOURCES += tools/sampler/tracee.h
tools_libtools_la_SOURCES += tools/sampler/unwind.c
tools_libtools_la_SOURCES += tools/sampler/unwind.h
UNIT_TESTS += tests/unit/sampler
else
tools_libtools_la_SOURCES += tools/sampler/absent.c
endif

SCENARIO_TESTS += tests/scenario/test_sample.py
SCENARIO_TESTS += tests/scenario/test_sample_attach.py
SCENARIO_TESTS += tests/scenario/test_sample_ocaml.py
