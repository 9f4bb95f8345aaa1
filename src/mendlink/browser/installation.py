"""Finding what rendering needs on this machine."""

import os
import shutil
from importlib.util import find_spec

from mendlink.model import MendlinkError
from mendlink.model.errors import missing_extra

_MODULES = ("playwright", "psutil", "python_socks")
_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "chrome",
    "msedge",
)
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def find_browser(named: str | None) -> str:
    """The program to start. Raises `MendlinkError` if it or a library is missing."""
    if not all(map(find_spec, _MODULES)):
        raise missing_extra("rendering", "browser")
    found = next(filter(None, map(shutil.which, [os.path.expanduser(named)] if named else _usual_places())), None)
    if found:
        return os.path.abspath(found)
    if named:
        raise MendlinkError(f"browser: {named} is not a program; name the executable of Chrome, Chromium or Edge")
    raise MendlinkError("rendering needs Chrome, Chromium or Edge; install one, or name its executable with --browser")


def _usual_places() -> list[str]:
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    return [
        *_ON_PATH,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS),
        *(os.path.join(folder, path) for folder in folders for path in _ON_WINDOWS),
    ]
