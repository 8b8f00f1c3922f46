if HAVE_SYMBOLS
noinst_LTLIBRARIES += symbols/libsymbols.la
endif

symbols_libsymbols_la_SOURCES = \
	symbols/clones.c symbols/clones.h symbols/debug_file.c symbols/debug_file.h symbols/elf.c \
	symbols/name.c symbols/source.c symbols/symbols.h symbols/table.c
symbols_libsymbols_la_LIBADD = $(LIBDW_LIBS) $(LIBELF_LIBS) $(ZLIB_LIBS) -liberty
