package example.cardhall;

import java.util.List;
import java.util.function.Consumer;

/**
 * What a stream has received so far, and so what to ask for if it has to be opened again. Pass one
 * to {@link Client#stream}.
 *
 * <pre>{@code
 * Subscription<WatchLobbyRequest, WatchLobbyResponse, Match> lobby = new Subscription<>() {
 *   public List<WatchLobbyRequest> requests() {
 *     return List.of(WatchLobbyRequest.getDefaultInstance());
 *   }
 *
 *   public boolean receive(WatchLobbyResponse response, Consumer<Match> items) {
 *     response.getMatchesList().forEach(items);
 *     return false;
 *   }
 * };
 * }</pre>
 *
 * @param <Q> the RPC's request
 * @param <R> its response
 * @param <T> what the stream gives its reader
 */
public interface Subscription<Q, R, T> {
  /** What to send on a new stream, to carry on where the last one stopped. */
  List<Q> requests();

  /** Passes on the items in a response, and says whether it was the last. */
  boolean receive(R response, Consumer<T> items);

  /** Whether a stream that the server ends without an error is complete, or is opened again. */
  default boolean mayEnd() {
    return false;
  }
}
