package example.cardhall;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import example.cardhall.v1.MatchServiceGrpc;
import example.cardhall.v1.PlayCommand;
import example.cardhall.v1.PlayReply;
import example.cardhall.v1.PlayRequest;
import example.cardhall.v1.PlayResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The Play stream that all of a client's seats share on one server. Once it has broken, each seat
 * fails and asks the server for another.
 */
final class PlayStream extends ClientCall.Listener<PlayResponse> {
  // How long a move may wait for those of other seats whose bots are still thinking.
  private static final long BATCH_DELAY_MILLIS = 1;

  private final ClientCall<PlayRequest, PlayResponse> rpc;
  private final Lock lock = new ReentrantLock();
  private final Map<Integer, Lane> lanes = new HashMap<>(); // By tag.
  private final List<PlayCommand> unsent = new ArrayList<>();
  private int lastTag;
  private int awake; // Lanes that are not waiting for a reply, and so may soon send something.
  private boolean isTimingBatch; // Whether a sleeping lane will wake to send what is unsent.
  private volatile CardhallException failure;

  PlayStream(Channel channel) {
    Context outer = Context.ROOT.attach(); // The stream outlasts the seat that opens it.
    rpc = channel.newCall(MatchServiceGrpc.getPlayMethod(), CallOptions.DEFAULT);
    Context.ROOT.detach(outer);
    rpc.start(this, new Metadata());
    rpc.request(1);
  }

  boolean isBroken() {
    return failure != null;
  }

  @Override
  public void onMessage(PlayResponse response) {
    locked(
        () -> {
          for (PlayReply reply : response.getRepliesList()) {
            Lane lane = lanes.get(reply.getTag());
            if (lane != null && !reply.hasMoveAccepted()) {
              lane.replies.add(reply);
              lane.latestMove = Math.max(lane.latestMove, reply.getUpdate().getMoveNumber());
              lane.wake();
            }
          }
        });
    rpc.request(1);
  }

  @Override
  public void onClose(Status status, Metadata trailers) {
    locked(
        () -> {
          failure =
              status.isOk()
                  ? CardhallException.endedEarly()
                  : CardhallException.from(status.asRuntimeException(trailers));
          lanes.values().forEach(Lane::wake);
        });
  }

  private void flush() {
    Watches.inRequests(unsent).forEach(rpc::sendMessage);
    unsent.clear();
  }

  private void locked(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  /** One seat's share of the stream: the commands, updates and refusals that have its tag. */
  final class Lane implements AutoCloseable {
    volatile int latestMove; // The highest move number to have arrived.
    private final Context.CancellableContext call;
    private final Queue<PlayReply> replies = new ArrayDeque<>();
    private final Condition woken = lock.newCondition();
    private int tag;
    private boolean asleep = true;
    private boolean isWatching = true;

    /** It ends if the call is cancelled, and closes the call as it closes. */
    Lane(Context.CancellableContext call, PlayCommand.Watch watch) {
      this.call = call;
      locked(
          () -> {
            tag = ++lastTag;
            lanes.put(tag, this);
            wake();
          });
      send(PlayCommand.newBuilder().setWatch(watch));
      call.addListener(cancelled -> locked(woken::signal), Runnable::run);
    }

    /** The command goes once every lane is asleep, or after the batch's delay. */
    void send(PlayCommand.Builder command) {
      locked(() -> unsent.add(command.setTag(tag).build()));
    }

    /** The stream's failure is thrown after the last reply. */
    PlayReply receive() {
      lock.lock();
      try {
        while (!call.isCancelled() && !Thread.currentThread().isInterrupted()) {
          PlayReply reply = replies.poll();
          if (reply != null) {
            isWatching &= !reply.getUpdate().hasOutcome();
            return reply;
          }
          if (failure != null) {
            throw failure;
          }
          sleep();
        }
        throw new CardhallException(Status.Code.CANCELLED, "the server has fallen silent");
      } catch (InterruptedException interruption) {
        throw Attempts.cancelled();
      } finally {
        lock.unlock();
      }
    }

    private void sleep() throws InterruptedException {
      if (!asleep) {
        asleep = true;
        awake--;
      }
      if (awake == 0) {
        flush();
      }
      if (unsent.isEmpty() || isTimingBatch) {
        woken.await();
        return;
      }
      isTimingBatch = true;
      try {
        woken.await(BATCH_DELAY_MILLIS, MILLISECONDS);
      } finally {
        isTimingBatch = false;
        flush();
      }
    }

    private void wake() {
      if (asleep) {
        asleep = false;
        awake++;
        woken.signal();
      }
    }

    @Override
    public void close() {
      if (isWatching) {
        send(PlayCommand.newBuilder().setUnwatch(PlayCommand.Unwatch.getDefaultInstance()));
      }
      locked(
          () -> {
            lanes.remove(tag);
            awake -= asleep ? 0 : 1;
            flush();
          });
      call.close();
    }
  }
}
