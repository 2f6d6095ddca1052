"""Checks that a C++ file includes a declaration of each public or core type that it names.

CI compiles a folder at a time, where a neighbour's #include hides a missing one until a user
builds a file at a time. This reads text only, so it is quick, and knows no other kind of name.
"""

import re
import sys
from functools import cache
from pathlib import Path

from sources import ROOT, all_sources, includes, search_path

NOT_CODE = re.compile(r"""//.*|/\*(?s:.*?)\*/|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|'\\?.'""")
DEFINED = re.compile(r"^(?:class|struct) ([A-Z]\w*)[^;{]*\{", re.MULTILINE)
DECLARED = re.compile(r"\b(?:class|struct|using|typename) ([A-Z]\w*)")
NAMED = re.compile(r"(?<![\w:.])[A-Z]\w*")
HOMES = {"src/core": '"core/{}"', "include/pixlane": "<pixlane/{}>"}


def violations(root: Path) -> list[str]:
    @cache
    def names(pattern: re.Pattern[str], file: Path) -> set[str]:
        return set(pattern.findall(NOT_CODE.sub("", file.read_text())))

    @cache
    def included_by(file: Path) -> set[Path]:
        return {include.file for include in includes(file, search_path(root)) if include.file}

    homes = {
        name: spelling.format(header.name)
        for folder, spelling in HOMES.items()
        for header in sorted(root.glob(f"{folder}/*.hpp"))
        for name in names(DEFINED, header)
    }
    found = set()
    for source in (file for file in all_sources(root) if file.suffix == ".cpp"):
        unit = [source]
        for file in unit:
            unit += included_by(file) - set(unit)
        missing = set(homes).difference(*(names(DECLARED, file) for file in unit))
        found |= {
            f"{file.relative_to(root)}: names {name}, so include {homes[name]}"
            for file in unit
            for name in names(NAMED, file) & missing
        }
    return sorted(found)


if __name__ == "__main__":
    sys.exit("\n".join(violations(ROOT)) or 0)
