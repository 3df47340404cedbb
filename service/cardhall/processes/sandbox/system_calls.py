"""The seccomp filter, which closes the ways round the sandbox's limits that namespaces leave."""

import ctypes
import errno
import os
import signal
from collections.abc import Iterator
from functools import cache
from typing import Final

_ALLOW: Final = 0x7FFF0000
_PRETEND: Final = 0x00050000  # Succeed, and do nothing.
_REFUSE: Final = _PRETEND | errno.ENOSYS
_NOT_EQUAL: Final = 1
_MASKED_EQUAL: Final = 7

_SHARED_AND_ANONYMOUS: Final = 0x21
_F_NOTIFY: Final = 1026
_SETTING_LOCKS: Final = (6, 7, 37, 38, 1024)  # F_SETLK(W), F_OFD_SETLK(W) and F_SETLEASE.


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def _equals(argument: int, value: int, mask: int = 2**32 - 1) -> _Comparison:
    return _Comparison(argument, _MASKED_EQUAL, mask, value)  # The kernel ignores the upper half.


def _rules(is_build: bool) -> Iterator[tuple[int, str, list[_Comparison]]]:
    # One signal to the process group must stop everything, and no timer may wake it again.
    yield _PRETEND, "setsid setpgid", []
    yield _REFUSE, "timer_create mq_open ptrace", []
    # Memory that would be counted against no process.
    yield _REFUSE, "memfd_create memfd_secret shmget msgget semget io_uring_setup", []
    yield _REFUSE, "mmap", [_equals(3, _SHARED_AND_ANONYMOUS, _SHARED_AND_ANONYMOUS)]
    # Two sandboxes could signal to each other through a file that both can read.
    yield _PRETEND, "flock", []
    yield from ((_PRETEND, "fcntl", [_equals(1, command)]) for command in _SETTING_LOCKS)
    yield _REFUSE, "fcntl", [_equals(1, _F_NOTIFY)]
    yield _REFUSE, "inotify_init inotify_init1 fanotify_init", []
    # Our session's keys are inherited, and a socket to a hypervisor ignores namespaces.
    yield _REFUSE, "keyctl add_key request_key bpf perf_event_open userfaultfd syslog", []
    yield _REFUSE, "socket", [_equals(0, 40)]  # AF_VSOCK
    if not is_build:
        # If a parent ignores SIGCHLD, the kernel forgets the CPU time of its children.
        sets_one = _Comparison(1, _NOT_EQUAL, 0, 0)
        yield _PRETEND, "rt_sigaction", [_equals(0, signal.SIGCHLD), sets_one]


@cache
def seccomp_filter(is_build: bool) -> bytes:
    """As `bwrap --seccomp` reads it. Raises OSError without libseccomp."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    try:
        for action, names, comparisons in _rules(is_build):
            array = (_Comparison * len(comparisons))(*comparisons)
            for name in names.split():
                number = library.seccomp_syscall_resolve_name(name.encode())
                _check(library.seccomp_rule_add_array(context, action, number, len(array), array))
        with os.fdopen(os.memfd_create("filter"), "rb") as file:
            _check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _check(result: int) -> None:
    if result:
        raise OSError(f"libseccomp failed: {os.strerror(-result)}")
