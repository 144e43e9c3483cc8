"""File system confinement on Linux, with Landlock."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import py_landlock
from py_landlock import AccessFs, abi, prctl

from coursework.grading.sandbox.policy import ReadPolicy

READ_ACCESS = AccessFs.READ_FILE | AccessFs.READ_DIR
WRITE_ACCESS = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
FILE_ACCESS = AccessFs.READ_FILE | WRITE_ACCESS  # the kernel rejects other rights on a file
DIRECTORY_ACCESS = (
    READ_ACCESS
    | WRITE_ACCESS
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
OWN_PROCESS_FILES = [Path("/proc/self", name) for name in ("maps", "stat", "statm", "status")]

Rule = tuple[Path, AccessFs]


class LandlockSandbox:
    """Two rulesets, of which a worker gets the intersection.

    Landlock can only allow, so denying a path inside site-packages takes a rule for each of its
    hundreds of siblings. That ruleset is built once, before forking. The second one is small, and
    keeps a worker out of the other workers' directories.
    """

    def __init__(self, policy: ReadPolicy, workers_directory: Path) -> None:
        self._allowed_paths = policy.allowed_paths
        rules = [rule for path in policy.allowed_paths for rule in _generate_rules(path, policy)]
        rules.append((Path("/proc"), AccessFs.READ_FILE))  # narrowed by the second ruleset
        self._shared_ruleset = _create_ruleset(rules, workers_directory)

    def confine_process(self, directory: Path) -> None:
        """Restrict this single-threaded process to the policy, and to writing in `directory`."""
        rules = [(path, READ_ACCESS) for path in [*self._allowed_paths, *OWN_PROCESS_FILES]]
        prctl.set_no_new_privs()
        for ruleset in (self._shared_ruleset, _create_ruleset(rules, directory)):
            py_landlock.restrict_self(ruleset, None)
            os.close(ruleset)


def _generate_rules(path: Path, policy: ReadPolicy) -> Iterator[Rule]:
    if path in policy.denied_paths:
        return
    if not any(denied.is_relative_to(path) for denied in policy.denied_paths):
        yield path, READ_ACCESS
        return
    yield path, AccessFs.READ_DIR  # `import` lists directories
    for child in path.iterdir():
        if not child.is_symlink():  # a rule would apply to the link's target
            yield from _generate_rules(child, policy)


def _create_ruleset(rules: Iterable[Rule], writable_directory: Path) -> py_landlock.RulesetFd:
    version = py_landlock.get_abi_version()
    supported_access = abi.get_supported_fs(version)
    ruleset = py_landlock.create_ruleset(
        py_landlock.RulesetAttr(
            handled_access_fs=supported_access,
            handled_access_net=abi.get_supported_net(version),
            scoped=abi.get_supported_scope(version),
        )
    )
    write_rules = [(writable_directory, DIRECTORY_ACCESS), (Path(os.devnull), FILE_ACCESS)]
    for path, access in [*rules, *write_rules]:
        if not path.is_dir():
            access &= FILE_ACCESS
        descriptor = os.open(path, os.O_PATH)
        rule = py_landlock.PathBeneathAttr(access & supported_access, descriptor)
        py_landlock.add_rule(ruleset, rule)
        os.close(descriptor)
    return ruleset
