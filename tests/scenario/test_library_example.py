"""examples/library.rkt, whose trace the manual's screenshot shows."""

from support import SOURCE, report, run


def test_each_module_that_is_compiled_is_also_compressed():
    run("racket", SOURCE / "examples/library.rkt", env={"TRACER_BASE": "library"})
    groups = report("library", "--by", "group")["by_name"]
    assert groups["modules"]["calls"] == groups["output"]["calls"] > 5
