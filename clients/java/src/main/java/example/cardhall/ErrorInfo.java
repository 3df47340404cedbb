package example.cardhall;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.grpc.Metadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The google.rpc.ErrorInfo of a failed call. Google publishes no lite classes for it. */
final class ErrorInfo {
  private static final Metadata.Key<byte[]> STATUS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);
  private static final int STATUS_DETAILS = 3;
  private static final int REASON = 1;
  private static final int METADATA = 3;

  String reason = "";
  final Map<String, String> parameters = new HashMap<>();

  ErrorInfo(Metadata trailers) {
    byte[] status = trailers == null ? null : trailers.get(STATUS);
    if (status == null) {
      return;
    }
    try {
      for (ByteString encoded : values(ByteString.copyFrom(status), STATUS_DETAILS)) {
        Any detail = Any.parseFrom(encoded);
        if (detail.getTypeUrl().endsWith("/google.rpc.ErrorInfo")) {
          reason = text(detail.getValue(), REASON);
          for (ByteString entry : values(detail.getValue(), METADATA)) {
            parameters.put(text(entry, 1), text(entry, 2));
          }
        }
      }
    } catch (IOException unreadable) {
      parameters.clear(); // The status code and message still say what went wrong.
    }
  }

  private static String text(ByteString message, int field) throws IOException {
    List<ByteString> found = values(message, field);
    return found.isEmpty() ? "" : found.get(0).toStringUtf8();
  }

  private static List<ByteString> values(ByteString message, int field) throws IOException {
    List<ByteString> found = new ArrayList<>();
    CodedInputStream input = message.newCodedInput();
    for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
      if (WireFormat.getTagFieldNumber(tag) == field) {
        found.add(input.readBytes());
      } else {
        input.skipField(tag);
      }
    }
    return found;
  }
}
