package example.cardhall;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;

/**
 * Items from a server, which can be read once, by one thread. Reading blocks, and resumes by itself
 * after a broken connection. Close it if you stop before its end.
 *
 * <pre>{@code
 * try (Responses<Update> updates = client.watch(matchId)) {
 *   for (Update update : updates) {
 *     System.out.println(update.getMoveNumber());
 *   }
 * }
 * }</pre>
 */
public abstract class Responses<T> implements Iterable<T>, AutoCloseable {
  final Queue<T> ready = new ArrayDeque<>();
  volatile boolean ended;

  Responses() {}

  /** Waits for the server, and then adds any number of items or closes. */
  abstract void fetch();

  @Override
  public Iterator<T> iterator() {
    return new Iterator<T>() {
      @Override
      public boolean hasNext() {
        while (ready.isEmpty() && !ended) {
          fetch();
        }
        return !ready.isEmpty();
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return ready.remove();
      }
    };
  }

  /** Any thread may call this, which ends a read that is waiting for the server. */
  @Override
  public void close() {
    ended = true;
  }
}
