"""Putting a log together from the chunks in which it is sent."""

from cardhall import v1


def joined(log: v1.Log, chunk: v1.Log) -> v1.Log:
    """A chunk with a header begins a log: the next one, or the same again after a break."""
    if chunk.HasField("header"):
        return chunk
    log.entries.extend(chunk.entries)
    return log


def is_whole(log: v1.Log) -> bool:
    return bool(log.entries) and log.entries[-1].HasField("end")
