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
MANUAL_PAGES = $(wildcard $(srcdir)/docs/*.md)

INSTALL_LOCAL += install-manual
install-manual:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)" "$(DESTDIR)$(docdir)"
	$(INSTALL_DATA) $(srcdir)/tools/manual/tracer.bash "$(DESTDIR)$(completiondir)/tracer"
	$(INSTALL_DATA) $(MANUAL_PAGES) $(srcdir)/LICENSE "$(DESTDIR)$(docdir)"

UNINSTALL_LOCAL += uninstall-manual
uninstall-manual:
	rm -f "$(DESTDIR)$(completiondir)/tracer"
	for page in $(notdir $(MANUAL_PAGES)) LICENSE; do rm -f "$(DESTDIR)$(docdir)/$$page"; done

SCENARIO_TESTS += tests/scenario/test_help.py
