"""Archives of a writer that is not ours, whose every time is chosen by the test."""

import contextlib

import otf2


@contextlib.contextmanager
def foreign_archive(folder, host="node", process="program", ticks_per_second=10**9):
    """Writes FOLDER/traces.otf2. Yields its definitions and the writer of its one thread."""
    with otf2.writer.open(str(folder), timer_resolution=ticks_per_second) as archive:
        definitions = archive.definitions
        node = definitions.system_tree_node(host, parent=definitions.system_tree_node("cluster"))
        group = definitions.location_group(process, system_tree_parent=node)
        yield definitions, archive.event_writer("thread", group=group)


def write_slices(folder, slices, **where):
    """An archive of slices, each (name, begin, end), that follow one another."""
    with foreign_archive(folder, **where) as (definitions, thread):
        for name, begin, end in slices:
            thread.enter(begin, definitions.region(name))
            thread.leave(end, definitions.region(name))
