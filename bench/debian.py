"""Fetches Debian source packages without touching the machine's own apt settings."""

import platform
import shutil
import subprocess
from pathlib import Path


def _apt(root: Path, *arguments: str, cwd: Path, must_work: bool = True) -> bool:
    settings = {
        "Dir::Etc::SourceList": root / "sources.list",
        "Dir::Etc::SourceParts": root / "no-parts",
        "Dir::State::Lists": root / "lists",
        "Dir::Cache": root / "cache",
        "APT::Sandbox::User": "root",
    }
    options = [word for name, value in settings.items() for word in ("-o", f"{name}={value}")]
    done = subprocess.run(["apt-get", "-qq", *options, *arguments], cwd=cwd, capture_output=True, text=True)
    if done.returncode and must_work:
        raise SystemExit(f"bench: apt-get {' '.join(arguments)} failed:\n{done.stderr}")
    return not done.returncode


def _prepare_lists(root: Path) -> None:
    """Makes a deb-src list from the repositories that the machine gets Debian's binaries from."""
    if (root / "ready").exists():
        return
    for folder in "lists/partial", "cache/archives/partial", "no-parts":
        (root / folder).mkdir(parents=True, exist_ok=True)
    line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    query = ["apt-get", "indextargets", "--format", line, "Origin: Debian", "Identifier: Packages"]
    lines = sorted(set(subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()))
    if not lines:
        raise SystemExit("bench: apt knows no Debian repository; run apt-get update first")
    (root / "sources.list").write_text("\n".join(lines) + "\n")
    _apt(root, "update", cwd=root)
    (root / "ready").touch()


def source_of(package: str, cache: Path) -> Path:
    """Returns the folder of an unpacked and patched source package."""
    folder = cache / package
    if not folder.exists():
        download = cache / f"{package}.download"
        shutil.rmtree(download, ignore_errors=True)
        download.mkdir(parents=True)
        _prepare_lists(cache / "apt")
        # A mirror may list a security update before it has the files.
        if not _apt(cache / "apt", "source", package, cwd=download, must_work=False):
            release = platform.freedesktop_os_release()["VERSION_CODENAME"]
            _apt(cache / "apt", "source", f"{package}/{release}", cwd=download)
        next(path for path in download.iterdir() if path.is_dir()).rename(folder)
        shutil.rmtree(download)
    return folder
