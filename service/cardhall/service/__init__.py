"""The server. `Server` runs one; `cardhall.match.log` works on exported files without one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cardhall.service.errors import StartupError
    from cardhall.service.limits import Limits
    from cardhall.service.server import Server
    from cardhall.service.settings import Settings

__all__ = ["Limits", "Server", "Settings", "StartupError"]

_MODULES = {
    "Limits": "limits",
    "Server": "server",
    "Settings": "settings",
    "StartupError": "errors",
}


def __getattr__(name: str) -> Any:
    # On demand, so that reading a log does not load a whole server.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
