package example.cardhall;

import example.cardhall.v1.ExportLogsRequest;
import example.cardhall.v1.ExportLogsResponse;
import example.cardhall.v1.FeedItem;
import example.cardhall.v1.Log;
import example.cardhall.v1.RematchOffer;
import example.cardhall.v1.WatchFeedRequest;
import example.cardhall.v1.WatchFeedResponse;
import example.cardhall.v1.WatchRematchRequest;
import example.cardhall.v1.WatchRematchResponse;
import java.util.List;
import java.util.function.Consumer;

/** How each stream with a single request resumes. */
final class Subscriptions {
  private Subscriptions() {}

  /** A chunk with a header begins a log: the next one, or the same again after a break. */
  static void addChunk(Log.Builder log, Log chunk) {
    (chunk.hasHeader() ? log.clear() : log).mergeFrom(chunk);
  }

  static boolean endsLog(Log chunk) {
    return chunk.getEntriesCount() > 0 && chunk.getEntries(chunk.getEntriesCount() - 1).hasEnd();
  }

  abstract static class OneRequest<Q, R, T> implements Subscription<Q, R, T> {
    Q request;

    OneRequest(Q request) {
      this.request = request;
    }

    @Override
    public List<Q> requests() {
      return List.of(request);
    }
  }

  static final class Export extends OneRequest<ExportLogsRequest, ExportLogsResponse, Log> {
    private final Log.Builder log = Log.newBuilder();

    Export(ExportLogsRequest request) {
      super(request);
    }

    @Override
    public boolean receive(ExportLogsResponse response, Consumer<Log> logs) {
      addChunk(log, response.getLog());
      if (!response.getResumeToken().isEmpty()) {
        request = request.toBuilder().setResumeToken(response.getResumeToken()).build();
      }
      if (endsLog(response.getLog())) {
        logs.accept(log.build());
      }
      return false;
    }

    @Override
    public boolean mayEnd() {
      return true;
    }
  }

  static final class Feed extends OneRequest<WatchFeedRequest, WatchFeedResponse, FeedItem> {
    Feed(String after) {
      super(WatchFeedRequest.newBuilder().setAfter(after).build());
    }

    @Override
    public boolean receive(WatchFeedResponse response, Consumer<FeedItem> items) {
      for (FeedItem item : response.getItemsList()) {
        request = request.toBuilder().setAfter(item.getCursor()).build();
        items.accept(item);
      }
      return false;
    }
  }

  static final class Rematch
      extends OneRequest<WatchRematchRequest, WatchRematchResponse, RematchOffer> {
    private RematchOffer latest = RematchOffer.getDefaultInstance();

    Rematch(String matchId) {
      super(WatchRematchRequest.newBuilder().setMatchId(matchId).build());
    }

    @Override
    public boolean receive(WatchRematchResponse response, Consumer<RematchOffer> offers) {
      if (!response.getOffer().equals(latest)) { // A stream that resumes begins with the same.
        latest = response.getOffer();
        offers.accept(latest);
      }
      return latest.getStarted();
    }
  }
}
