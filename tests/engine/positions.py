"""Positions set up by hand, for tests of single rules."""

import pytest

from cardhall.engine import IllegalMove


def codes(state, names):
    return [state.notation.card(name).code for name in names.split()]


def names(cards):
    return " ".join(card.name for card in cards)


def arrange(state, *, hands=None, **attributes):
    """Overwrite parts of a state. Cards are given by name, a pile's top card last."""
    for seat, hand in enumerate(hands or ()):
        state.hands[seat] = sorted(codes(state, hand))
    for name, value in attributes.items():
        assert hasattr(state, name), name
        setattr(state, name, codes(state, value) if isinstance(value, str) else value)
    state._legal = None
    return state


def listed(state):
    return [str(move) for move in state.legal_moves()]


def play(state, *moves):
    """Make the moves, and return the events that they caused."""
    events = []
    for move in moves:
        state.apply(move, events)
    return events


def of_type(kind, events):
    return [event for event in events if isinstance(event, kind)]


def snapshot(state):
    """Everything that a state holds, as a value that later moves cannot change."""
    passing = ("notation", "_chance", "_legal", "_shared")
    held = state.__getstate__()  # A compiled state has no vars().
    return repr(sorted(item for item in held.items() if item[0] not in passing))


def refusal(state, move):
    """Why the move is illegal. It also checks that the attempt left no trace."""
    before, events = snapshot(state), []
    with pytest.raises(IllegalMove) as raised:
        state.apply(move, events)
    assert (snapshot(state), events) == (before, [])
    return str(raised.value)
