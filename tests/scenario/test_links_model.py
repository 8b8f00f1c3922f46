"""Random programs of spans, phases and messages on four threads, against a simple model.

The program's clock is the test's, so every figure must be exact.
"""

import collections
import dataclasses
import random
import signal

import otf2
import pytest

from support import built_with, compile_c, read_trace, report, run, tracer
from support.commands import WAIT

PHASES, CHANNELS, SKIPPED = "ABCD", "abcd", "D"


@dataclasses.dataclass(eq=False)
class Call:
    path: tuple
    parent: "Call"
    begin: int
    is_span: bool
    end: int = None
    children: list = dataclasses.field(default_factory=list)
    notes: int = 0


class Program:
    """Makes up steps for programs/puppet.c, and notes what each should do."""

    def __init__(self, seed, length, crowd):
        self.random = random.Random(seed)
        self.lines, self.calls, self.strays, self.ns, self.thread, self.paused = [], [], [], 0, 0, False
        self.stacks = [[] for _ in range(4)]
        self.spans = [(None, None)]  # by number: its call if it is recorded, and its children's parent
        self.open, self.ends = [], collections.defaultdict(lambda: ([], []))
        steps = [self.begin_span, self.end_span, self.begin_phase, self.end_phase, self.send, self.receive,
                 self.annotate, self.end_again, self.pause]
        for _ in range(length):
            self.ns += self.random.randrange(1, 300) * 10
            if self.random.random() < 0.05:
                self.thread = self.random.randrange(4)
            begins = 30 if len(self.open) < crowd else 10
            self.random.choices(steps, [begins, 20, 10, 12, 10, 10, 2, 0.3, 20 if self.paused else 0.5])[0]()
        self.ns += 10
        self.say(">", 3, 0, 0)  # so that a killed run's last moment is known
        self.ends["d", 0][0].append((self.ns, 0))

    def say(self, letter, a=0, b=0, c=0):
        self.lines.append(f"{self.thread} {self.ns} {ord(letter)} {a} {b} {c}\n")

    def call(self, phase, parent, is_span):
        """The call, or None if it is not recorded; and what its children go under."""
        if self.paused or PHASES[phase] == SKIPPED:
            return None, parent
        made = Call((parent.path if parent else ()) + (PHASES[phase],), parent, self.ns, is_span)
        self.calls.append(made)
        if parent:
            parent.children.append(made)
        return made, made

    def begin_span(self):
        recent = range(max(0, len(self.spans) - 20), len(self.spans))
        parent, phase = self.random.choice([0, self.random.choice(recent)]), self.random.randrange(4)
        self.say("[", len(self.spans), phase, parent)
        self.open.append(len(self.spans))
        self.spans.append(self.call(phase, self.spans[parent][1], True))

    def end_span(self):
        if self.open:
            number = self.open.pop(self.random.randrange(len(self.open)))
            self.say("]", number)
            if call := self.spans[number][0]:
                call.end = self.ns

    def end_again(self):
        number = self.random.randrange(len(self.spans))
        if (call := self.spans[number][0]) and call.end:
            self.say("]", number)
            self.strays.append((self.ns, call.path[-1]))

    def annotate(self):
        if self.open:
            number = self.random.choice(self.open)
            self.say(":", number, 1)
            if call := self.spans[number][0]:
                call.notes += 1

    def begin_phase(self):
        stack, phase = self.stacks[self.thread], self.random.randrange(4)
        if len(stack) < 5:
            self.say("(", phase)
            stack.append((phase, *self.call(phase, stack[-1][2] if stack else None, False)))

    def end_phase(self):
        if self.stacks[self.thread]:
            phase, call, _ = self.stacks[self.thread].pop()
            self.say(")", phase)
            if call:
                call.end = self.ns

    def message(self, letter, side):
        channel, number = self.random.randrange(3), self.random.choice([0, 1, 2 ** 64 - 1, self.random.randrange(50)])
        size = self.random.randrange(1000)
        self.say(letter, channel, number, size)
        self.ends[CHANNELS[channel], number][side].append((self.ns, size))

    def send(self):
        self.message(">", 0)

    def receive(self):
        self.message("<", 1)

    def pause(self):
        self.paused = not self.paused
        self.say("p", int(self.paused))

    def run(self, options="", killed=False):
        if killed:
            self.say("k")
        run(compile_c("puppet"), f"clock=monotonic,skip={SKIPPED},{options}", input="".join(self.lines),
            status=-signal.SIGKILL if killed else 0)
        return self

    def tree(self, start, end):
        """Each path's calls, total and self time."""
        figures = collections.defaultdict(lambda: [0, 0, 0])
        for call in self.calls:
            low, high = max(call.begin, start), min(call.end or self.ns, end)
            if low > high:
                continue
            covered, reached = 0, low
            for child in call.children:
                until = min(child.end or self.ns, high)
                covered += max(0, until - max(child.begin, reached))
                reached = max(reached, until) if child.begin < high else reached
            for i, amount in enumerate([1, high - low, high - low - covered]):
                figures[call.path][i] += amount
        return dict(figures)

    def channels(self, start, end):
        """Each one's messages, bytes, unmatched ends, and the sum and the greatest of its times."""
        figures = {name: [0] * 5 for name in CHANNELS}
        for (name, _), (sends, receives) in self.ends.items():
            own = figures[name]
            for (sent, size), (received, _) in zip(sends, receives):
                if start <= min(sent, received) and max(sent, received) <= end:
                    wait = max(0, received - sent)
                    own[:] = own[0] + 1, own[1] + size, own[2], own[3] + wait, max(own[4], wait)
            own[2] += sum(start <= ns <= end for ns, _ in sends[len(receives):] + receives[len(sends):])
        return figures

    def check(self, result, start=0, end=None):
        end = end or self.ns
        assert tree_of(result) == self.tree(start, end)
        assert channels_of(result) == self.channels(start, end)
        unclosed = collections.Counter(call.path[-1] for call in self.calls if not call.end and end == self.ns)
        strays = collections.Counter(name for ns, name in self.strays if start <= ns <= end)
        assert {row["name"]: (row["unclosed"], row["stray_ends"]) for row in result["repairs"]} == {
            name: (unclosed[name], strays[name]) for name in unclosed + strays}
        assert (result["unclosed"], result["stray_ends"]) == (unclosed.total(), strays.total())
        assert (result["lost_events"], result["damaged_parts"], result["skipped_records"]) == (0, 0, 0)


