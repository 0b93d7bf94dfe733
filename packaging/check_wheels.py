"""Check that the pins resolve to wheels on every supported system and Python. Needs the network.

pip evaluates markers for the machine that it runs on, whatever `--platform` says. So pip only
finds the wheels, and the markers of the pins and of their dependencies are evaluated here.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from supported import DARWIN_OFFSET, SYSTEMS, VERSION_OF, System, dotted

from packaging import tags

HERE = Path(__file__).resolve().parent
# The pins differ between macOS 13 and later versions.
NEWER_MACOS = (14,)


class NoWheelError(Exception):
    pass


@dataclass(frozen=True)
class Target:
    system: System
    version: tuple[int, ...]
    minor: int

    def __str__(self) -> str:
        version = f"{VERSION_OF[self.system.platform]} {dotted(self.version)}"
        return f"{self.system.title}, {version}, Python 3.{self.minor}"

    @property
    def platforms(self) -> list[str]:
        """The platform tags of the wheels that it can install."""
        processor = self.system.processor
        if self.system.platform == "win32":
            return [f"win_{processor.lower()}"]
        if self.system.platform == "darwin":
            return list(tags.mac_platforms((self.version[0], 0), processor))
        glibcs = [f"_2_{minor}" for minor in range(self.version[1], 4, -1)]
        return [f"manylinux{glibc}_{processor}" for glibc in [*glibcs, "2014", "2010", "1"]]

    def needs(self, requirement: Requirement, extra: str = "") -> bool:
        platform = self.system.platform
        release = f"{self.version[0] + DARWIN_OFFSET}.6.0" if platform == "darwin" else "10"
        environment = {
            "sys_platform": platform,
            "platform_system": {"win32": "Windows"}.get(platform, platform.title()),
            "os_name": "nt" if platform == "win32" else "posix",
            "platform_machine": self.system.processor,
            "platform_release": release,
            "python_version": f"3.{self.minor}",
            "python_full_version": f"3.{self.minor}.0",
            "extra": extra,
        }
        return requirement.marker is None or requirement.marker.evaluate(environment)


@dataclass(frozen=True)
class Wheel:
    filename: str
    requires_python: str = ""
    requires: tuple[str, ...] = ()

    def provides(self, pin: Requirement, target: Target) -> bool:
        name, version, _, made_for = parse_wheel_filename(self.filename)
        if name != canonicalize_name(pin.name) or version not in pin.specifier:
            return False
        python, abi, platforms = (3, target.minor), f"cp3{target.minor}", target.platforms
        usable = {
            *tags.cpython_tags(python, [abi], platforms),
            *tags.compatible_tags(python, abi, platforms),
        }
        return bool(made_for & usable) and dotted(python) in SpecifierSet(self.requires_python)


def targets() -> Iterator[Target]:
    for system in SYSTEMS:
        newer = [NEWER_MACOS] if system.platform == "darwin" else []
        for version in [system.oldest, *newer]:
            yield from (Target(system, version, minor) for minor in system.pythons_on(version))


def pins_for(target: Target, files: Iterable[Path]) -> list[Requirement]:
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return [pin for pin in pins if target.needs(pin)]


def own_dependencies() -> list[str]:
    project = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    return list(project["dependencies"])


def unmet(
    target: Target, pins: Iterable[Requirement], requires: Mapping[str, Iterable[str]]
) -> list[str]:
    """The requirements that the pins do not meet. `requires` has those of each package."""
    versions = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in pins}
    problems = []
    # A package and one of its extras. The list grows as requirements ask for extras.
    wanted = [(name, "") for name in requires]
    for package, extra in wanted:
        for need in map(Requirement, requires.get(package, ())):
            if not target.needs(need, extra):
                continue
            name = canonicalize_name(need.name)
            if name == "setuptools" and target.minor == 11:
                continue  # Python 3.11 puts it in every new environment.
            wanted += [(name, more) for more in need.extras if (name, more) not in wanted]
            if name not in versions or not need.specifier.contains(versions[name], True):
                pinned = versions.get(name, "missing")
                problems.append(f"{package} needs {name}{need.specifier}, and the pin is {pinned}")
    return list(dict.fromkeys(problems))


def find_wheels(target: Target, pins: Iterable[Requirement]) -> list[Wheel]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--quiet"]
        command += ["--dry-run", "--no-deps", "--only-binary=:all:", "--ignore-installed"]
        # pip would compare with the Python that runs it. `Wheel.provides` uses the target's.
        command += ["--ignore-requires-python"]
        command += ["--target", folder, "--report", str(report)]
        command += [f"--python-version=3.{target.minor}", f"--abi=cp3{target.minor}"]
        command += [f"--platform={platform}" for platform in target.platforms]
        command += [f"{pin.name}{pin.specifier}" for pin in pins]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise NoWheelError(done.stderr.strip().rpartition("\n")[2])
        found = json.loads(report.read_text("utf-8"))["install"]
    return [
        Wheel(
            unquote(urlsplit(item["download_info"]["url"]).path).rpartition("/")[2],
            item["metadata"].get("requires_python", ""),
            tuple(item["metadata"].get("requires_dist", ())),
        )
        for item in found
    ]


def check(target: Target, files: Iterable[Path], known: list[Wheel]) -> list[str]:
    """Returns the problems. `known` collects wheels, since most of them serve many targets."""

    def wheel_for(pin: Requirement) -> Wheel | None:
        return next((wheel for wheel in known if wheel.provides(pin, target)), None)

    pins = pins_for(target, files)
    try:
        if new := [pin for pin in pins if not wheel_for(pin)]:
            known += find_wheels(target, new)
    except NoWheelError as error:
        return [str(error)]
    requires: dict[str, Iterable[str]] = {"regviz": own_dependencies()}
    for pin in pins:
        if (wheel := wheel_for(pin)) is None:
            return [f"{pin.name}{pin.specifier} has no wheel"]
        requires[canonicalize_name(pin.name)] = wheel.requires
    return unmet(target, pins, requires)


def main(words: list[str]) -> int:
    """Checks the targets whose names contain all of the words."""
    chosen = [t for t in targets() if all(word.lower() in str(t).lower() for word in words)]
    if not chosen:
        sys.exit(f"No supported system matches: {' '.join(words)}")
    known: list[Wheel] = []
    failed = False
    for target in chosen:
        problems = check(target, sorted(HERE.glob("requirements*.txt")), known)
        print(f"{target}: {'; '.join(problems) or 'ok'}", flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
