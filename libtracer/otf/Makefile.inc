libtracer_libcore_la_SOURCES += libtracer/otf/classic_files.c
libtracer_libcore_la_SOURCES += libtracer/otf/classic_files.h
libtracer_libcore_la_SOURCES += libtracer/otf/clip.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_annotations.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_annotations.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_archive.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_archive.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_catalog.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_catalog.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_cursor.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_cursor.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_define.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_define.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_define_system.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_definer.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_encoder.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_encoder.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_errors.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_errors.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_events.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_events.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_files.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_files.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_import.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_index.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_index.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_schema.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_schema.h
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_sink.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_source.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_writer.c
libtracer_libcore_la_SOURCES += libtracer/otf/otf2_writer.h
libtracer_libcore_la_SOURCES += libtracer/otf/place.c
libtracer_libcore_la_SOURCES += libtracer/otf/place.h
libtracer_libcore_la_SOURCES += libtracer/otf/refs.c
libtracer_libcore_la_SOURCES += libtracer/otf/refs.h
libtracer_libcore_la_SOURCES += libtracer/otf/stage.c
libtracer_libcore_la_SOURCES += libtracer/otf/stage.h
libtracer_libcore_la_SOURCES += libtracer/otf/totals.h

if HAVE_LIBOTF
libtracer_libcore_la_SOURCES += libtracer/otf/classic_define.c
libtracer_libcore_la_SOURCES += libtracer/otf/classic_define.h
libtracer_libcore_la_SOURCES += libtracer/otf/classic_seekable.c
libtracer_libcore_la_SOURCES += libtracer/otf/classic_seekable.h
libtracer_libcore_la_SOURCES += libtracer/otf/classic_sink.c
else
libtracer_libcore_la_SOURCES += libtracer/otf/classic_absent.c
endif

UNIT_TESTS += tests/unit/otf_replace
UNIT_TESTS += tests/unit/otf_round_trip
EXTRA_DIST += tests/unit/otf_script.h m4/otf2_chunks.c
SCENARIO_TESTS += tests/scenario/test_merge.py
SCENARIO_TESTS += tests/scenario/test_mpi.py
SCENARIO_TESTS += tests/scenario/test_otf.py
SCENARIO_TESTS += tests/scenario/test_run.py
