package example.cardhall;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import example.cardhall.v1.GameServiceGrpc;
import example.cardhall.v1.ListGamesRequest;
import example.cardhall.v1.PlayCommand;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.okhttp.OkHttpChannelBuilder;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** One of a client's addresses, and the calls that wait on it. */
final class Server {
  private static final String LOOPBACK = "(?i)(localhost|127(\\.\\d+){3}|\\[::1\\])(:\\d+)?";

  final String address;
  final ManagedChannel channel;
  final AtomicBoolean heard = new AtomicBoolean(); // Since the last check.
  private final Set<Context.CancellableContext> calls = ConcurrentHashMap.newKeySet();
  private PlayStream playStream;

  Server(String address, Config config) {
    if (address.contains("/")) {
      throw new IllegalArgumentException(
          "a gRPC address is like " + Config.DEFAULT_ADDRESS + ", not " + address);
    }
    OkHttpChannelBuilder builder =
        OkHttpChannelBuilder.forTarget(address, config.credentials)
            .intercept(config.interceptors)
            // A stream may rightly be silent for hours, so only pings show that the server is gone.
            .keepAliveTime(20, SECONDS)
            .keepAliveTimeout(10, SECONDS)
            .maxInboundMessageSize(64 << 20);
    if (address.matches(LOOPBACK)) {
      builder.proxyDetector(target -> null);
    }
    this.address = address;
    this.channel = builder.build();
  }

  /** For one try of a call. It must be closed, and is cancelled if the server falls silent. */
  Context.CancellableContext beginCall() {
    Context.CancellableContext call = Context.current().withCancellation();
    calls.add(call);
    call.addListener(calls::remove, Runnable::run);
    return call;
  }

  /** One try of a seat. The stream that seats share lasts until it breaks or the client closes. */
  synchronized PlayStream.Lane watch(PlayCommand.Watch watch) {
    if (playStream == null || playStream.isBroken()) {
      playStream = new PlayStream(channel);
    }
    return playStream.new Lane(beginCall(), watch);
  }

  /** Asks for a sign of life with a call, since gRPC for Java pings only every ten seconds. */
  void cancelCallsIfSilent(long waitMillis) {
    if (!heard.getAndSet(false) && !calls.isEmpty() && !answers(waitMillis) && !heard.get()) {
      calls.forEach(Context.CancellableContext::close);
    }
  }

  /** A refusal counts too. A broken connection ends its calls by itself. */
  private boolean answers(long waitMillis) {
    try {
      GameServiceGrpc.newBlockingStub(channel)
          .withDeadlineAfter(waitMillis, MILLISECONDS)
          .listGames(ListGamesRequest.getDefaultInstance());
      return true;
    } catch (StatusRuntimeException failure) {
      return failure.getStatus().getCode() != Status.Code.DEADLINE_EXCEEDED;
    }
  }
}
