package example.cardhall;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import example.cardhall.v1.CreateMatchRequest;
import example.cardhall.v1.CreateTournamentRequest;
import example.cardhall.v1.EnterTournamentRequest;
import example.cardhall.v1.ErrorReason;
import example.cardhall.v1.FeedItem;
import example.cardhall.v1.GameOptions;
import example.cardhall.v1.JokerPokerOptions;
import example.cardhall.v1.LegalMove;
import example.cardhall.v1.Match;
import example.cardhall.v1.MatchFilter;
import example.cardhall.v1.MatchStatus;
import example.cardhall.v1.NewMatch;
import example.cardhall.v1.Outcome;
import example.cardhall.v1.Player;
import example.cardhall.v1.QuickMatchRequest;
import example.cardhall.v1.RegisterEntrantsRequest;
import example.cardhall.v1.SeatAccess;
import example.cardhall.v1.Seating;
import example.cardhall.v1.StartTournamentRequest;
import example.cardhall.v1.TableRules;
import example.cardhall.v1.TournamentServiceGrpc;
import example.cardhall.v1.TournamentSettings;
import example.cardhall.v1.Update;
import example.cardhall.v1.WatchOptions;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Needs the server and the variables that tests/clients/test_libraries.py sets up. */
@EnabledIfEnvironmentVariable(named = "CARDHALL_SERVER", matches = ".+")
@Timeout(120)
class ClientTest {
  private static final String GAME = "joker-poker";

  private final Client client =
      new Client(
          Config.fromEnvironment().intercept(new Lossy()).delays(Duration.ZERO, Duration.ZERO));

