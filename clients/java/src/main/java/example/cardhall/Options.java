package example.cardhall;

import com.google.protobuf.Any;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import example.cardhall.v1.GameOptions;
import java.util.Map;

/**
 * A game's options by the names that ListGames has for them. This suits any game, even one whose
 * messages this client lacks.
 *
 * <pre>{@code
 * request.setGameId("hearts").setOptions(Options.byName(Map.of("target", 50, "passing", "left")));
 * }</pre>
 */
public final class Options {
  private Options() {}

  /** Each value is a Boolean, a Number or a String. The server refuses any that is wrong. */
  public static GameOptions byName(Map<String, ?> values) {
    Struct.Builder struct = Struct.newBuilder();
    values.forEach((name, value) -> struct.putFields(name, valueOf(name, value).build()));
    Any.Builder packed = Any.newBuilder().setTypeUrl("type.googleapis.com/google.protobuf.Struct");
    packed.setValue(struct.build().toByteString());
    return GameOptions.newBuilder().setPlugIn(packed).build();
  }

  private static Value.Builder valueOf(String name, Object value) {
    if (value instanceof Boolean) {
      return Value.newBuilder().setBoolValue((Boolean) value);
    }
    if (value instanceof Number) {
      return Value.newBuilder().setNumberValue(((Number) value).doubleValue());
    }
    if (value instanceof String) {
      return Value.newBuilder().setStringValue((String) value);
    }
    throw new IllegalArgumentException(name + " must be a flag, a number or text, not " + value);
  }
}
