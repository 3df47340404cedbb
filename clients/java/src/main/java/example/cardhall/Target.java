package example.cardhall;

import java.util.regex.Pattern;

/** A match id or a token, as the two fields of a request. A token names its own match. */
final class Target {
  private static final Pattern TOKEN = Pattern.compile("(seat|owner)\\..*|\\w{16}-\\w{16}");

  final String matchId;
  final String token;

  Target(String target) {
    boolean isToken = TOKEN.matcher(target.trim()).matches();
    matchId = isToken ? "" : target;
    token = isToken ? target.trim() : "";
  }
}
