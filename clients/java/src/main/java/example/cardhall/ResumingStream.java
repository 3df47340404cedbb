package example.cardhall;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/** A streaming RPC that is opened again whenever it breaks. */
final class ResumingStream<Q, R, T> extends Responses<T> {
  private final MethodDescriptor<Q, R> method;
  private final Subscription<Q, R, T> subscription;
  private final Supplier<Metadata> headers;
  private final Attempts attempts;
  private volatile Call call;
  private CardhallException failure; // Acted on once the items before it have been read.

  ResumingStream(
      Servers servers,
      Supplier<Metadata> headers,
      MethodDescriptor<Q, R> method,
      Subscription<Q, R, T> subscription) {
    this.method = method;
    this.subscription = subscription;
    this.headers = headers;
    this.attempts = new Attempts(servers);
  }

  @Override
  void fetch() {
    if (failure != null) {
      attempts.waitAfter(failure);
      failure = null;
    }
    if (call == null) {
      call = new Call(attempts.begin(), headers.get());
    }
    try {
      R response = ended ? null : call.next();
      if (response == null && !ended && !subscription.mayEnd()) {
        throw CardhallException.endedEarly();
      }
      if (response == null || subscription.receive(response, ready::add)) {
        close();
      }
      attempts.answered();
    } catch (CardhallException error) {
      failure = error;
      call.context.close();
      call = null;
    }
  }

  @Override
  public void close() {
    super.close();
    Call open = call;
    if (open != null) {
      open.context.close();
    }
  }

  /** One try. It asks for a response only when the reader wants one. */
  private final class Call extends ClientCall.Listener<R> {
    final Context.CancellableContext context;
    private final ClientCall<Q, R> rpc;
    private final BlockingQueue<Supplier<R>> received = new LinkedBlockingQueue<>();

    Call(Server server, Metadata headers) {
      context = server.beginCall();
      Context outer = context.attach();
      rpc = server.channel.newCall(method, CallOptions.DEFAULT);
      context.detach(outer);
      rpc.start(this, headers);
      subscription.requests().forEach(rpc::sendMessage);
      rpc.halfClose();
    }

    /** Null at the end. */
    R next() {
      rpc.request(1);
      try {
        return received.take().get();
      } catch (InterruptedException interruption) {
        close();
        throw Attempts.cancelled();
      }
    }

    @Override
    public void onMessage(R response) {
      received.add(() -> response);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      received.add(
          () -> {
            if (status.isOk()) {
              return null;
            }
            throw CardhallException.from(status.asRuntimeException(trailers));
          });
    }
  }
}
