"""Putting a log together from the stretches in which it is sent."""

from cardhall import v1


def joined(log: v1.Log, stretch: v1.Log) -> v1.Log:
    """A stretch with a header begins a log: the next one, or the same again after a break."""
    if stretch.HasField("header"):
        return stretch
    log.entries.extend(stretch.entries)
    return log


def is_whole(log: v1.Log) -> bool:
    return bool(log.entries) and log.entries[-1].HasField("end")
