"""Short ways to set up and steer tournaments in tests."""

from contextlib import aclosing, asynccontextmanager

from cardhall import v1
from cardhall.match.log import verify

GAME = "joker-poker"
SHORT = {"joker_poker": {"max_rolls": 10}}
BUILT_IN = ("random", "greedy", "search")


def first_move(turn):
    return 0


def last_move(turn):
    return turn.legal_moves[-1]


class Organizer:
    def __init__(self, site, made):
        self.site, self.id, self.token = site, made.tournament_id, made.owner_token
        self.tokens = {}

    async def call(self, method, token=None, **fields):
        client = self.site.client
        request = getattr(v1, f"{method}Request")(tournament_id=self.id, **fields)
        return await client.call(getattr(client.tournaments, method), request, token or self.token)

    async def register(self, *names):
        """A name whose first word is a built-in bot's is that bot."""
        entrants = [
            {"name": name, "bot": name.split()[0] if name.startswith(BUILT_IN) else ""}
            for name in names
        ]
        made = (await self.call("RegisterEntrants", entrants=entrants)).entrants
        self.tokens |= {each.name: each.token for each in made}
        return list(made)

    async def start(self):
        await self.call("StartTournament")
        await self.site.settle()
        return self

    async def get(self):
        await self.site.settle()
        return (await self.call("GetTournament")).tournament

    async def standings(self):
        return {standing.name: standing for standing in (await self.get()).standings}

    async def matches(self, token=None, **fields):
        await self.site.settle()
        listed = await self.call("ListTournamentMatches", token, page_size=500, **fields)
        return list(listed.matches)

    async def logs(self):
        """Each has been verified."""
        wanted = v1.MatchFilter(tournament_id=self.id)
        logs = [log async for log in self.site.client.export_logs(wanted, token=self.token)]
        for log in logs:
            verify(log)
        return logs

    async def play(self, name, bot=first_move, **terms):
        return await self.site.client.play_tournament(bot, self.tokens[name], **terms)

    @asynccontextmanager
    async def entered(self, name, capacity=1, version="", program_id=""):
        """Connected, and making no moves by itself. It gives the stream, less its first news."""
        client = self.site.connect()
        request = v1.EnterTournamentRequest(
            capacity=capacity, version=version, program_id=program_id
        )
        stream = client.stream(client.tournaments.EnterTournament, request, self.tokens[name])
        async with aclosing(stream):
            await anext(stream)
            await self.site.settle()
            yield stream

    async def seats_of(self, name):
        """Those that it has yet to finish. They are made here, to leave its stream unread."""
        await self.site.settle()
        page = await self.call("ListTournamentMatches", self.tokens[name], page_size=500)
        return [
            self.site.server.context.tokens.seat_access(match.match_id, seat, 1)
            for match in page.matches
            for seat, place in enumerate(match.places)
            if match.status == v1.MATCH_STATUS_RUNNING
            and place.HasField("entrant")
            and place.entrant == page.entrant
        ]

    async def until_gone(self, name):
        """The server hears that a stream has closed a moment after it does."""
        async with aclosing(self.site.client.watch_tournament(self.token)) as news:
            async for tournament in news:
                if not any(it.connected for it in tournament.standings if it.name == name):
                    return


async def organize(site, *names, seed="test", key=None, **settings):
    settings = {"game_id": GAME, "options": SHORT, "deals": 2, **settings}
    request = v1.CreateTournamentRequest(settings=settings, seed=seed)
    made = await site.client.call(site.client.tournaments.CreateTournament, request, key)
    organizer = Organizer(site, made)
    await organizer.register(*names)
    return organizer


async def play_some(ladder, name, count, version=""):
    """Connects, plays that many matches, and leaves with none under way."""
    site = ladder.site
    async with ladder.entered(name, version=version):
        for left in reversed(range(count)):
            while not (seats := await ladder.seats_of(name)):
                await site.advance(1)
            if not left:
                await ladder.call("PauseTournament")
            await site.client.play_many(first_move, seats)
    await ladder.until_gone(name)
    await ladder.call("ResumeTournament")


def moves_by_deal(logs):
    """What was played, with nothing that depends on when."""
    return sorted(
        (
            log.header.secret.seed,
            [occupant.name for occupant in log.notes.occupants],
            [
                entry.move.move.SerializeToString()
                for entry in log.entries
                if entry.HasField("move")
            ],
        )
        for log in logs
    )
