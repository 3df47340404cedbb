"""A game's values as cardhall.v1 messages."""

from cardhall.engine.protobuf.codec import Codec, codec_for, game_in
from cardhall.engine.schema.oneofs import WrongGame

__all__ = ["Codec", "WrongGame", "codec_for", "game_in"]
