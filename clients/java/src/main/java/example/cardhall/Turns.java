package example.cardhall;

import example.cardhall.v1.LegalMove;
import example.cardhall.v1.SubmitMoveRequest;
import example.cardhall.v1.Update;
import java.util.Optional;

/** Gathers one seat's updates into turns, and gives each turn once. */
final class Turns {
  // The events and seats that the bot has not seen, and the game.
  private final Update.Builder unread = Update.newBuilder();
  private int asked = -1;

  /** The request that answers an update with a move. */
  static SubmitMoveRequest answer(Update update, LegalMove move) {
    SubmitMoveRequest.Builder request = SubmitMoveRequest.newBuilder();
    request.setMatchId(update.getMatchId()).setMoveNumber(update.getMoveNumber());
    if (move.hasIndex()) {
      request.setIndex(move.getIndex());
      if (move.hasRange()) {
        request.setNumber(move.getRange().getLowest());
      }
    } else {
      request.setMove(move.getMove());
    }
    return request.build();
  }

  /** Whether the update asks for a move that the bot has been asked for. */
  boolean wasGiven(Update update) {
    return update.getLegalMovesCount() > 0 && update.getMoveNumber() <= asked;
  }

  /** A bot that has fallen behind skips to the latest move number that has arrived. */
  Optional<Update> after(Update update, int latest) {
    unread.addAllEvents(update.getEventsList());
    if (update.getSeatsCount() > 0) {
      unread.clearSeats().addAllSeats(update.getSeatsList());
    }
    if (!update.getGameId().isEmpty()) {
      unread.setGameId(update.getGameId()).setRulesVersion(update.getRulesVersion());
      unread.setOptions(update.getOptions());
    }
    if (update.getLegalMovesCount() == 0 || wasGiven(update) || update.getMoveNumber() < latest) {
      return Optional.empty();
    }
    asked = update.getMoveNumber();
    Update.Builder turn = update.toBuilder().clearEvents().clearSeats().clearOptions();
    turn.mergeFrom(unread.build());
    unread.clearEvents().clearSeats();
    return Optional.of(turn.build());
  }
}
