"""What OpenCV's wheel needs of the system."""

import re

# For each library, its packages: of Debian and Ubuntu, and of Fedora.
_PACKAGES = {
    r"libGL\w*|libX\w+|libxcb": ("libgl1 libglib2.0-0", "mesa-libGL glib2"),
    r"libg(lib|thread)-2\.0": ("libglib2.0-0", "glib2"),
}


def missing_library(error: ImportError) -> str | None:
    """What to install, if an import failed for want of one of them."""
    for pattern, (debian, fedora) in _PACKAGES.items():
        if found := re.match(rf"({pattern})\.so[.\d]*", str(error)):
            return (
                f"OpenCV needs the system's {found[0]}: run `apt install {debian}`,"
                f" or on Fedora `dnf install {fedora}`"
            )
    return None
