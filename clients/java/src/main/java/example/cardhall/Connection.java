package example.cardhall;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.MessageLite;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.util.Map;
import java.util.UUID;

/** Makes any call with one credential, and with retries. */
final class Connection {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  final Servers servers;
  private final String credential;

  Connection(Servers servers, String credential) {
    this.servers = servers;
    this.credential = credential.trim();
  }

  <Q extends MessageLite, R> R call(MethodDescriptor<Q, R> method, Q request) {
    Q repeatable = withRequestId(request);
    Attempts attempts = new Attempts(servers);
    while (true) {
      try {
        R response = callOnce(attempts.begin(), method, repeatable);
        attempts.answered();
        return response;
      } catch (StatusRuntimeException failure) {
        attempts.waitAfter(CardhallException.from(failure));
      }
    }
  }

  <Q, R, T> Responses<T> stream(MethodDescriptor<Q, R> method, Subscription<Q, R, T> subscription) {
    return new ResumingStream<>(servers, this::headers, method, subscription);
  }

  private <Q, R> R callOnce(Server server, MethodDescriptor<Q, R> method, Q request) {
    Channel channel =
        ClientInterceptors.intercept(
            server.channel, MetadataUtils.newAttachHeadersInterceptor(headers()));
    CallOptions options =
        CallOptions.DEFAULT.withDeadlineAfter(servers.config.timeout.toMillis(), MILLISECONDS);
    Context.CancellableContext context = server.beginCall();
    Context outer = context.attach();
    try {
      return ClientCalls.blockingUnaryCall(channel, method, options, request);
    } finally {
      context.detachAndCancel(outer, null);
    }
  }

  private Metadata headers() {
    if (!credential.matches("[ -~]*")) {
      String message = "that is not a token or an API key: it has characters that none has";
      Status.Code code = Status.Code.UNAUTHENTICATED;
      throw new CardhallException(code, "BAD_CREDENTIALS", message, Map.of());
    }
    Metadata headers = new Metadata();
    if (!credential.isEmpty()) {
      headers.put(AUTHORIZATION, "Bearer " + credential);
    }
    return headers;
  }

  /** The same request, made safe to send twice. Lite messages have no descriptors to ask. */
  @SuppressWarnings("unchecked")
  private static <Q extends MessageLite> Q withRequestId(Q request) {
    MessageLite.Builder builder = request.toBuilder();
    try {
      if (builder.getClass().getMethod("getRequestId").invoke(builder).equals("")) {
        String id = UUID.randomUUID().toString();
        builder.getClass().getMethod("setRequestId", String.class).invoke(builder, id);
      }
      return (Q) builder.build();
    } catch (NoSuchMethodException hasNoId) {
      return request;
    } catch (ReflectiveOperationException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
