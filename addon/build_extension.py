"""Build the Blender extension, with every wheel that it needs, into dist/.

python addon/build_extension.py          for this platform
python addon/build_extension.py --all    for Linux, Windows and macOS
"""

import argparse
import platform
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import tomli_w
from packaging.metadata import Metadata
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "addon" / "motorforge_addon"
MANIFEST = "blender_manifest.toml"
NUMPY_OF_BLENDER = {"3.11": ("1.24.3", "1.26.4"), "3.13": ("2.2.4", "2.3.4")}
"""By Python version: Blender 4.2 to 5.0, then 5.1 and later. Blender's own numpy is used, never a bundled one."""


@dataclass(frozen=True)
class Platform:
    name: str
    system: str
    machine: str
    sys_platform: str
    wheel_tags: tuple[str, ...]

    def markers(self, python: str) -> dict[str, str]:
        return {
            "os_name": "nt" if self.system == "Windows" else "posix",
            "sys_platform": self.sys_platform,
            "platform_system": self.system,
            "platform_machine": self.machine,
            "python_version": python,
            "python_full_version": f"{python}.0",
            "extra": "",
        }


_GLIBC_2_28 = ("manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 29)))
PLATFORMS = (
    Platform("linux-x64", "Linux", "x86_64", "linux", _GLIBC_2_28),
    Platform("windows-x64", "Windows", "AMD64", "win32", ("win_amd64",)),
    Platform("macos-arm64", "Darwin", "arm64", "darwin", ("macosx_13_0_arm64",)),
)


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def requirements_of(wheels: Iterable[Path], markers: dict[str, str]) -> list[Requirement]:
    found = []
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            name = next(
                name for name in archive.namelist() if name.count("/") == 1 and name.endswith(".dist-info/METADATA")
            )
            needs = Metadata.from_email(archive.read(name), validate=False).requires_dist or []
        found += [
            Requirement(f"{need.name}{need.specifier}")
            for need in needs
            if not need.marker or need.marker.evaluate(markers)
        ]
    return found


def unmet(wheels: list[Path], target: Platform, python: str) -> list[Requirement]:
    """What the wheels require on that platform, and neither they nor Blender provide."""
    versions = {name: [str(version)] for name, version, *_ in (parse_wheel_filename(wheel.name) for wheel in wheels)}
    versions[canonicalize_name("numpy")] = list(NUMPY_OF_BLENDER[python])
    return [
        need
        for need in requirements_of(wheels, target.markers(python))
        if not (have := versions.get(canonicalize_name(need.name))) or not all(v in need.specifier for v in have)
    ]


def download(shared: list[Path], target: Platform, python: str, folder: Path) -> list[Path]:
    """pip judges markers by the machine that it runs on, so dependencies are followed here, a level at a time."""
    wheels, asked = shared, {"numpy"}
    options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"]
    options += [f"--constraint={ROOT / 'constraints.txt'}", *(f"--platform={tag}" for tag in target.wheel_tags)]
    while needs := unmet(wheels, target, python):
        if conflicts := [str(need) for need in needs if need.name in asked]:
            sys.exit(f"error: {', '.join(conflicts)} cannot be met on {target.name} with Python {python}.")
        asked |= {need.name for need in needs}
        pip("download", *options, *map(str, needs))
        wheels = [*shared, *folder.glob("*.whl")]
    return wheels


def bundled_name(wheel: Path) -> str:
    """The first releases of Blender 4.2 ignore Python tags, and unpack whichever name of a package sorts last.

    A build tag moves the Python 3.13 wheel to the front, so that they get the one for 3.11.
    """
    return "wheels/" + wheel.name.replace("-cp313-cp313-", "-0-cp313-cp313-").replace("-cp312-abi3-", "-0-cp312-abi3-")


def build(core: Path, target: Platform, scratch: Path, out: Path) -> Path:
    wheels = {bundled_name(core): core}
    for python in NUMPY_OF_BLENDER:
        pure = [wheel for wheel in wheels.values() if wheel.name.endswith("-none-any.whl")]
        wheels |= {bundled_name(one): one for one in download(pure, target, python, scratch / target.name / python)}
    version = str(parse_wheel_filename(core.name)[1])
    manifest = tomllib.loads((PACKAGE / MANIFEST).read_text(encoding="utf-8"))
    manifest |= {"version": version, "platforms": [target.name], "wheels": sorted(f"./{name}" for name in wheels)}
    partial = scratch / "extension.zip"
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, tomli_w.dumps(manifest))
        for file in [PACKAGE / "LICENSE", *sorted(PACKAGE.rglob("*.py"))]:
            archive.write(file, file.relative_to(PACKAGE))
        for name, wheel in sorted(wheels.items()):
            archive.write(wheel, name, zipfile.ZIP_STORED)
    return partial.replace(out / f"motorforge-{version}-{target.name}.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--all", action="store_true", help="build for every platform")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder for the zips")
    options = parser.parse_args()
    here = platform.system(), platform.machine()
    targets = [target for target in PLATFORMS if options.all or (target.system, target.machine) == here]
    if not targets:
        sys.exit(f"error: there is no extension for {' '.join(here)}. Pass --all to build for the other platforms.")
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.out) as scratch:
        pip("wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
        core = next(Path(scratch).glob("*.whl"))
        for target in targets:
            print(build(core, target, Path(scratch), options.out))


if __name__ == "__main__":
    main()
