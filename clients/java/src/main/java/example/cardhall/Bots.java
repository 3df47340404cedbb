package example.cardhall;

import example.cardhall.v1.EnterTournamentRequest;
import example.cardhall.v1.EnterTournamentResponse;
import example.cardhall.v1.SeatAccess;
import example.cardhall.v1.TournamentServiceGrpc;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;

/**
 * Makes a whole program of a {@link Bot}.
 *
 * <pre>{@code
 * Bots.run(turn -> turn.getLegalMoves(0), EnterTournamentRequest.getDefaultInstance());
 * }</pre>
 */
public final class Bots {
  private static final String TOKEN_WAS_FETCHED =
      "the tournament's owner has obtained this entrant's token, which shows its cards";
  private static final String SEATS_WERE_HANDED_OVER =
      "another program with this entrant's token was sent its running matches; "
          + "unless that was an earlier run of this bot, somebody has seen its cards";

  private Bots() {}

  /**
   * Plays whatever CARDHALL_TOKEN is for, a seat or a tournament, on the server that {@link
   * Config#fromEnvironment} finds. The request is used only in a tournament.
   */
  public static void run(Bot bot, EnterTournamentRequest request) {
    try (Client client = new Client(Config.fromEnvironment())) {
      run(client, bot, request);
    }
  }

  /** The same, with a client of your own. */
  public static void run(Client client, Bot bot, EnterTournamentRequest request) {
    String token = Config.variable("CARDHALL_TOKEN");
    if (token.startsWith("seat.")) {
      client.play(bot, token);
    } else if (token.startsWith("entrant.")) {
      playTournament(client, bot, token, request);
    } else {
      throw new IllegalStateException("set CARDHALL_TOKEN to an entrant token or a seat token");
    }
  }

  /** A tournament goes on without a match that was deleted, or lost in a failover. */
  private static void playUnlessGone(Client client, Bot bot, String seatToken) {
    try {
      client.play(bot, seatToken);
    } catch (CardhallException error) {
      if (!error.getReason().equals("UNKNOWN_MATCH")) {
        throw error;
      }
    }
  }

  static EnterTournamentResponse playTournament(
      Client client, Bot bot, String entrantToken, EnterTournamentRequest request) {
    ExecutorService matches = Executors.newCachedThreadPool(Servers::daemon);
    Set<String> playing = ConcurrentHashMap.newKeySet();
    AtomicReference<Throwable> failure = new AtomicReference<>();
    try (Responses<EnterTournamentResponse> responses =
        client
            .withToken(entrantToken)
            .stream(
                TournamentServiceGrpc.getEnterTournamentMethod(),
                EnterTournamentRequest.newBuilder()
                    .setProgramId(UUID.randomUUID().toString())
                    .mergeFrom(request)
                    .build(),
                EnterTournamentResponse::getOver)) {
      int tokenFetches = 0;
      int handovers = 0;
      for (EnterTournamentResponse response : responses) {
        if (response.getTokenFetches().getCount() > tokenFetches) {
          tokenFetches = response.getTokenFetches().getCount();
          Logger.getLogger(Bots.class.getName()).warning(TOKEN_WAS_FETCHED);
        }
        if (response.getHandovers().getCount() > handovers) {
          handovers = response.getHandovers().getCount();
          Logger.getLogger(Bots.class.getName()).warning(SEATS_WERE_HANDED_OVER);
        }
        if (response.getOver()) {
          return response;
        }
        for (SeatAccess seat : response.getSeatsList()) {
          Runnable match =
              () -> {
                try {
                  playUnlessGone(client, bot, seat.getToken());
                  playing.remove(seat.getToken());
                } catch (RuntimeException | Error error) { // One seat's failure ends them all.
                  failure.compareAndSet(null, error);
                  responses.close();
                }
              };
          if (playing.add(seat.getToken())) {
            matches.execute(match);
          }
        }
      }
    } finally {
      matches.shutdownNow();
    }
    if (failure.get() instanceof Error) {
      throw (Error) failure.get();
    }
    throw (RuntimeException) failure.get();
  }
}
