"""The function hooks and the sampler give a function the same name, group, file and line."""

import os
from pathlib import Path

import pytest

from support import built_with, report, require, run, tracer
from support.hooks import TRACED, build, calls, require_hooks, unsanitized

require_hooks()
if not built_with("sampler"):
    pytest.skip("built without the sampler", allow_module_level=True)
pytestmark = unsanitized

SPIN = "for (volatile int i = 0; i < 60000000; i++) continue;"
WORK = f"/* work.c */\nvoid work(void)\n{{\n    {SPIN}\n}}\n"
CALLER = "void work(void);\nvoid (*volatile pointer)(void);\nint main(void) { pointer = work; work(); }\n"


def places(name, *command):
    """The group, file's name and line of the one row with that name, which both must agree on."""
    tracer("run", "--sample", "--", *command)
    found = {kind: [(row["group"], row["file"], row["line"]) for row in report("trace")["phases"]
                    if (row["name"], row["kind"]) == (name, kind) and not row["group"].startswith("libtracer")]
             for kind in ("recorded", "sampled")}
    assert found["recorded"] == found["sampled"]
    [(group, file, line)] = found["recorded"]
    return group, Path(file).name, line


def library(name, *flags):
    Path("work.c").write_text(WORK)
    run("gcc", "-g", "-shared", "-fPIC", "-finstrument-functions", "-o", name, "work.c", *flags)


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-g -gsplit-dwarf"), ("gcc", "-gdwarf-4 -gsplit-dwarf"), ("clang", "-g -gsplit-dwarf"),
    ("gcc", "-g -O2 -flto -fno-inline"), ("gcc", "-g -gz"),
])
def test_debug_information_in_any_form(compiler, flags):
    Path("work.c").write_text(WORK)
    Path("main.c").write_text(CALLER)
    run(require(compiler), "-c", *flags.split(), "-finstrument-functions", "work.c")
    assert places("work", build(compiler, "main.c", "work.o", *flags.split())) == ("program", "work.c", 2)


def test_a_debug_link_with_no_build_id():
    Path("both.c").write_text(WORK + CALLER)
    build("gcc", "both.c", "-g", "-Wl,--build-id=none")
    run("objcopy", "--only-keep-debug", "program", "program.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program")
    assert places("work", "./program") == ("program", "both.c", 2)


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]], ids=["pie", "with a stub for an address"])
def test_a_library_that_is_found_through_its_links(flags):
    library("libwork.so.1.2.3", "-Wl,-soname,libwork.so.1")
    os.symlink("libwork.so.1.2.3", "libwork.so.1")
    Path("main.c").write_text(CALLER)
    program = build("gcc", "main.c", "libwork.so.1", "-Wl,-rpath,$ORIGIN", *flags)
    assert places("work", program) == ("libwork.so.1", "work.c", 2)


@pytest.mark.parametrize("loading, group", [
    ('void *plugin = dlopen("./work.so", RTLD_NOW); chdir("/");', "work.so"),
    ('symlink("work.so", "alias.so"); void *plugin = dlopen("./alias.so", RTLD_NOW);', "work.so"),
    ('int fd = open("work.so", O_RDONLY); char path[40]; sprintf(path, "/proc/self/fd/%d", fd);'
     "void *plugin = dlopen(path, RTLD_NOW); close(fd);", "work.so"),
], ids=["by a relative path", "by a link", "by a descriptor"])
def test_a_plugin_that_is_loaded(loading, group):
    library("work.so")
    Path("main.c").write_text("".join(f"#include <{name}.h>\n" for name in ("dlfcn", "fcntl", "stdio", "unistd")) +
                              f'int main(void) {{ {loading} ((void (*)(void))dlsym(plugin, "work"))(); }}')
    assert places("work", build("gcc", "main.c")) == (group, "work.c", 2)


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fno-pie"]])
def test_the_clones_for_each_processor_are_one_function(flags):
    if os.uname().machine != "x86_64":
        pytest.skip("these targets are x86-64's")
    Path("clones.c").write_text(f'''__attribute__((target_clones("avx2", "default")))
        void work(void) {{ {SPIN} }}
        int main(void) {{ work(); }}''')
    assert places("work", build("gcc", "clones.c", "-g", "-O2", *flags)) == ("program", "clones.c", 2)


