package example.cardhall;

import example.cardhall.v1.Outcome;
import example.cardhall.v1.PlayCommand;
import example.cardhall.v1.PlayReply;
import example.cardhall.v1.Update;
import example.cardhall.v1.WatchOptions;
import java.util.Optional;
import java.util.Set;

/** A bot's progress through one match, which outlasts any one stream. */
final class SeatPlayer {
  // The match went on without the move, and an update says how.
  private static final Set<String> LATE_MOVE_REASONS =
      Set.of("STALE_MOVE", "TIMED_OUT", "SEAT_FORFEITED", "MATCH_OVER");

  private final Bot bot;
  private final Attempts attempts;
  private final PlayCommand.Watch.Builder watch; // Its options say where to resume.
  private Turns turns = new Turns();
  private PlayCommand.Move answer; // To the latest turn.
  private PlayStream.Lane lane;
  private boolean hasMoved; // On this lane, and has not been refused.

  SeatPlayer(Servers servers, Bot bot, String seatToken, WatchOptions options) {
    this.bot = bot;
    this.attempts = new Attempts(servers);
    this.watch = Watches.command(seatToken, options);
  }

  /** Goes on to the match's end, on one stream after another. */
  Outcome play() {
    try {
      while (true) {
        Update update = nextUpdate();
        boolean wasGiven = turns.wasGiven(update);
        if (!wasGiven) {
          attempts.answered(); // Patience must run out if the same move is refused on every try.
        }
        if (update.hasOutcome()) {
          return update.getOutcome();
        }
        if (consider(update) || wasGiven && !hasMoved) {
          lane.send(PlayCommand.newBuilder().setMove(answer));
          hasMoved = true;
        }
      }
    } finally {
      closeLane();
    }
  }

  /** Whether the update brought a new turn, which the bot has then answered. */
  private boolean consider(Update update) {
    if (!update.hasSeat()) {
      throw new IllegalArgumentException("a bot needs a seat's token to play");
    }
    Watches.resumeAfter(update, watch);
    Optional<Update> turn = turns.after(update, lane.latestMove);
    if (turn.isPresent()) {
      PlayCommand.Move.Builder move = PlayCommand.Move.newBuilder().setToken(watch.getToken());
      answer = move.setRequest(Turns.answer(update, bot.choose(turn.get()))).build();
    }
    return turn.isPresent();
  }

  private Update nextUpdate() {
    while (true) {
      if (lane == null) {
        lane = attempts.begin().watch(watch.build());
        hasMoved = false;
      }
      try {
        PlayReply reply = lane.receive();
        if (reply.hasUpdate()) {
          return reply.getUpdate();
        }
        if (reply.hasRefusal() && !LATE_MOVE_REASONS.contains(reply.getRefusal().getReason())) {
          hasMoved = false;
          throw CardhallException.from(reply.getRefusal());
        }
      } catch (CardhallException error) {
        recoverFrom(error);
      }
    }
  }

  private void recoverFrom(CardhallException error) {
    closeLane();
    if (hasMoved) {
      attempts.answered();
    }
    if (error.getReason().equals("BEYOND_END")) {
      // A failover has lost events that the bot was given, so it is told the match again.
      watch.setOptions(watch.getOptions().toBuilder().clearStart().clearAfterTime());
      turns = new Turns();
    } else {
      attempts.waitAfter(error);
    }
  }

  private void closeLane() {
    if (lane != null) {
      lane.close();
      lane = null;
    }
  }
}
