"""Logs and tables for analysis, from a server or from log files."""

from cardhall.exports.exporter import Exporter, LeftOut
from cardhall.exports.formats import Format

__all__ = ["Exporter", "Format", "LeftOut"]