def tree_of(result):
    paths, figures = {0: ()}, {}
    for node in result["tree"]:
        paths[node["id"]] = paths[node["parent"]] + (node["name"],)
        if node["calls"] and node["name"] != WAIT:
            figures[paths[node["id"]]] = [node["calls"], node["total_ns"], node["self_ns"]]
    return figures


def channels_of(result):
    return {row["name"]: [row[key] for key in ("messages", "bytes", "unmatched", "total_ns", "max_ns")]
            for row in result["channels"]}


def attributes(event):
    return {key.name.removeprefix("tracer:"): value for key, value in (event.attributes or {}).items()}


@pytest.mark.parametrize("seed, crowd", [(1, 5), (2, 60), (3, 200)])
def test_the_archive_as_libotf2_reads_it(seed, crowd):
    program = Program(seed, 4000, crowd).run()
    result, trace = report("out"), read_trace("out")
    program.check(result)

    begins, ends, notes, messages = {}, {}, collections.Counter(), collections.defaultdict(list)
    for location, events in trace.events.items():
        for event in events:
            known, ns = attributes(event), event.time - result["start_ns"]
            kind = event.parameter.name if hasattr(event, "parameter") else type(event).__name__
            if kind in ("Enter", "tracer:span_begin") and known:
                begins[known["id"]] = ns, known.get("parent")
            elif kind in ("Leave", "tracer:span_end") and known:
                ends[known["id"]] = ns
            elif kind == "key":
                notes[known["id"]] += 1
            elif isinstance(event, (otf2.events.MpiSend, otf2.events.MpiRecv)):
                peer = event.communicator.location(event.receiver if kind == "MpiSend" else event.sender)
                route = (location, peer) if kind == "MpiSend" else (peer, location)
                messages[(*route, event.communicator.name, event.msg_tag, known["id"], event.msg_length)].append(kind)
    assert sorted((ns, ends[id], begins[parent][0] if parent else 0, notes[id]) for id, (ns, parent) in begins.items()) == [
        (call.begin, call.end or program.ns, call.parent.begin if call.parent else 0, call.notes)
        for call in program.calls if call.is_span]
    assert [sorted(kinds) for kinds in messages.values()] == [["MpiRecv", "MpiSend"]] * sum(
        row["messages"] for row in result["channels"])
    assert ("more spans" in trace.lanes) == (crowd > 100) and len(trace.lanes) <= 4 + 65


@pytest.mark.parametrize("seed, length", [(4, 2000), (5, 150_000)])
def test_a_kill_loses_nothing(seed, length):
    program = Program(seed, length, 100).run("output=otf2+profile", killed=True)
    program.check(report("out.journal"))
    tracer("recover", "out")
    program.check(report("out.otf2"))
    if built_with("jansson"):
        program.check(report("out.profile.json"))


@pytest.mark.parametrize("seed", [6, 7])
def test_a_stretch_a_copy_and_a_merge(seed):
    program = Program(seed, 6000, 150).run()
    start, end = program.ns // 30 * 10 + 5, program.ns // 15 * 10 + 5
    program.check(report("out", "--from", f"{start}ns", "--until", f"{end}ns"), start, end)
    tracer("convert", "--to", "otf2", "-o", "cut", "--from", f"{start}ns", "--until", f"{end}ns", "out")
    read_trace("cut")
    program.check(report("cut"), start, end)
    program.check(report("cut", "--from", "100000ns"), start + 100000, end)
    tracer("convert", "--to", "otf2", "-o", "copy", "out")
    tracer("merge", "-o", "merged", "copy")
    program.check(report("merged"))


@pytest.mark.skipif(not built_with("jansson"), reason="built without Jansson")
def test_the_flight_recorder_has_the_end_and_its_profile_the_whole():
    program = Program(8, 300_000, 100).run("keep=1M")
    whole, last = report("out.profile.json"), report("out.otf2")
    program.check(whole)
    start = last["start_ns"] - whole["start_ns"]
    assert last["start_dropped"] and 0 < start < program.ns
    times = {path: figures[1:] for path, figures in tree_of(last).items() if figures[1]}
    assert times == {path: figures[1:] for path, figures in program.tree(start, program.ns).items() if figures[1]}
    assert {name: row[:2] for name, row in channels_of(last).items()} == {
        name: row[:2] for name, row in program.channels(start + 1, program.ns).items()}