  /** Loses every other answer after the server gave it, and a stream from its second message. */
  private static final class Lossy implements ClientInterceptor {
    private final AtomicInteger calls = new AtomicInteger();

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(
        MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
      boolean isUnary = method.getType() == MethodDescriptor.MethodType.UNARY;
      boolean loses = isUnary && calls.getAndIncrement() % 2 == 0;
      return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
        @Override
        public void start(Listener<R> listener, Metadata headers) {
          super.start(
              new SimpleForwardingClientCallListener<>(listener) {
                private int received;

                @Override
                public void onMessage(R message) {
                  if (++received == 1) {
                    super.onMessage(message);
                  } else if (received == 2) {
                    super.onClose(Status.UNAVAILABLE, new Metadata());
                  }
                }

                @Override
                public void onClose(Status status, Metadata trailers) {
                  super.onClose(loses ? Status.UNAVAILABLE : status, trailers);
                }
              },
              headers);
        }
      };
    }
  }

  @AfterEach
  void close() {
    client.close();
  }

  private static <T> List<T> all(Iterable<T> items) {
    List<T> list = new ArrayList<>();
    items.forEach(list::add);
    return list;
  }

  private static CreateMatchRequest.Builder seeded(Seating... seating) {
    JokerPokerOptions.Builder options = JokerPokerOptions.newBuilder().setMaxRolls(10);
    return CreateMatchRequest.newBuilder()
        .setGameId(GAME)
        .setOptions(GameOptions.newBuilder().setJokerPoker(options))
        .addAllSeating(List.of(seating))
        .setSeed("java")
        .putLabels("run", UUID.randomUUID().toString());
  }

  /** Plays the first move, by its content, and checks that it is given each event once. */
  private static final class Counting implements Bot {
    int events;
    int turns;

    @Override
    public LegalMove choose(Update turn) {
      turn.getEventsList().forEach(event -> assertEquals(++events, event.getSequence()));
      assertEquals(GAME, turn.getGameId());
      assertEquals(10, turn.getOptions().getJokerPoker().getMaxRolls());
      turns++;
      return LegalMove.newBuilder().setMove(turn.getLegalMoves(0).getMove()).build();
    }
  }

  @Test
  void lostAnswersAndBrokenStreamsRepeatNothing() {
    CreateMatchRequest request = seeded(Seatings.open(), Seatings.bot("greedy")).build();
    NewMatch match = client.createMatch(request);
    Player guest = Player.newBuilder().setName("guest").build();
    Counting bot = new Counting();
    SeatAccess seat = client.joinMatch(match.getInvitationCode(), guest);
    Outcome outcome = client.play(bot, seat.getToken());
    assertEquals(MatchStatus.MATCH_STATUS_FINISHED, outcome.getStatus());
    assertTrue(bot.turns > 1);

    MatchFilter filter = MatchFilter.newBuilder().putAllLabels(request.getLabelsMap()).build();
    assertEquals(1, all(client.listMatches(filter)).size());
    assertEquals("guest", client.getMatch(match.getMatchId()).getSeats(0).getName());
    assertEquals(List.of(client.getLog(match.getOwnerToken())), all(client.exportLogs(filter)));
  }

  @Test
  void refusalsHaveTheirCodeReasonAndParameters() {
    NewMatch match = client.createMatch(GAME, Seatings.player("a"), Seatings.player("b"));
    Update early = Update.newBuilder().setMoveNumber(7).build();
    LegalMove move = LegalMove.newBuilder().setIndex(0).build();
    String token = match.getSeats(0).getToken();
    var error = assertThrows(CardhallException.class, () -> client.submit(token, early, move));
    assertEquals(Status.Code.ABORTED, error.getCode());
    assertEquals(ErrorReason.ERROR_REASON_STALE_MOVE, error.getKnownReason());
    assertEquals("0", error.getParameters().get("move_number"));
    error = assertThrows(CardhallException.class, () -> client.getLog("seat.…"));
    assertEquals("BAD_CREDENTIALS", error.getReason());
    error = assertThrows(CardhallException.class, () -> all(client.watch("absent")));
    assertEquals("UNKNOWN_MATCH", error.getReason());
  }

  @Test
  void hintsForfeitsRematchesAndTheFeed() {
    List<FeedItem> before = all(client.readFeed(""));
    final String cursor = before.isEmpty() ? "" : before.get(before.size() - 1).getCursor();
    TableRules.Builder rules = TableRules.newBuilder().setHints(true);
    NewMatch match =
        client.createMatch(
            seeded(Seatings.player("a"), Seatings.player("b")).setTableRules(rules).build());
    assertEquals(match.getSeats(1), client.getSeatToken(match.getOwnerToken(), 1));
    int toAct = client.getMatch(match.getMatchId()).getSeatToAct();
    assertTrue(client.getHint(match.getSeats(toAct).getToken(), "greedy").hasMove());

    client.forfeitSeat(match.getOwnerToken(), 0);
    try (Responses<FeedItem> feed = client.watchFeed(cursor)) {
      Iterator<FeedItem> items = feed.iterator();
      Match changed = items.next().getMatch();
      while (!changed.getMatchId().equals(match.getMatchId())) {
        changed = items.next().getMatch();
      }
      assertEquals(List.of(2, 1), changed.getOutcome().getRanksList());
    }
    client.rematch(match.getOwnerToken());
    final SeatAccess again = client.rematch(match.getSeats(1).getToken()).getSeat();
    client.rematch(match.getSeats(0).getToken());
    assertEquals(1, all(client.watchRematch(match.getMatchId())).get(0).getOfferedBy());
    client.resign(again.getToken());
    List<String> both = List.of(match.getMatchId(), again.getToken());
    List<Update> updates = all(client.watchMany(both, WatchOptions.getDefaultInstance()));
    assertEquals(2, updates.stream().filter(Update::hasOutcome).count());
  }

  @Test
  void quickMatchesCanBeCancelledOrWaitedFor() {
    QuickMatchRequest request =
        QuickMatchRequest.newBuilder().setGameId(GAME).setPool("java").setNoBots(true).build();
    client.cancelQuickMatch(client.quickMatch(request).getToken());
    SeatAccess first = client.quickMatch(request);
    assertEquals(MatchStatus.MATCH_STATUS_WAITING, client.getMatch(first.getToken()).getStatus());
    client.quickMatch(request);
    assertEquals(first, client.waitForStart(first.getToken()));
  }

  @Test
  void plugInGamesTakeOptionsByName() {
    Seating bot = Seatings.bot("random");
    CreateMatchRequest.Builder request = seeded(Seatings.player("a"), bot, bot, bot);
    request.setOptions(Options.byName(Map.of("target", 1, "passing", "nowhere")));
    NewMatch match = client.createMatch(request.setGameId("hearts").build());
    client.play(turn -> turn.getLegalMoves(0), match.getSeats(0).getToken());
    assertEquals(52, client.getMatch(match.getMatchId()).getMoveNumber());
    request.setOptions(Options.byName(Map.of("absent", true)));
    var error = assertThrows(CardhallException.class, () -> client.createMatch(request.build()));
    assertEquals("BAD_OPTION", error.getReason());
  }

  @Test
  void entrantsOfLaddersPractiseAndReadTheRatings() {
    String token = System.getenv("CARDHALL_TOKEN");
    SeatAccess seat = client.startPractice(token, "random").get(0);
    Outcome outcome = client.play(turn -> turn.getLegalMoves(0), seat.getToken());
    assertEquals(MatchStatus.MATCH_STATUS_FINISHED, outcome.getStatus());
    var versions = client.ratingHistory(token);
    assertEquals(2, versions.size());
    assertTrue(versions.get(0).getHistoryCount() > 0);
  }

  @Test
  void seatsShareOneStreamWhereNoneHoldsUpAnother() {
    List<String> tokens = new ArrayList<>();
    while (tokens.size() < 6) {
      CreateMatchRequest request = seeded(Seatings.player("a"), Seatings.bot("greedy")).build();
      tokens.add(client.createMatch(request).getSeats(0).getToken());
    }
    List<String> calls = new CopyOnWriteArrayList<>();
    ClientInterceptor recording =
        new ClientInterceptor() {
          @Override
          public <Q, R> ClientCall<Q, R> interceptCall(
              MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            calls.add(method.getBareMethodName());
            return next.newCall(method, options);
          }
        };
    try (Client shared = new Client(Config.fromEnvironment().intercept(recording))) {
      Bot checking =
          turn -> {
            assertTrue(turn.getView().hasDescription());
            return turn.getLegalMoves(0);
          };
      Client described = shared.withDescriptions();
      Bot slowAndWrong =
          turn -> {
            assertFalse(turn.getView().hasDescription());
            tokens.subList(2, 6).parallelStream().forEach(it -> described.play(checking, it));
            return LegalMove.newBuilder().setIndex(999).build();
          };
      var error =
          assertThrows(CardhallException.class, () -> shared.play(slowAndWrong, tokens.get(0)));
      assertEquals("ILLEGAL_MOVE", error.getReason());
      shared.play(new Counting(), tokens.get(1));
    }
    assertEquals(List.of("Play"), calls);
  }

  @Test
  void botsThatHaveFallenBehindSkipTheTurnsThatAreOver() {
    CreateMatchRequest request = seeded(Seatings.player("a"), Seatings.bot("greedy")).build();
    String token = client.createMatch(request).getSeats(0).getToken();
    AtomicInteger asked = new AtomicInteger();
    try (Client sound = new Client(Config.fromEnvironment())) {
      Bot overtaken =
          turn -> {
            asked.incrementAndGet();
            sound.play(new Counting(), token);
            return turn.getLegalMoves(0);
          };
      sound.play(overtaken, token);
    }
    assertTrue(asked.get() <= 2); // The outcome may still be on its way behind the last turn.
  }

  @Test
  void rangesAreAnsweredWithNumbers() {
    Seating other = Seatings.bot("random");
    NewMatch match = client.createMatch("drill", Seatings.player("a"), other, other);
    List<String> bids = new ArrayList<>();
    Bot bidding =
        turn -> {
          turn.getEventsList().stream()
              .map(event -> event.getMoveMade().getMove().getDescription().getLabel())
              .filter(label -> label.startsWith("bid"))
              .forEach(bids::add);
          return bids.isEmpty() ? Bot.withNumber(turn.getLegalMoves(0), 57) : turn.getLegalMoves(0);
        };
    client.withDescriptions().play(bidding, match.getSeats(0).getToken());
    assertEquals(List.of("bid 57", "bid 4", "bid 4"), bids);
  }

  @Test
  void anInterruptEndsPlay() {
    NewMatch match = client.createMatch(GAME, Seatings.player("a"), Seatings.open());
    Thread.currentThread().interrupt();
    String token = match.getSeats(0).getToken();
    assertThrows(CancellationException.class, () -> client.play(new Counting(), token));
    assertTrue(Thread.interrupted());
  }

  @Test
  void theExceptionOfOneBotEndsItsTournament() {
    CreateTournamentRequest.Builder create = CreateTournamentRequest.newBuilder().setSeed("java");
    create.setSettings(TournamentSettings.newBuilder().setGameId(GAME));
    Client owner =
        client.withToken(
            client
                .call(TournamentServiceGrpc.getCreateTournamentMethod(), create.build())
                .getOwnerToken());
    RegisterEntrantsRequest register =
        RegisterEntrantsRequest.newBuilder()
            .addEntrants(RegisterEntrantsRequest.Entrant.newBuilder().setName("ours"))
            .addEntrants(RegisterEntrantsRequest.Entrant.newBuilder().setName("b").setBot("random"))
            .build();
    var entrants = owner.call(TournamentServiceGrpc.getRegisterEntrantsMethod(), register);
    var start = StartTournamentRequest.getDefaultInstance();
    owner.call(TournamentServiceGrpc.getStartTournamentMethod(), start);

    RuntimeException enough = new IllegalStateException("enough");
    Bot failing =
        turn -> {
          throw enough;
        };
    String token = entrants.getEntrants(0).getToken();
    var request = EnterTournamentRequest.getDefaultInstance();
    assertSame(
        enough,
        assertThrows(RuntimeException.class, () -> client.playTournament(failing, token, request)));
  }

  @Test
  void botsPlayOnWhenServersAreKilledAndFrozen() throws IOException {
    String server = client.getAddress();
    try (Proxy killed = new Proxy(server);
        Proxy frozen = new Proxy(server);
        Proxy sound = new Proxy(server)) {
      Duration hour = Duration.ofHours(1); // A client that waited between servers would not finish.
      Config config = Config.fromEnvironment().delays(hour, hour).timeout(hour);
      config.address(String.join(",", killed.address, frozen.address, sound.address));
      Counting counting = new Counting();
      Bot breaksServers =
          turn -> {
            if (counting.turns == 0) {
              killed.close();
            }
            frozen.frozen = counting.turns > 1;
            return counting.choose(turn);
          };
      NewMatch match =
          client.createMatch(seeded(Seatings.player("a"), Seatings.bot("greedy")).build());
      try (Client several = new Client(config)) {
        several.play(breaksServers, match.getSeats(0).getToken());
        assertEquals(sound.address, several.getAddress());
      }
    }
  }

  @Test
  void serversThatNeverAnswerAreNamed() throws IOException {
    try (Proxy gone = new Proxy(client.getAddress());
        Client lost = new Client(new Config().address(gone.address).firstContact(Duration.ZERO))) {
      gone.close();
      var error = assertThrows(CardhallException.class, () -> lost.getMatch("any"));
      assertTrue(error.getMessage().startsWith("no answer from a server at " + gone.address));
    }
  }
}
