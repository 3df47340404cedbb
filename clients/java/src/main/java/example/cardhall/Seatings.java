package example.cardhall;

import example.cardhall.v1.Player;
import example.cardhall.v1.Seating;

/**
 * Who is to sit in a seat of a new match.
 *
 * <pre>{@code
 * client.createMatch("junipoak", Seatings.player("Me"), Seatings.bot("greedy"), Seatings.open());
 * }</pre>
 */
public final class Seatings {
  private Seatings() {}

  /** A player, whose token comes back with the new match. */
  public static Seating player(String name) {
    return Seating.newBuilder().setPlayer(Player.newBuilder().setName(name)).build();
  }

  /** One of the server's built-in bots. */
  public static Seating bot(String name) {
    return Seating.newBuilder().setBot(name).build();
  }

  /** A seat for somebody to join. */
  public static Seating open() {
    return Seating.getDefaultInstance();
  }
}
