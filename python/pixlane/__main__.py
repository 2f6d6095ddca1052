"""`python -m pixlane` runs the `pixlane` command of this installation, on PATH or not."""

import os
import sys
from importlib import metadata


def main() -> None:
    try:
        files = metadata.files("pixlane") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.parts[-2:] == ("bin", "pixlane"):
            os.execv(file.locate(), ["pixlane", *sys.argv[1:]])
    sys.exit("pixlane: this copy of the package was not installed by pip, so it has no command")


if __name__ == "__main__":
    main()
