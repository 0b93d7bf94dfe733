"""What is supported, what is said elsewhere, and that the pins and the documents agree with it."""

import ast
import importlib
import re
import tomllib
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]
PINS = sorted(ROOT.glob("packaging/requirements*.txt"))

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT / "packaging")
    run, supported, wheels = map(importlib.import_module, ["run", "supported", "check_wheels"])

Machine = supported.Machine
TARGETS = {str(target): target for target in wheels.targets()}
LINUX = TARGETS["Linux on x86-64, glibc 2.34, Python 3.11"]
WINDOWS = TARGETS["Windows on x86-64, Windows 10, Python 3.12"]
INTEL_MAC = TARGETS["macOS on Intel, macOS 13, Python 3.13"]


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (Machine("linux", "x86_64", (2, 36), (3, 10)), "Python 3.11 to 3.15 for Linux"),
        (Machine("win32", "AMD64", (10,), (3, 16)), "this is Python 3.16"),
        (Machine("win32", "ARM64", (10,), (3, 11)), "Python 3.13 to 3.14"),
        (Machine("darwin", "x86_64", (15,), (3, 14)), "Python 3.11 to 3.13 for macOS on Intel"),
        (Machine("darwin", "arm64", (12,), (3, 12)), "macOS 13 or later"),
        (Machine("darwin", "arm64", (13,), (3, 15)), "macOS 14 or later for Python 3.15"),
        (Machine("linux", "x86_64", (2, 31), (3, 12)), "has glibc 2.31"),
        (Machine("linux", "aarch64", (2, 36), (3, 12)), "glibc 2.39 or later"),
        (Machine("linux", "x86_64", (), (3, 12)), "has no glibc"),
        (Machine("linux", "riscv64", (2, 40), (3, 12)), "riscv64"),
        (Machine("linux", "x86_64", (2, 40), (3, 14), standard_python=False), "free-threaded"),
    ],
)
def test_a_machine_with_no_wheels_is_told_why_before_anything_starts(machine, words, monkeypatch):
    monkeypatch.setattr(supported, "this_machine", lambda: machine)
    monkeypatch.setattr(run, "install", lambda *_: pytest.fail("it began to install"))
    with pytest.raises(SystemExit, match=words):
        run.main(["--version"])


@pytest.mark.parametrize(
    ("system", "built_for", "answers", "found"),
    [
        ("darwin", "", {"machine": "arm64", "release": "22.6.0"}, ("arm64", (13,))),
        ("win32", "win-amd64", {"machine": "ARM64", "version": "10.0.26100"}, ("AMD64", (10,))),
        ("linux", "", {"machine": "x86_64", "libc_ver": ("glibc", "2.36")}, ("x86_64", (2, 36))),
        ("linux", "", {"machine": "x86_64", "libc_ver": ("musl", "1.2.5")}, ("x86_64", ())),
    ],
)
def test_each_system_is_recognised(system, built_for, answers, found):
    supported.sysconfig.get_config_vars()  # They are loaded by the real system's name.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(supported.sys, "platform", system)
        patch.setattr(supported.sysconfig, "get_platform", lambda: built_for)
        for name, answer in answers.items():
            patch.setattr(supported.platform, name, lambda answer=answer: answer)
        machine = supported.this_machine()
    assert (machine.processor, machine.version) == found


@pytest.mark.parametrize("name", ["run", "supported", "system_packages"])
def test_an_old_python_can_read_the_launcher(name):
    ast.parse((ROOT / f"packaging/{name}.py").read_text("utf-8"), feature_version=(3, 7))


def test_pip_is_never_allowed_to_compile(monkeypatch, tmp_path):
    (python := tmp_path / run.INTERPRETER).parent.mkdir()
    python.touch()
    python.with_name("pip").touch()
    commands = []
    monkeypatch.setattr(run, "call_with_progress", commands.append)
    run.install(*(file.name for file in PINS), environment=tmp_path)
    assert ["--only-binary=:all:" in command for command in commands] == [True] * (len(PINS) + 1)


