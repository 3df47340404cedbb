"""Protobuf's JSON mapping, stricter to read and quicker to write than the library's."""
