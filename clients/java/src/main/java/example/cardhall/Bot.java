package example.cardhall;

import example.cardhall.v1.LegalMove;
import example.cardhall.v1.NumberRange;
import example.cardhall.v1.Update;

/**
 * A function from a turn to a move.
 *
 * <pre>{@code
 * Bot first = turn -> turn.getLegalMoves(0);
 * }</pre>
 */
@FunctionalInterface
public interface Bot {
  /** One of the legal moves. The turn holds the game, its options, and every new event. */
  LegalMove choose(Update turn);

  /** Narrows a move that has a range to one number. Any other answers with its lowest. */
  static LegalMove withNumber(LegalMove move, int number) {
    NumberRange.Builder range = NumberRange.newBuilder().setName(move.getRange().getName());
    return move.toBuilder().setRange(range.setLowest(number).setHighest(number)).build();
  }
}