def test_so_are_a_cold_part_and_a_copy_for_a_constant():
    Path("parts.c").write_text(f"""__attribute__((cold, noipa)) void unlikely(void) {{}}
        __attribute__((noinline)) static int work(int unused, int often) {{
            {SPIN} if (often) {{ unlikely(); {SPIN} }} return unused; }}
        int main(int argc, char **argv) {{ return work(0, argc) + work(0, !argv); }}""")
    run("gcc", "-g", "-O3", "-o", "parts", "parts.c")
    assert "work.constprop.0.cold" in run("nm", "parts").stdout
    tracer("run", "--sample", "--", "./parts")
    assert [(row["name"], row["line"]) for row in report("trace")["phases"] if "work" in row["name"]] == [("work", 2)]


def test_fortran_has_the_names_of_its_source():
    Path("heat.f90").write_text("""module solver
        contains
          subroutine relax()
            integer, volatile :: i
            do i = 1, 60000000; end do
          end subroutine
        end module
        subroutine outside()
        end subroutine
        program heat
          use solver
          call relax(); call outside()
        end program""")
    assert places("solver::relax", build("gfortran", "heat.f90", "-g")) == ("program", "heat.f90", 3)
    assert set(row["name"] for row in report("trace")["phases"] if row["kind"] == "recorded") == {
        "main", "heat", "solver::relax", "outside"}


@pytest.mark.parametrize("symbol, name", [
    ("_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"),
    ("_ZN38_$LT$u8$u20$as$u20$core..part..Ord$GT$3cmp17h0123456789abcdefE", "<u8 as core::part::Ord>::cmp"),
    ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"),
])
def test_so_has_rust(symbol, name):
    Path("rust.c").write_text(f'void work(void) __asm__("{symbol}");\n' + WORK + "int main(void) { work(); }")
    assert places(name, build("gcc", "rust.c", "-g")) == ("program", "rust.c", 3)


def test_an_ifuncs_resolver_does_not_stop_the_trace():
    Path("ifunc.c").write_text("""static int plain(void) { return 0; }
        static int (*pick(void))(void) { return plain; }
        int chosen(void) __attribute__((ifunc("pick")));
        int main(void) { return chosen(); }""")
    run(build("gcc", "ifunc.c"), env=TRACED)
    assert calls() == {"main": 1, "plain": 1}


def test_the_cpp_librarys_symbols_are_read_before_any_function_begins():
    Path("greet.cpp").write_text('#include <string>\nint main() { return std::string("hi").size() != 2; }')
    run(build("g++", "greet.cpp", "-O2"), env=TRACED)
    groups = {row["group"] for row in report("trace")["phases"]}
    assert groups - {"tracer"} == {"program", "libstdc++.so.6"} and "(reading symbols)" not in calls()


def test_a_fault_while_symbols_are_read_reaches_the_programs_handler():
    Path("lazy.c").write_text("""#include <signal.h>
        #include <stddef.h>
        #include <sys/mman.h>
        #define UNTRACED __attribute__((no_instrument_function))
        void *__libc_calloc(size_t, size_t);
        static volatile char *page;
        UNTRACED static void allow(int number) { mprotect((void *)page, 1, PROT_WRITE); }
        UNTRACED void *calloc(size_t count, size_t size)
        {
            if (page) { *page = 1; mprotect((void *)page, 1, PROT_NONE); }
            return __libc_calloc(count, size);
        }
        static void first(void) {}
        UNTRACED int main(void)
        {
            void *tracer_default(void);
            tracer_default();
            signal(SIGSEGV, allow);
            page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            first();
            page = NULL;
        }""")
    run(build("gcc", "lazy.c"), env=TRACED)
    assert calls() == {"first": 1}
