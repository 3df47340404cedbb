package example.cardhall;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.grpc.Context;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;

/** The tries of one call. Times are in nanoseconds. */
final class Attempts {
  // After this long with no failure, delays start from the shortest again.
  private static final long DELAY_RESET_AFTER = SECONDS.toNanos(10);

  private final Servers servers;
  private final Map<Server, Long> lastFailures = new HashMap<>();
  private Server server;
  private Long failingSince;
  private long delay;

  Attempts(Servers servers) {
    this.servers = servers;
  }

  /** The server for the next try. */
  Server begin() {
    server = servers.current();
    if (failingSince != null) {
      server.channel.resetConnectBackoff(); // gRPC would wait up to two minutes to reconnect.
    }
    return server;
  }

  void answered() {
    server.heard.set(true);
    servers.anyAnswered = true;
    failingSince = null;
  }

  /** Waits for the next try, or throws if there is to be none. */
  void waitAfter(CardhallException error) {
    if (Thread.currentThread().isInterrupted() || Context.current().isCancelled()) {
      throw new CancellationException("the call was cancelled");
    }
    if (!error.getReason().isEmpty()) {
      servers.anyAnswered = true;
    }
    if (!error.isRetryable() || server.channel.isShutdown()) {
      throw error;
    }
    if (!error.getReason().equals("WATCHER_TOO_SLOW")) { // Which is no fault of the server's.
      servers.leave(server);
    }
    long now = System.nanoTime();
    if (lastFailures.values().stream().allMatch(failure -> now - failure > DELAY_RESET_AFTER)) {
      delay = 0;
    }
    lastFailures.put(server, now);
    if (shouldGiveUp(now)) {
      throw error.getReason().isEmpty() ? noAnswer(error) : error;
    }
    try {
      NANOSECONDS.sleep(nextDelay(now));
    } catch (InterruptedException interruption) {
      throw cancelled();
    }
  }

  /** For a caught InterruptedException, whose flag the caller's own code may be waiting for. */
  static CancellationException cancelled() {
    Thread.currentThread().interrupt();
    return new CancellationException("the call was cancelled");
  }

  private boolean shouldGiveUp(long now) {
    if (failingSince == null) {
      failingSince = now;
    }
    long waited = now - failingSince;
    boolean noneAnswers = !servers.anyAnswered && lastFailures.size() == servers.all.size();
    return waited >= servers.config.patience.toNanos()
        || noneAnswers && waited >= servers.config.firstContact.toNanos();
  }

  private CardhallException noAnswer(CardhallException error) {
    String addresses = servers.all.stream().map(each -> each.address).collect(joining(" or "));
    String message = "no answer from a server at " + addresses + " (" + error.getMessage() + ")";
    return new CardhallException(error.getCode(), message);
  }

  private long nextDelay(long now) {
    delay = Math.max(servers.config.firstDelay.toNanos(), 2 * delay);
    delay = Math.min(delay, servers.config.longestDelay.toNanos());
    // Jitter keeps clients from all returning at once.
    long jittered = delay - ThreadLocalRandom.current().nextLong(delay / 2 + 1);
    // The delay is between two tries of one server, so another is tried at once.
    Long failure = lastFailures.get(servers.current());
    return failure == null ? 0 : jittered - (now - failure);
  }
}
