package example.cardhall;

import com.google.protobuf.MessageLite;
import example.cardhall.v1.CancelQuickMatchRequest;
import example.cardhall.v1.CreateMatchRequest;
import example.cardhall.v1.EnterTournamentRequest;
import example.cardhall.v1.EnterTournamentResponse;
import example.cardhall.v1.ExportLogsRequest;
import example.cardhall.v1.FeedItem;
import example.cardhall.v1.FeedServiceGrpc;
import example.cardhall.v1.ForfeitSeatRequest;
import example.cardhall.v1.GetHintRequest;
import example.cardhall.v1.GetHintResponse;
import example.cardhall.v1.GetLogRequest;
import example.cardhall.v1.GetMatchRequest;
import example.cardhall.v1.GetSeatTokenRequest;
import example.cardhall.v1.JoinMatchRequest;
import example.cardhall.v1.LegalMove;
import example.cardhall.v1.ListMatchesRequest;
import example.cardhall.v1.ListMatchesResponse;
import example.cardhall.v1.ListRatingHistoryRequest;
import example.cardhall.v1.ListRatingHistoryResponse;
import example.cardhall.v1.Log;
import example.cardhall.v1.LogServiceGrpc;
import example.cardhall.v1.Match;
import example.cardhall.v1.MatchFilter;
import example.cardhall.v1.MatchServiceGrpc;
import example.cardhall.v1.NewMatch;
import example.cardhall.v1.Outcome;
import example.cardhall.v1.Player;
import example.cardhall.v1.QuickMatchRequest;
import example.cardhall.v1.RatedVersion;
import example.cardhall.v1.ReadFeedRequest;
import example.cardhall.v1.ReadFeedResponse;
import example.cardhall.v1.RematchOffer;
import example.cardhall.v1.RematchRequest;
import example.cardhall.v1.RematchResponse;
import example.cardhall.v1.ResignRequest;
import example.cardhall.v1.SeatAccess;
import example.cardhall.v1.Seating;
import example.cardhall.v1.StartPracticeMatchRequest;
import example.cardhall.v1.SubmitMoveRequest;
import example.cardhall.v1.SubmitMoveResponse;
import example.cardhall.v1.TournamentServiceGrpc;
import example.cardhall.v1.Update;
import example.cardhall.v1.WatchOptions;
import example.cardhall.v1.WatchQuickMatchRequest;
import example.cardhall.v1.WatchQuickMatchResponse;
import io.grpc.MethodDescriptor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A connection to a server. It retries calls and resumes streams by itself, and never makes a move
 * twice. Threads may share it.
 *
 * <pre>{@code
 * try (Client client = new Client(new Config())) {
 *   NewMatch match = client.createMatch("junipoak", Seatings.player("Me"), Seatings.bot("greedy"));
 *   Outcome outcome = client.play(turn -> turn.getLegalMoves(0), match.getSeats(0).getToken());
 * }
 * }</pre>
 *
 * <p>Calls block, and fail with a {@link CardhallException}. Interrupting the thread ends one with
 * a CancellationException. A {@code target} is a match id, a seat token, an owner token or an
 * invitation code. A token names its own match, and is sent as the credential.
 */
public final class Client implements AutoCloseable {
  private final Connection connection;
  private final boolean includeDescriptions;

  /** Connects when it is first used. Of several servers, it uses the first until that fails. */
  public Client(Config config) {
    this(new Connection(new Servers(config), config.apiKey), false);
  }

  private Client(Connection connection, boolean includeDescriptions) {
    this.connection = connection;
    this.includeDescriptions = includeDescriptions;
  }

  /** The same connection, sending a token in place of the API key. Closing either closes both. */
  public Client withToken(String token) {
    return token.isEmpty()
        ? this
        : new Client(new Connection(connection.servers, token), includeDescriptions);
  }

  /** The same connection, whose bots are given turns with descriptions. */
  public Client withDescriptions() {
    return new Client(connection, true);
  }

  /** The server that the next call will go to. */
  public String getAddress() {
    return connection.servers.current().address;
  }

  @Override
  public void close() {
    connection.servers.close();
  }

  /** Makes any unary RPC, such as {@code MatchServiceGrpc.getAbortMatchMethod()}, with retries. */
  public <Q extends MessageLite, R> R call(MethodDescriptor<Q, R> method, Q request) {
    return connection.call(method, request);
  }

  /** Follows any streaming RPC. If it stops before its last response, the request is sent again. */
  public <Q, R> Responses<R> stream(MethodDescriptor<Q, R> method, Q request, Predicate<R> isLast) {
    return stream(
        method,
        new Subscriptions.OneRequest<Q, R, R>(request) {
          @Override
          public boolean receive(R response, Consumer<R> responses) {
            responses.accept(response);
            return isLast.test(response);
          }
        });
  }

  /** The same, for a stream whose request must change as responses arrive. */
  public <Q, R, T> Responses<T> stream(
      MethodDescriptor<Q, R> method, Subscription<Q, R, T> subscription) {
    return connection.stream(method, subscription);
  }

