package example.cardhall;

import example.cardhall.v1.LegalMove;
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
}
