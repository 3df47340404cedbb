/** The screens of a dropped file: its list of matches, and the replay of one. */

import type * as v1 from "cardhall-client/v1";
import { useContext } from "preact/hooks";
import { MatchRow } from "../lobby/match-list";
import { to, useQuery } from "../routes";
import { useLoaded } from "../server";
import { Catalog } from "../shell/catalog";
import { Input, Panel } from "../shell/controls";
import { Loading } from "../shell/errors";
import { Pager, pageTokenOf } from "../shell/pager";
import { asSentence, pluralize } from "../text";
import { LogFile } from "./log-file";
import { fileRecording } from "./recording";
import { Replay } from "./replay";

const PAGE_SIZE = 50;

export function FileScreen({ logId }: { logId: string }) {
  const file = LogFile.current;
  const item = file?.contents.matches.find((it) => it.logId === logId);
  if (file && !logId) return <FileMatches file={file} />;
  if (file && item) return <FileReplay file={file} item={item} />;
  return (
    <Loading error="that file is no longer open">
      <a class="button primary" href={to.replays}>
        Choose it again
      </a>
    </Loading>
  );
}

function FileMatches({ file }: { file: LogFile }) {
  const { matches, truncated } = file.contents;
  const { games } = useContext(Catalog);
  const query = useQuery();
  const words = query.get("find").toLowerCase().split(/\s+/);
  const found = matches.filter((it) => words.every((word) => textOf(it, games).includes(word)));
  const first = Number(pageTokenOf(query)) || 0;
  const end = first + PAGE_SIZE;
  const sound = matches.filter(({ match }) => match).length;
  const facts = [
    `${pluralize(sound, "match", "matches")} to replay.`,
    sound < matches.length && `${pluralize(matches.length - sound, "error")}.`,
    truncated && "The file holds more, which `cardhall import` can load.",
  ];
  return (
    <div class="page medium">
      <header class="hero">
        <h1>{file.name}</h1>
        <p>{facts.filter(Boolean).join(" ")}</p>
      </header>
      <Panel title="In this file">
        <Input
          label="Find a game, player or id"
          value={query.get("find")}
          onChange={(find) => query.set({ find, page: "" })}
        />
        {found.length === 0 && <p class="hint">Nothing in the file has those words.</p>}
        <ul class="rows">
          {found.slice(first, end).map((item) =>
            item.match ? (
              <MatchRow key={item} match={item.match} href={to.fileReplay(item.logId)} />
            ) : (
              <li key={item}>
                <div class="error">{asSentence(item.error)}</div>
              </li>
            ),
          )}
        </ul>
        <Pager
          query={query}
          next={end < found.length ? String(end) : ""}
          labels={["Earlier", "Later"]}
        />
      </Panel>
    </div>
  );
}

function textOf({ matchId, match, error }: v1.FileMatch, games: v1.Game[]): string {
  const title = games.find(({ id }) => id === match?.gameId)?.title;
  const players = match?.seats.map(({ name, bot }) => `${name} ${bot}`);
  return [matchId, match?.gameId, title, players, error && `error ${error}`]
    .join(" ")
    .toLowerCase();
}

function FileReplay({ file, item }: { file: LogFile; item: v1.FileMatch }) {
  const { value, error } = useLoaded((signal) => fileRecording(file, item, signal), []);
  const others = file.contents.matches.length > 1 && (
    <a class="button" href={to.file}>
      This file’s other matches
    </a>
  );
  if (!value || error) return <Loading error={error}>{others}</Loading>;
  return <Replay recording={value}>{others}</Replay>;
}
