"""Runs clang-tidy on the C++ files of a build, but for those that passed before and are unchanged.

Usage: tidy.py BUILD_FOLDER [FILE_OR_FOLDER...]
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import ROOT, all_sources, includes

# The compile commands may be GCC's. Compiler warnings are the build's business.
COMMAND = ["clang-tidy", "--quiet", "--extra-arg=-w", "--extra-arg=-Wno-unknown-warning-option"]


def fingerprint(source: Path, search: list[Path], settings: str) -> str:
    """A hash of `settings`, `source`, and all that it includes from the folders in `search`."""
    files = [source]
    for file in files:
        for include in includes(file, search):
            if include.file is not None and include.file not in files:
                files.append(include.file)
    contents = [settings.encode(), *(file.read_bytes() for file in files)]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def passes(build: Path, source: Path, command: str, settings: str) -> bool:
    search = [Path(word[2:]) for word in shlex.split(command) if word.startswith("-I")]
    stamp = build / "tidy-passed" / fingerprint(source, search, settings + command)
    if stamp.exists():
        return True
    result = subprocess.run([*COMMAND, "-p", build, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    stamp.parent.mkdir(exist_ok=True)
    stamp.touch()
    return True


def main(build: Path, wanted: list[Path]) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    # clang-tidy 14 cannot parse CUDA 13's headers, so .cu files have only nvcc's warnings.
    sources = [
        source
        for source in all_sources(ROOT)
        if source.suffix == ".cpp"
        and source in commands
        and any(map(source.is_relative_to, wanted))
    ]
    version = subprocess.check_output([COMMAND[0], "--version"], text=True)
    settings = version + " ".join(COMMAND) + (ROOT / ".clang-tidy").read_text()

    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))
    with ThreadPoolExecutor(jobs) as pool:
        clean = sum(pool.map(lambda file: passes(build, file, commands[file], settings), sources))
    print(f"clang-tidy: {clean} of {len(sources)} files are clean")
    return 0 if sources and clean == len(sources) else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), [Path(word).resolve() for word in sys.argv[2:]] or [ROOT]))
