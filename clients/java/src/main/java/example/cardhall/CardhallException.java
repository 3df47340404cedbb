package example.cardhall;

import example.cardhall.v1.ErrorReason;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A failed call.
 *
 * <pre>{@code
 * try {
 *   client.getMatch("absent");
 * } catch (CardhallException error) {
 *   assert error.getKnownReason() == ErrorReason.ERROR_REASON_UNKNOWN_MATCH;
 * }
 * }</pre>
 */
public final class CardhallException extends RuntimeException {
  private static final long serialVersionUID = 1;
  // How gRPC itself reports a connection that broke, depending on when it did.
  private static final Set<Status.Code> BROKEN_CONNECTION =
      EnumSet.of(
          Status.Code.DEADLINE_EXCEEDED,
          Status.Code.CANCELLED,
          Status.Code.INTERNAL,
          Status.Code.UNKNOWN);
  // It uses those codes for a proxy's refusal too. Of these statuses only 408, a timeout, may pass.
  private static final Pattern HTTP_REFUSAL = Pattern.compile("^HTTP status code (4(?!08)\\d\\d)");

  private final Status.Code code;
  private final String reason;
  private final Map<String, String> parameters;

  CardhallException(
      Status.Code code, String reason, String message, Map<String, String> parameters) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.parameters = parameters;
  }

  CardhallException(Status.Code code, String message) {
    this(code, "", message, Map.of());
  }

  public Status.Code getCode() {
    return code;
  }

  /** Stable, such as "ILLEGAL_MOVE". It is empty if no server answered. */
  public String getReason() {
    return reason;
  }

  /** The reason as an enum. It is UNSPECIFIED for none, or for one from a newer server. */
  public ErrorReason getKnownReason() {
    try {
      return ErrorReason.valueOf("ERROR_REASON_" + reason);
    } catch (IllegalArgumentException unknown) {
      return ErrorReason.ERROR_REASON_UNSPECIFIED;
    }
  }

  /** Details that depend on the reason, as error.proto lists them. */
  public Map<String, String> getParameters() {
    return parameters;
  }

  /** Whether the same call may yet succeed. */
  public boolean isRetryable() {
    return code == Status.Code.UNAVAILABLE || reason.isEmpty() && BROKEN_CONNECTION.contains(code);
  }

  static CardhallException from(StatusRuntimeException failure) {
    Status status = failure.getStatus();
    String message = status.getDescription();
    if (message == null) {
      message = String.valueOf(status.getCause() == null ? status.getCode() : status.getCause());
    }
    Matcher http = HTTP_REFUSAL.matcher(message);
    if (BROKEN_CONNECTION.contains(status.getCode()) && http.find()) {
      return fromHttpStatus(http.group(1));
    }
    ErrorInfo info = new ErrorInfo(failure.getTrailers());
    return new CardhallException(status.getCode(), info.reason, message, info.parameters);
  }

  static CardhallException from(example.cardhall.v1.Error refusal) {
    Status.Code code = Status.fromCodeValue(refusal.getCode()).getCode();
    return new CardhallException(
        code, refusal.getReason(), refusal.getMessage(), refusal.getParametersMap());
  }

  static CardhallException endedEarly() {
    return new CardhallException(Status.Code.UNAVAILABLE, "the stream ended too soon");
  }

  private static CardhallException fromHttpStatus(String status) {
    if (status.equals("413")) {
      return new CardhallException(
          Status.Code.RESOURCE_EXHAUSTED, "a proxy refused the request as too large (HTTP 413)");
    }
    return new CardhallException(
        Status.Code.INVALID_ARGUMENT, "a proxy refused the request (HTTP " + status + ")");
  }
}
