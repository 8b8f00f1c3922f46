libtracer_libcore_la_SOURCES += libtracer/otf/otf.h
