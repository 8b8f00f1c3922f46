# The man page is made from the command's own --help, which a cross build cannot run.
if !CROSS_COMPILING
nodist_man_MANS = tools/tracer.1
endif
CLEANFILES += tools/tracer.1
EXTRA_DIST += tools/manual/tracer.1.in tools/manual/help-to-man.awk tools/manual/tracer.bash

tools/tracer.1: tools/manual/tracer.1.in tools/manual/help-to-man.awk tools/tracer$(EXEEXT)
	$(AM_V_GEN)tools/tracer --help >$@.help
	$(AM_V_at)for name in $$(sed -n '/^Commands:/,/^$$/s/^  \([a-z][a-z]*\) .*/\1/p' $@.help); do \
	    tools/tracer $$name --help | $(AWK) -f $(srcdir)/tools/manual/help-to-man.awk || exit; \
	done >$@.commands
	$(AM_V_at)sed -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]docdir@|$(docdir)|' \
	    -e '/^[@]COMMANDS@$$/r $@.commands' -e '/^[@]COMMANDS@$$/d' \
	    $(srcdir)/tools/manual/tracer.1.in >$@
	$(AM_V_at)rm $@.help $@.commands

completiondir = $(datadir)/bash-completion/completions

# The manual and all that it links to keep their places, so that the links work.
MANUAL_PATTERNS = README.md LICENSE docs/*.md docs/*.png libtracer/include/tracer.h \
	libtracer/journal/format.h examples/*.c examples/*.ml examples/*.rkt examples/*.sh \
	examples/compiler/*.rkt examples/compiler/*.sh examples/compiler/*.tiny
MANUAL_FILES = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(MANUAL_PATTERNS))))

INSTALL_LOCAL += install-manual
install-manual:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)"
	$(INSTALL_DATA) $(srcdir)/tools/manual/tracer.bash "$(DESTDIR)$(completiondir)/tracer"
	for file in $(MANUAL_FILES); do \
	    case $$file in *.sh) mode=755 ;; *) mode=644 ;; esac; \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname $$file)" && \
	    $(INSTALL) -m $$mode $(srcdir)/$$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

UNINSTALL_LOCAL += uninstall-manual
uninstall-manual:
	rm -f "$(DESTDIR)$(completiondir)/tracer"
	test ! -d "$(DESTDIR)$(docdir)" || { cd "$(DESTDIR)$(docdir)" && rm -f $(MANUAL_FILES) && \
	    { rmdir -p $(sort $(dir $(MANUAL_FILES))) 2>/dev/null || :; }; }

SCENARIO_TESTS += tests/scenario/test_help.py