  /** Creates a match with the default options. See {@link Seatings}. */
  public NewMatch createMatch(String gameId, Seating... seating) {
    CreateMatchRequest.Builder request = CreateMatchRequest.newBuilder().setGameId(gameId);
    return createMatch(request.addAllSeating(Arrays.asList(seating)).build());
  }

  public NewMatch createMatch(CreateMatchRequest request) {
    return call(MatchServiceGrpc.getCreateMatchMethod(), request).getMatch();
  }

  /** Takes the lowest open seat. */
  public SeatAccess joinMatch(String target, Player player) {
    Target match = new Target(target);
    JoinMatchRequest request =
        JoinMatchRequest.newBuilder().setMatchId(match.matchId).setPlayer(player).build();
    return withToken(match.token).call(MatchServiceGrpc.getJoinMatchMethod(), request).getSeat();
  }

  /** Takes a seat at the next table. With a rating, pass its token to {@link #waitForStart}. */
  public SeatAccess quickMatch(QuickMatchRequest request) {
    return call(MatchServiceGrpc.getQuickMatchMethod(), request).getSeat();
  }

  /** The seat in which a quick match begins. A rated player may be moved while waiting. */
  public SeatAccess waitForStart(String seatToken) {
    SeatAccess seat = null;
    for (WatchQuickMatchResponse response :
        withToken(seatToken)
            .stream(
                MatchServiceGrpc.getWatchQuickMatchMethod(),
                WatchQuickMatchRequest.getDefaultInstance(),
                WatchQuickMatchResponse::getStarted)) {
      seat = response.getSeat();
    }
    return seat;
  }

  /** Stops waiting for a quick match. It fails as MATCH_STARTED if the table has filled. */
  public void cancelQuickMatch(String seatToken) {
    CancelQuickMatchRequest request = CancelQuickMatchRequest.getDefaultInstance();
    withToken(seatToken).call(MatchServiceGrpc.getCancelQuickMatchMethod(), request);
  }

  /** Offers a rematch, or accepts one. With a seat's token, the answer has the new seat. */
  public RematchResponse rematch(String target) {
    Target match = new Target(target);
    RematchRequest request = RematchRequest.newBuilder().setMatchId(match.matchId).build();
    return withToken(match.token).call(MatchServiceGrpc.getRematchMethod(), request);
  }

  /** The rematch, once it is offered and whenever it changes, until it starts. */
  public Responses<RematchOffer> watchRematch(String target) {
    Target match = new Target(target);
    return withToken(match.token)
        .stream(MatchServiceGrpc.getWatchRematchMethod(), new Subscriptions.Rematch(match.matchId));
  }

  /** A seat's present token again, as for a second device. For whoever seated its player. */
  public SeatAccess getSeatToken(String target, int seat) {
    Target match = new Target(target);
    GetSeatTokenRequest request =
        GetSeatTokenRequest.newBuilder().setMatchId(match.matchId).setSeat(seat).build();
    return withToken(match.token).call(MatchServiceGrpc.getGetSeatTokenMethod(), request).getSeat();
  }

  /** What a built-in bot would play now, in a match whose table rules allow hints. */
  public LegalMove getHint(String seatToken, String bot) {
    GetHintRequest request = GetHintRequest.newBuilder().setBot(bot).build();
    GetHintResponse hint = withToken(seatToken).call(MatchServiceGrpc.getGetHintMethod(), request);
    return hint.hasNumber() ? Bot.withNumber(hint.getMove(), hint.getNumber()) : hint.getMove();
  }

  /** Forfeits the token's own seat. */
  public void resign(String seatToken) {
    ResignRequest request = ResignRequest.getDefaultInstance();
    withToken(seatToken).call(MatchServiceGrpc.getResignMethod(), request);
  }

  /** Disqualifies a seat's player. For the match's owner. */
  public void forfeitSeat(String target, int seat) {
    Target match = new Target(target);
    ForfeitSeatRequest request =
        ForfeitSeatRequest.newBuilder().setMatchId(match.matchId).setSeat(seat).build();
    withToken(match.token).call(MatchServiceGrpc.getForfeitSeatMethod(), request);
  }

  /** Gets the public facts of a match. */
  public Match getMatch(String target) {
    Target match = new Target(target);
    GetMatchRequest request = GetMatchRequest.newBuilder().setMatchId(match.matchId).build();
    return withToken(match.token).call(MatchServiceGrpc.getGetMatchMethod(), request).getMatch();
  }

  /** Lists matches, newest first, fetching pages as they are needed. */
  public Responses<Match> listMatches(MatchFilter filter) {
    return listMatches(ListMatchesRequest.newBuilder().setFilter(filter).build());
  }

