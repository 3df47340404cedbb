package example.cardhall;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;

/** What a client's calls share: the servers, which is in use, and whether any has answered. */
final class Servers {
  final Config config;
  final List<Server> all = new ArrayList<>();
  volatile boolean anyAnswered;
  private final AtomicReference<Server> current = new AtomicReference<>();
  private final ScheduledExecutorService silenceChecks =
      Executors.newSingleThreadScheduledExecutor(Servers::daemon);

  Servers(Config config) {
    this.config = config;
    for (String address : config.address.split(",")) {
      if (!address.trim().isEmpty()) {
        all.add(new Server(address.trim(), config));
      }
    }
    if (all.isEmpty()) {
      throw new IllegalArgumentException(
          "no server's address was given; one looks like " + Config.DEFAULT_ADDRESS);
    }
    current.set(all.get(0));
    // With nowhere else to go, nothing is gained by giving up on a server early.
    if (all.size() > 1) {
      long wait = config.silence.toMillis() / 2;
      Runnable check = () -> all.forEach(server -> server.cancelCallsIfSilent(wait));
      silenceChecks.scheduleWithFixedDelay(check, wait, wait, MILLISECONDS);
    }
  }

  Server current() {
    return current.get();
  }

  /** Many calls fail together, and only the first of them moves the client on. */
  void leave(Server failed) {
    current.compareAndSet(failed, all.get((all.indexOf(failed) + 1) % all.size()));
  }

  void close() {
    silenceChecks.shutdownNow();
    all.forEach(server -> server.channel.shutdownNow());
  }

  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "cardhall");
    thread.setDaemon(true);
    return thread;
  }
}
