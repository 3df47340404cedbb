package example.cardhall;

import example.cardhall.v1.PlayCommand;
import example.cardhall.v1.PlayReply;
import example.cardhall.v1.PlayRequest;
import example.cardhall.v1.PlayResponse;
import example.cardhall.v1.Update;
import example.cardhall.v1.WatchOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Any number of matches, followed on one Play stream. */
final class Watches implements Subscription<PlayRequest, PlayResponse, Update> {
  private static final int COMMANDS_IN_A_REQUEST = 1000;

  private final Map<Integer, PlayCommand.Watch.Builder> openByTag = new LinkedHashMap<>();

  Watches(Collection<String> targets, WatchOptions options) {
    for (String each : targets) {
      openByTag.put(openByTag.size() + 1, command(each, options));
    }
  }

  static PlayCommand.Watch.Builder command(String target, WatchOptions options) {
    Target match = new Target(target);
    PlayCommand.Watch.Builder watch = PlayCommand.Watch.newBuilder().setOptions(options);
    return watch.setMatchId(match.matchId).setToken(match.token);
  }

  @Override
  public List<PlayRequest> requests() {
    List<PlayCommand> commands = new ArrayList<>();
    openByTag.forEach(
        (tag, watch) -> commands.add(PlayCommand.newBuilder().setTag(tag).setWatch(watch).build()));
    return inRequests(commands);
  }

  static List<PlayRequest> inRequests(List<PlayCommand> commands) {
    List<PlayRequest> requests = new ArrayList<>();
    for (int start = 0; start < commands.size(); start += COMMANDS_IN_A_REQUEST) {
      int end = Math.min(commands.size(), start + COMMANDS_IN_A_REQUEST);
      requests.add(PlayRequest.newBuilder().addAllCommands(commands.subList(start, end)).build());
    }
    return requests;
  }

  @Override
  public boolean receive(PlayResponse response, Consumer<Update> updates) {
    for (PlayReply reply : response.getRepliesList()) {
      if (reply.hasRefusal()) {
        throw CardhallException.from(reply.getRefusal());
      }
      PlayCommand.Watch.Builder watch = openByTag.get(reply.getTag());
      if (watch != null && reply.hasUpdate()) {
        Update update = reply.getUpdate();
        resumeAfter(update, watch);
        if (update.hasOutcome()) {
          openByTag.remove(reply.getTag());
        }
        updates.accept(update);
      }
    }
    return openByTag.isEmpty();
  }

  @Override
  public boolean mayEnd() {
    return openByTag.isEmpty();
  }

  /** With the last event's time, the server can tell if a failover has lost that event. */
  static void resumeAfter(Update update, PlayCommand.Watch.Builder watch) {
    WatchOptions.Builder options = watch.getOptions().toBuilder();
    if (update.getEventsCount() > 0) {
      options.setAfterTime(update.getEvents(update.getEventsCount() - 1).getTime());
    }
    watch.setOptions(options.setAfterSequence(update.getSequence()));
  }
}
