"""The pytest option --tap: results in the Test Anything Protocol, which Automake reads."""

import os


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report results as TAP")


def pytest_configure(config):
    if config.getoption("tap"):
        # TAP takes over standard output. pytest's own account goes to standard error, which
        # Automake keeps in the log.
        capture = config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled():
            stream = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
            os.dup2(2, 1)
        capture.stop_global_capturing()
        capture.start_global_capturing()
        config.pluginmanager.register(TapReporter(stream))


class TapReporter:
    def __init__(self, stream):
        self.stream = stream
        self.count = 0

    def write(self, report):
        self.count += 1
        name = report.nodeid.split("::", 1)[-1].replace("#", "_")
        if hasattr(report, "wasxfail"):
            line = f"not ok {self.count} {name} # TODO {report.wasxfail}"
        elif report.skipped:
            line = f"ok {self.count} {name} # SKIP {report.longrepr[2]}"
        else:
            line = f"{'ok' if report.passed else 'not ok'} {self.count} {name}"
        print(line, file=self.stream)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.write(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.write(report)

    def pytest_sessionfinish(self, session, exitstatus):
        print(f"1..{self.count}", file=self.stream)
        every_file_was_skipped = session.testscollected == 0 and self.count > 0
        if every_file_was_skipped and not session.testsfailed:
            session.exitstatus = 0
