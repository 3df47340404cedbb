"""Runs a stranger's program under bubblewrap, and measures what it uses."""

from cardhall.processes.sandbox.bubblewrap import Sandbox, SandboxLimits
from cardhall.processes.sandbox.confined import Confined, OutOfTime, Stopped, check_sandbox

__all__ = ["Confined", "OutOfTime", "Sandbox", "SandboxLimits", "Stopped", "check_sandbox"]
