import example.cardhall.Bots;
import example.cardhall.v1.EnterTournamentRequest;
import example.cardhall.v1.LegalMove;
import example.cardhall.v1.Update;
import java.util.concurrent.ThreadLocalRandom;

class MyBot {
  // The server lists the legal moves, so a bot needs no rules. turn.getView() is what it can see.
  static LegalMove choose(Update turn) {
    return turn.getLegalMoves(ThreadLocalRandom.current().nextInt(turn.getLegalMovesCount()));
  }

  public static void main(String[] arguments) {
    // The capacity is how many matches it plays at once, all on the clock. Use 1 if it thinks.
    Bots.run(MyBot::choose, EnterTournamentRequest.newBuilder().setCapacity(16).build());
  }
}
