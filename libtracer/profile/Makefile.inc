libtracer_libcore_la_SOURCES += libtracer/profile/profile.h
libtracer_libcore_la_SOURCES += libtracer/profile/summary.h
