"""What generate.py does: find or make an environment with the dependencies, and run the batch in it.

This runs in any Blender's Python before anything is installed, so it needs only the standard library of Python 3.10.
"""

import itertools
import os
import shutil
import site
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from motorforge.errors import UserError

_FLAGS = ("--clean", "--no-crop", "--json", "--help", "-h")
_VERSION = "{}.{}".format(*sys.version_info)
_READY = "import importlib.util as u; assert all(map(u.find_spec, ['motorforge', 'cyclopts', 'h5py', 'manifold3d']))"
_NEW_ENOUGH = "import sys; assert sys.version_info >= (3, 11)"


def launch(root: Path, command_line: list[str], batch_open_scene: Callable[[list[str], str], int] | None) -> int:
    """The exit status. Blender would exit with 0 after an exception, so none is let through."""
    try:
        split = command_line.index("--") if "--" in command_line else len(command_line)
        _check_order(command_line[:split], batch_open_scene is not None)
        arguments = command_line[split + 1 :]
        python = environment(root, as_blender=batch_open_scene is not None)
        if batch_open_scene:
            site.addsitedir(_ask(python, "import sysconfig; print(sysconfig.get_path('platlib'))") or "")
            return batch_open_scene(arguments, python)
        if folder_place(arguments) is None:
            arguments.insert(0, str(Path("output", "scans").absolute()))
        return _run(python, "-P", "-m", "motorforge", "generate", *arguments)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except Exception:
        traceback.print_exc()
    return 1


def environment(root: Path, as_blender: bool) -> str:
    """The interpreter of the checkout's `.venv`, or of one made for Blender. `as_blender` needs its very version."""
    own, check = root / f".venv-blender-{_VERSION}", _READY
    if as_blender:
        check += f"; import sys; assert sys.version_info[:2] == {sys.version_info[:2]}"
    for folder in (root / ".venv", own):
        if _ask(_python_of(folder), check) is not None:
            return _python_of(folder)
    bases = [sys.executable] if as_blender else _pythons()
    base = next((python for python in bases if _ask(python, _NEW_ENOUGH) is not None), None)
    if base is None:
        raise UserError("MotorForge needs Python 3.11 or later. Use Blender 4.2 or later, or install a newer Python.")
    print(f"Installing MotorForge's dependencies into {own}. This happens once.", file=sys.stderr, flush=True)
    # Made under another name, so that an install that is cut short, or a second one beside it, does no harm.
    with tempfile.TemporaryDirectory(prefix=".venv-new-", dir=root) as scratch:
        new = Path(scratch, "venv")
        _install(base, new, root)
        if _ask(_python_of(own), check) is None:
            shutil.rmtree(own, ignore_errors=True)
            new.rename(own)
    return _python_of(own)


def _install(base: str, folder: Path, root: Path) -> None:
    pip = None if _run(base, "-m", "venv", "--without-pip", str(folder)) else next(_pips(base, folder.parent), None)
    if pip is None:
        raise UserError("No pip was found to install with. On Debian or Ubuntu, run: sudo apt install python3-venv")
    options = ["--quiet", "--no-compile", "--constraint", str(root / "constraints.txt"), "--editable", str(root)]
    if _run(base, pip, "--python", _python_of(folder), "install", *options):
        raise UserError("pip could not install MotorForge's dependencies; its reason is above.")


def _pips(base: str, scratch: Path) -> Iterator[str]:
    """A distribution's Blender brings no pip, but any Python's pip can install into any environment."""
    bundled = (
        "import ensurepip, pathlib; folder = ensurepip.__path__[0] + '/_bundled'; "
        "folders = folder, getattr(ensurepip, '_WHEEL_PKG_DIR', None) or folder; "
        "print([wheel for f in folders for wheel in pathlib.Path(f).glob('pip-*.whl')][0] / 'pip')"
    )
    installed = "import pip; assert int(pip.__version__.split('.')[0]) >= 23; print(pip.__path__[0])"
    for python, question in itertools.product([base, *_pythons()], (installed, bundled)):
        if found := _ask(python, question):
            yield found
    if shutil.which("apt-get"):
        # Unpacked for this one install, which needs no root and leaves the system as it is.
        subprocess.run(["apt-get", "download", "python3-pip-whl"], cwd=scratch, capture_output=True)
        for package in scratch.glob("*.deb"):
            _run("dpkg-deb", "--extract", str(package), str(scratch))
        yield from (str(wheel / "pip") for wheel in scratch.glob("usr/share/python-wheels/pip-*.whl"))


def _pythons() -> list[str]:
    found = map(shutil.which, ("python3", "python3.13", "python3.12", "python3.11", "python"))
    return [sys.executable, *filter(None, found)]


def _python_of(venv: Path) -> str:
    return str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def _variables() -> dict[str, str]:
    """Without those that would make another Python load Blender's library."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}


def _run(*command: str) -> int:
    return subprocess.call(command, env=_variables())


def _ask(python: str, code: str) -> str | None:
    """What the code prints, or None if it fails or the interpreter does not run here."""
    try:
        done = subprocess.run([python, "-I", "-X", "utf8", "-c", code], env=_variables(), capture_output=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout.decode().strip()


def _check_order(words: list[str], scene_is_open: bool) -> None:
    """Blender acts on its arguments from left to right, and never reaches those after the script."""
    blend = next((word for word in words if word.lower().endswith(".blend")), None)
    if blend and not scene_is_open:
        raise UserError(f"{blend} is not open. Check its path, and put it first: blender -b SCENE.blend -P generate.py")
    after = next((words[place + 1 :] for place, word in enumerate(words) if word.endswith("generate.py")), [])
    if any(word not in ("-b", "--background") for word in after):
        raise UserError("Put -- between the script and its options: blender -b -P generate.py -- OUT --count 10")


def folder_place(arguments: list[str]) -> int | None:
    """Which of generate's arguments is the output folder."""
    for place, (before, word) in enumerate(zip(["", *arguments], arguments, strict=False)):
        if not word.startswith("-") and (not before.startswith("-") or before in _FLAGS or "=" in before):
            return place
    return None
