"""A server's Prometheus metrics, in a registry of its own."""

from functools import cache, partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter = partial(Counter, namespace="cardhall", registry=self.registry)
        gauge = partial(Gauge, namespace="cardhall", registry=self.registry)

        self.calls = counter("calls", "Calls that have ended.", ["method", "code"])
        self.calls_of = cache(self.calls.labels)  # Looking labels up costs more than counting.
        self.moves = counter("moves", "Moves committed.")
        self.matches_created = counter("matches_created", "Matches created.")
        self.matches_ended = counter("matches_ended", "Matches that ended.", ["status"])
        self.commit_failures = counter("commit_failures", "Commits that failed or are in doubt.")
        self.matches_in_memory = gauge("matches_in_memory", "Matches held in memory.")
        self.open_streams = gauge("open_streams", "Streams that are open.")
        self.histories_lost = counter("histories_lost", "Logs found to have lost changes.")
        self.damaged = gauge("damaged", "Matches and tournaments found damaged, and not deleted.")
        self.store_healthy = gauge("store_healthy", "1 while the store accepts writes.")
        self.commit_seconds = Histogram(
            "cardhall_commit_seconds",
            "From asking for a commit to knowing that it is on disk.",
            buckets=_SECONDS,
            registry=self.registry,
        )
