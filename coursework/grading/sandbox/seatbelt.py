"""Confinement on macOS, with Seatbelt."""

import ctypes
import json
import sys
from pathlib import Path

from coursework.grading.sandbox.policy import ReadPolicy

# `deny default` does not cover process-info. kern.procargs2, which holds other processes'
# environments, is not among the sysctl names.
BASE_PROFILE = """(version 1)
(deny default)
(deny process-info*)
(allow process-info* (target self))
(allow signal (target self))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name "kern.hostname") (sysctl-name "kern.version")
  (sysctl-name "kern.usrstack64") (sysctl-name "kern.maxfilesperproc"))
(allow file-read-metadata)
(allow file-map-executable)
(allow file-read* file-write-data (literal "/dev/null"))"""


def build_profile(policy: ReadPolicy, directory: Path) -> str:
    """Return the profile of a worker that may write in `directory`."""
    lines = [BASE_PROFILE]
    # `import` lists each entry of sys.path. A literal does not cover the entry's contents.
    lines += [f"(allow file-read* (literal {_quote_path(Path(entry))}))" for entry in sys.path]
    # The last matching rule applies, so longer paths come later.
    for path in sorted(policy.allowed_paths | policy.denied_paths):
        action = "deny" if path in policy.denied_paths else "allow"
        lines.append(f"({action} file-read* (subpath {_quote_path(path)}))")
    lines.append(f"(allow file-read* file-write* (subpath {_quote_path(directory)}))")
    return "\n".join(lines)


def apply_profile(profile: str) -> None:
    """Irreversibly restrict this process to `profile`."""
    library, error = ctypes.CDLL("/usr/lib/libSystem.B.dylib"), ctypes.c_char_p()
    if library.sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error)) != 0:
        raise OSError(f"sandbox_init failed: {error.value!r}")


def _quote_path(path: Path) -> str:
    return json.dumps(str(path.resolve()), ensure_ascii=False)
