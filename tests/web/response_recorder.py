"""Every byte that the API sends to a page, and a check of it against the finished log."""

from collections import Counter

from google.protobuf import descriptor_pool, message_factory

from cardhall import v1

# Chromium keeps no body for a stream that was cut short, so the page itself copies what it gets.
RECORDING_SCRIPT = """{
  const hex = bytes => Array.from(bytes, it => it.toString(16).padStart(2, "0")).join("");
  const originalFetch = fetch;
  window.fetch = async (url, options) => {
    const response = await originalFetch(url, options);
    if (!response.ok) return response;
    const call = crypto.randomUUID();
    const copying = new TransformStream({
      async transform(chunk, onward) {
        await window.record(call, String(url), hex(chunk));
        onward.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(copying), response);
  };
  window.WebSocket = class extends WebSocket {
    constructor(...options) {
      super(...options);
      this.addEventListener("message", ({ data }) =>
        window.record(crypto.randomUUID(), this.url, hex(new Uint8Array(data))));
    }
  };
}"""
FACE_UP = (v1.ZONE_DISCARD_PILE, v1.ZONE_SHOWN)


class ResponseRecorder:
    def __init__(self, visitor):
        self._bodies = {}
        visitor.page.expose_function("record", self._record)
        visitor.page.add_init_script(RECORDING_SCRIPT)
        visitor.page.reload()

    def _record(self, call, url, chunk):
        self._bodies.setdefault((call, url), bytearray()).extend(bytes.fromhex(chunk))

    def messages(self):
        for (_, url), body in self._bodies.items():
            name = ".".join(url.split("/")[-2:])
            method = descriptor_pool.Default().FindMethodByName(name)
            parse = message_factory.GetMessageClass(method.output_type).FromString
            if url.startswith("ws"):
                yield from parse(bytes(body)).replies
            else:
                frames = _frames(bytes(body)) if method.server_streaming else [bytes(body)]
                yield from map(parse, frames)


def _frames(body):
    while len(body) >= 5 and len(body) >= (end := 5 + int.from_bytes(body[1:5])):
        assert body[0] in (0, 2), "a compressed message cannot be checked"
        if body[0] == 0:
            yield body[5:end]
        body = body[end:]


def cards_in(message):
    """Each card anywhere in a message, whatever field holds it."""
    if message.DESCRIPTOR.name.endswith("Card"):
        return Counter([message.SerializeToString()])
    found = Counter()
    for field, value in message.ListFields():
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for part in value if field.is_repeated else [value]:
                found += cards_in(part)
    return found


def _game(wrapper):
    return getattr(wrapper, wrapper.WhichOneof("game"))


class VisibleCards:
    """What a seat, or with None a spectator, could see at a real table, from the log alone."""

    def __init__(self, log, seat):
        self._seat = seat
        self._in_event = {}
        self._in_view = {0: Counter()}
        self._in_hand = {0: Counter()}
        visible, hand = Counter(), Counter()
        for entry in log.entries:
            self._in_event[entry.sequence] = cards_in(entry.move)
            for sequence, event in enumerate(map(_game, entry.events), entry.sequence + 1):
                self._in_event[sequence] = cards = cards_in(event)
                if event.WhichOneof("kind") == "round_started":
                    visible, hand = Counter(), Counter()
                if event.WhichOneof("kind") == "cards_moved":
                    ends = event.cards_moved.source, event.cards_moved.target
                    visible = self._moved(visible, cards, *map(self._sees, ends))
                    hand = self._moved(hand, cards, *map(self._holds, ends))
                    if not any(map(self._sees, ends)):
                        self._in_event[sequence] = Counter()
            self._in_view[entry.sequence + len(entry.events)] = visible
            self._in_hand[entry.sequence + len(entry.events)] = hand

    def leaks(self, message):
        """The cards in a response that this viewer should not know."""
        if "update" not in message.DESCRIPTOR.fields_by_name:
            return cards_in(message)
        update = message.update
        leaked = cards_in(message) - cards_in(update)
        leaked += cards_in(update.view) - self._in_view[update.sequence]
        for event in update.events:
            leaked += cards_in(event) - self._in_event[event.sequence]
        for move in update.legal_moves:
            leaked += cards_in(move) - self._in_hand[update.sequence]
        return leaked

    def _holds(self, place):
        return place.zone == v1.ZONE_HAND and place.seat == self._seat

    def _sees(self, place):
        return place.zone in FACE_UP or self._holds(place)

    @staticmethod
    def _moved(held, cards, leaving, arriving):
        held = held - cards if leaving else held
        return held + cards if arriving else held
