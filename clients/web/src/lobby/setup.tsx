import type { Occupant } from "cardhall-client";
import type * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { RENDERERS } from "../games";
import type { GameRenderer } from "../games/renderer";
import { go, to } from "../routes";
import { client, useCommand } from "../server";
import { defaultOf, type OptionValue, seatCountsOf, useGame } from "../shell/catalog";
import { Check, Input, NameField, Panel, Select } from "../shell/controls";
import { ErrorMessage, Loading } from "../shell/errors";
import { saveNewMatch, skipsForcedMoves, useStored } from "../storage";
import {
  CLOCKS,
  type ClockChoice,
  defaultBotOf,
  localPlayer,
  PACES,
  STEADY_MS,
  tableRulesFor,
  timingFor,
  usualOpponents,
} from "../table-settings";
import { capitalize, range } from "../text";
import { GameBanner } from "./banner";

const ME = true;
/** ME for the person at this browser, a bot's name, or null for an open seat. */
type SeatChoice = typeof ME | string | null;

export function Setup({ gameId }: { gameId: string }) {
  const [game, renderer] = [useGame(gameId), RENDERERS.get(gameId)];
  if (!game || !renderer) return <Loading error={`there is no table for the game "${gameId}"`} />;
  return <Form game={game} renderer={renderer} />;
}

function Form({ game, renderer }: { game: v1.Game; renderer: GameRenderer }) {
  const [occupants, setOccupants] = useState<SeatChoice[]>([ME, ...usualOpponents(game, renderer)]);
  const [options, setOptions] = useState<Record<string, OptionValue>>({});
  const [paceMs, setPaceMs] = useState<number>(STEADY_MS);
  const [clock, setClock] = useState<ClockChoice>();
  const [hidden, setHidden] = useState(false);
  const [playOn, setPlayOn] = useState(false);
  const [openCards, setOpenCards] = useState(false);
  const [seed, setSeed] = useState("");
  const { run, busy, error } = useCommand();

  async function create(signal: AbortSignal) {
    const seats = occupants.map(
      (occupant): Occupant => (occupant === ME ? localPlayer() : occupant),
    );
    const timing = timingFor(renderer, paceMs, clock);
    const playerCount = seats.filter((it) => typeof it !== "string").length;
    const tableRules = { ...tableRulesFor(playerCount), playOn, openCards };
    const settings = { options, timing, tableRules, private: hidden, seed: seed || undefined };
    const match = await client.createMatch(game.id, seats, { ...settings, signal });
    saveNewMatch(match);
    go(to.match(match.matchId));
  }

  return (
    <div class="page medium">
      <GameBanner renderer={renderer} title={game.title} line={game.summary} />
      <form
        class="columns"
        onSubmit={(event) => {
          event.preventDefault();
          run(create);
        }}
      >
        <Panel title="Who sits where">
          <NameField />
          <Check
            label="Skip your forced moves"
            checked={Boolean(useStored(skipsForcedMoves.get))}
            onChange={(checked) => skipsForcedMoves.set(checked ? "yes" : "")}
          />
          <Seating
            game={game}
            defaultBot={defaultBotOf(renderer)}
            occupants={occupants}
            onChange={setOccupants}
          />
        </Panel>
        <Panel title="Table">
          <Select label="Bots’ pace" value={paceMs} choices={PACES} onChange={setPaceMs} />
          <Select label="Clock" value={clock} choices={CLOCKS} onChange={setClock} />
          <Check label="Private: by invitation only" checked={hidden} onChange={setHidden} />
          {!game.opensCards && (
            <Check
              label="Open cards: show all hands at the end"
              checked={openCards}
              onChange={setOpenCards}
            />
          )}
          <Check
            label="If the others give up, play on against bots"
            checked={playOn}
            onChange={setPlayOn}
          />
          <Input
            label="Seed, to repeat a deal"
            placeholder="Random"
            value={seed}
            onChange={setSeed}
          />
        </Panel>
        <Panel title="House rules">
          {!game.options.length && <p class="hint">This game has none.</p>}
          {game.options.map((option) => (
            <OptionField
              key={option.name}
              option={option}
              value={options[option.name] ?? defaultOf(option)}
              onChange={(value) => setOptions({ ...options, [option.name]: value })}
            />
          ))}
        </Panel>
        <button type="submit" class="primary" disabled={busy}>
          {busy ? "Setting up…" : occupants.includes(null) ? "Open the table" : "Deal"}
        </button>
      </form>
      <ErrorMessage error={error} />
    </div>
  );
}

function Seating(props: {
  game: v1.Game;
  defaultBot: string;
  occupants: SeatChoice[];
  onChange: (all: SeatChoice[]) => void;
}) {
  const { game, defaultBot, occupants, onChange } = props;
  const counts = seatCountsOf(game);
  const choices: [SeatChoice, string][] = [
    [ME, "You"],
    [null, "A friend"],
    ...game.bots.map((bot): [SeatChoice, string] => [bot, `${capitalize(bot)} bot`]),
  ];
  const resize = (count: number) => {
    const kept = [...occupants, ...range(count).map(() => defaultBot)].slice(0, count);
    onChange(occupants.indexOf(ME) < count ? kept : kept.with(-1, ME));
  };
  // A browser holds one seat, so taking another swaps with whoever had it.
  const place = (seat: number, occupant: SeatChoice) =>
    onChange(
      occupants
        .map((old): SeatChoice => (old === ME && occupant === ME ? (occupants[seat] ?? null) : old))
        .with(seat, occupant),
    );
  return (
    <>
      <Select
        label="Players"
        value={occupants.length}
        choices={counts.map((count) => [count, String(count)] as const)}
        onChange={resize}
      />
      {range(occupants.length).map((seat) => (
        <Select
          key={seat}
          label={`Seat ${seat + 1}${game.teamCount > 1 ? `, team ${(seat % game.teamCount) + 1}` : ""}`}
          value={occupants[seat] ?? null}
          choices={choices}
          onChange={(occupant) => place(seat, occupant)}
        />
      ))}
    </>
  );
}

interface OptionProps {
  option: v1.Option;
  value: OptionValue;
  onChange: (value: OptionValue) => void;
}

function OptionField({ option: { name, description, kind }, value, onChange }: OptionProps) {
  if (kind.case === "choice") {
    const choices = kind.value.values.map((it): [OptionValue, string] => [it, capitalize(it)]);
    return <Select label={description} value={value} choices={choices} onChange={onChange} />;
  }
  if (kind.case === "text") {
    return <Input label={description} value={String(value)} onChange={onChange} />;
  }
  if (kind.case !== "number") {
    return <Check label={description} checked={value === true} onChange={onChange} />;
  }
  return (
    <label class="field">
      <span>{description}</span>
      <input
        type="number"
        name={name}
        required
        min={kind.value.min}
        max={kind.value.max}
        defaultValue={String(kind.value.defaultValue)}
        onInput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
      />
    </label>
  );
}
