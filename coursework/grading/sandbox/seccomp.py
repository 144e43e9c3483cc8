"""The system calls that a worker may make on Linux.

Landlock alone leaves chmod, UDP and Unix sockets open, and on older kernels TCP, signals and
truncation too. An allowlist also covers the system calls that later kernels add.
"""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

CLONE_THREAD = 0x10000
SOCKET_TYPE_MASK = 0xF
ALLOWED_CALLS = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap mremap munmap mprotect madvise msync mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getsockopt
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrlimit
    getrandom uname sysinfo
""".split()
# These fail with EPERM, for a clear message. Any other call fails with ENOSYS, on which the C
# library falls back to an older one.
DENIED_CALLS = "socket fork vfork execve chmod fchmod fchmodat truncate".split()
# F_SETOWN is absent because it sends signals to other processes.
ALLOWED_FCNTL_COMMANDS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW".split()
ALLOWED_IOCTL_REQUESTS = "TCGETS TIOCGWINSZ FIOCLEX FIONCLEX FIONBIO".split()


def restrict_system_calls() -> None:
    """Irreversibly restrict this single-threaded process, and the threads that it starts."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))
    for name in ALLOWED_CALLS:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(ALLOW, name)
    for name in DENIED_CALLS:
        rules.add_rule(ERRNO(errno.EPERM), name)
    _add_process_rules(rules)
    _add_descriptor_rules(rules)
    rules.load()


def _add_process_rules(rules: pyseccomp.SyscallFilter) -> None:
    """Allow threads but no processes, signals only to itself, and reading its limits."""
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, CLONE_THREAD, 0))
    for name in ("kill", "tgkill"):
        rules.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
        rules.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, os.getpid()))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))


def _add_descriptor_rules(rules: pyseccomp.SyscallFilter) -> None:
    # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any readable file.
    for name, flags_index in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags_index, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags_index, MASKED_EQ, os.O_ACCMODE, mode))
    for command in ALLOWED_FCNTL_COMMANDS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}")))
    for request in ALLOWED_IOCTL_REQUESTS:
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, request)))
    # asyncio needs a stream pair. A datagram pair could send to any named socket.
    rules.add_rule(ALLOW, "socketpair", Arg(1, MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM))