@pytest.mark.parametrize("name", TARGETS)
def test_a_supported_machine_is_accepted_and_has_one_pin_for_each_package(name):
    target, system = TARGETS[name], TARGETS[name].system
    machine = Machine(system.platform, system.processor, target.version, (3, target.minor))
    assert supported.refusal(machine) is None
    pins = wheels.pins_for(target, PINS)
    counts = Counter(pin.name for pin in pins)
    assert set(counts.values()) == {1}
    assert set(counts) >= {pin.name for pin in wheels.pins_for(LINUX, PINS)}
    assert not wheels.unmet(target, pins, {"regviz": wheels.own_dependencies()})


def test_markers_are_read_as_the_target_would_read_them():
    def pinned(target):
        return {f"{pin.name}{pin.specifier}" for pin in wheels.pins_for(target, PINS)}

    older = {"numba==0.62.1", "pyside6-essentials==6.11.3"}
    assert older <= pinned(INTEL_MAC)
    assert not older & pinned(TARGETS["macOS on Apple silicon, macOS 14, Python 3.13"])
    requires = {"a": ["b[more]>=2", "c; sys_platform == 'win32'"], "b": ["d; extra == 'more'"]}
    pins = [Requirement("a==1"), Requirement("b==1"), Requirement("d==1")]
    assert wheels.unmet(LINUX, pins, requires) == ["a needs b>=2, and the pin is 1"]
    assert wheels.unmet(WINDOWS, pins[:2], requires)[1:] == [
        "a needs c, and the pin is missing",
        "b needs d, and the pin is missing",
    ]


@pytest.mark.parametrize(
    ("filename", "python", "fits"),
    [
        ("a-1-py3-none-any.whl", "", True),
        ("a-1-cp310-abi3-macosx_13_0_universal2.whl", "<3.14", True),
        ("a-1-cp310-abi3-macosx_14_0_universal2.whl", "", False),
        ("a-1-cp313-cp313-macosx_11_0_arm64.whl", "", False),
        ("a-1-cp312-cp312-macosx_11_0_x86_64.whl", "", False),
        ("a-1-py3-none-any.whl", "<3.13", False),
        ("a-2-py3-none-any.whl", "", False),
    ],
)
def test_a_wheel_found_earlier_counts_only_where_it_installs(filename, python, fits):
    assert wheels.Wheel(filename, python).provides(Requirement("a==1"), INTEL_MAC) == fits


def test_a_wheel_is_judged_for_the_target_and_not_for_this_python(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    with zipfile.ZipFile(tmp_path / "a-1-py3-none-any.whl", "w") as wheel:
        metadata = "Metadata-Version: 2.1\nName: a\nVersion: 1\nRequires-Python: >=3.15\n"
        wheel.writestr("a-1.dist-info/METADATA", metadata)
        wheel.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    (pins := tmp_path / "pins.txt").write_text("a==1\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    monkeypatch.setattr(wheels, "own_dependencies", list)
    assert wheels.check(TARGETS["Linux on x86-64, glibc 2.34, Python 3.15"], [pins], []) == []
    assert wheels.check(LINUX, [pins], []) == ["a==1 has no wheel"]


def test_the_check_fails_when_a_wheel_is_missing(monkeypatch, capsys):
    def find_wheels(target, pins):
        raise wheels.NoWheelError("No matching distribution found for numba")

    monkeypatch.setattr(wheels, "find_wheels", find_wheels)
    assert wheels.main(["intel", "3.13"]) == 1
    assert f"{INTEL_MAC}: No matching distribution found for numba" in capsys.readouterr().out


def test_the_documents_and_the_metadata_name_the_supported_pythons():
    table = (ROOT / "docs/install.md").read_text("utf-8")
    for system in supported.SYSTEMS:
        (row,) = re.findall(rf"^\| {system.title} \|.*", table, re.MULTILINE)
        assert f"{supported.dotted(system.oldest)} | {supported.python_range(system)} |" in row
    minors = sorted({target.minor for target in TARGETS.values()})
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = SpecifierSet(project["requires-python"])
    assert [minor for minor in range(30) if f"3.{minor}" in allowed] == minors
    assert f"Python 3.{minors[0]} to 3.{minors[-1]}" in (ROOT / "README.md").read_text("utf-8")