  /** The same, in the request's order. */
  public Responses<Match> listMatches(ListMatchesRequest first) {
    ListMatchesRequest.Builder request = first.toBuilder();
    return new Responses<Match>() {
      @Override
      void fetch() {
        ListMatchesResponse page = call(MatchServiceGrpc.getListMatchesMethod(), request.build());
        ready.addAll(page.getMatchesList());
        request.setPageToken(page.getNextPageToken());
        ended = page.getNextPageToken().isEmpty();
      }
    };
  }

  /** The API key's feed after a cursor, or with "" from its start, until it has caught up. */
  public Responses<FeedItem> readFeed(String after) {
    ReadFeedRequest.Builder request = ReadFeedRequest.newBuilder().setAfter(after);
    return new Responses<FeedItem>() {
      @Override
      void fetch() {
        ReadFeedResponse page = call(FeedServiceGrpc.getReadFeedMethod(), request.build());
        ready.addAll(page.getItemsList());
        request.setAfter(page.getCursor());
        ended = page.getCaughtUp();
      }
    };
  }

  /** The same, and then new items as they come. It never ends by itself. */
  public Responses<FeedItem> watchFeed(String after) {
    return stream(FeedServiceGrpc.getWatchFeedMethod(), new Subscriptions.Feed(after));
  }

  /** Answers an update with one of its legal moves, or with a LegalMove that has only a move. */
  public SubmitMoveResponse submit(String seatToken, Update update, LegalMove move) {
    SubmitMoveRequest request = Turns.answer(update, move);
    return withToken(seatToken).call(MatchServiceGrpc.getSubmitMoveMethod(), request);
  }

  /** Updates from the first event to the end of the match, with each event once. */
  public Responses<Update> watch(String target) {
    return watch(target, WatchOptions.getDefaultInstance());
  }

  /** The same, from where the options say. */
  public Responses<Update> watch(String target, WatchOptions options) {
    return withToken(new Target(target).token).watchMany(List.of(target), options);
  }

  /** The same for many matches on one stream, until all of them are over. */
  public Responses<Update> watchMany(Collection<String> targets, WatchOptions options) {
    return stream(MatchServiceGrpc.getPlayMethod(), new Watches(targets, options));
  }

  /**
   * Has a bot play a seat to the end of its match. Any number may run at once. They share one
   * stream, on which the moves that are ready together are sent together.
   */
  public Outcome play(Bot bot, String seatToken) {
    WatchOptions.Builder options = WatchOptions.newBuilder().setTurnsOnly(true);
    options.setIncludeDescriptions(includeDescriptions);
    return new SeatPlayer(connection.servers, bot, seatToken, options.build()).play();
  }

  /**
   * Has a bot play every match that an entrant is dealt, and gives the server's last response. With
   * a capacity above 1, the bot runs on several threads.
   */
  public EnterTournamentResponse playTournament(
      Bot bot, String entrantToken, EnterTournamentRequest request) {
    return Bots.playTournament(this, bot, entrantToken, request);
  }

  /**
   * Starts an unrated match between a ladder's entrant and built-in bots, and gives the entrant's
   * seats. With no bots named, it plays the ladder's anchor.
   */
  public List<SeatAccess> startPractice(String entrantToken, String... bots) {
    StartPracticeMatchRequest request =
        StartPracticeMatchRequest.newBuilder().addAllBots(Arrays.asList(bots)).build();
    return withToken(entrantToken)
        .call(TournamentServiceGrpc.getStartPracticeMatchMethod(), request)
        .getSeatsList();
  }

  /** Each rated version in a ladder, with its ratings over time. It takes an id or a token. */
  public List<RatedVersion> ratingHistory(String ladder) {
    boolean isToken = ladder.contains(".");
    Client caller = isToken ? withToken(ladder) : this;
    ListRatingHistoryRequest.Builder request =
        ListRatingHistoryRequest.newBuilder().setTournamentId(isToken ? "" : ladder);
    List<RatedVersion> versions = new ArrayList<>();
    do {
      ListRatingHistoryResponse page =
          caller.call(TournamentServiceGrpc.getListRatingHistoryMethod(), request.build());
      versions.addAll(page.getVersionsList());
      request.setPageToken(page.getNextPageToken());
    } while (!request.getPageToken().isEmpty());
    return versions;
  }

  /** Gets the whole log of a match that is over. */
  public Log getLog(String target) {
    Target match = new Target(target);
    Log.Builder log = Log.newBuilder();
    withToken(match.token)
        .stream(
            LogServiceGrpc.getGetLogMethod(),
            GetLogRequest.newBuilder().setMatchId(match.matchId).build(),
            response -> Subscriptions.endsLog(response.getLog()))
        .forEach(response -> Subscriptions.addChunk(log, response.getLog()));
    return log.build();
  }

  /** The whole log of each match that is over and passes the filter, newest first. */
  public Responses<Log> exportLogs(MatchFilter filter) {
    ExportLogsRequest request = ExportLogsRequest.newBuilder().setFilter(filter).build();
    return stream(LogServiceGrpc.getExportLogsMethod(), new Subscriptions.Export(request));
  }
}
