import type { Occupant } from "cardhall-client";
import type * as v1 from "cardhall-client/v1";
import { useContext, useState } from "preact/hooks";
import { DRAWINGS } from "../games";
import type { Drawing } from "../games/drawing";
import { go, to } from "../routes";
import { client, useCommand } from "../server";
import { Catalog, defaultOf, useGame } from "../shell/catalog";
import { Check, NameField, Panel, Select } from "../shell/controls";
import { Pending, Problem } from "../shell/problem";
import { CLOCKS, type ClockChoice, HOUSE_BOT, me, PACES, STEADY_MS, timingFor } from "../terms";
import { keepNew } from "../wallet";
import { capital, range } from "../words";
import { Cover } from "./cover";

const ME = true;
/** ME for the person at this browser, a bot's name, or null for an open seat. */
type Sitter = typeof ME | string | null;

export function Setup({ gameId }: { gameId: string }) {
  const [game, drawing] = [useGame(gameId), DRAWINGS.get(gameId)];
  if (!game || !drawing) return <Pending error={`there is no table for the game "${gameId}"`} />;
  return <Form game={game} drawing={drawing} />;
}

function Form({ game, drawing }: { game: v1.Game; drawing: Drawing }) {
  const [sitters, setSitters] = useState<Sitter[]>([ME, HOUSE_BOT, HOUSE_BOT]);
  const [options, setOptions] = useState<Record<string, boolean | number>>({});
  const [paceMs, setPaceMs] = useState<number>(STEADY_MS);
  const [clock, setClock] = useState<ClockChoice>();
  const [hidden, setHidden] = useState(false);
  const [seed, setSeed] = useState("");
  const { run, busy, error } = useCommand();

  async function create() {
    const seats = sitters.map((sitter): Occupant => (sitter === ME ? me() : sitter));
    const timing = timingFor(drawing, paceMs, clock);
    const terms = { options, timing, private: hidden, seed: seed || undefined };
    const match = await client.createMatch(game.id, seats, terms);
    keepNew(match);
    go(to.match(match.matchId));
  }

  return (
    <div class="page medium">
      <Cover drawing={drawing} title={game.title} line={game.summary} />
      <form
        class="columns"
        onSubmit={(event) => {
          event.preventDefault();
          run(create);
        }}
      >
        <Panel title="Who sits where">
          <NameField />
          <Seating game={game} sitters={sitters} onChange={setSitters} />
        </Panel>
        <Panel title="Table">
          <Select label="Bots’ pace" value={paceMs} choices={PACES} onChange={setPaceMs} />
          <Select label="Clock" value={clock} choices={CLOCKS} onChange={setClock} />
          <Check label="Private: by invitation only" checked={hidden} onChange={setHidden} />
          <label class="field">
            <span>Seed, to repeat a deal</span>
            <input
              placeholder="Random"
              value={seed}
              onInput={({ currentTarget }) => setSeed(currentTarget.value)}
            />
          </label>
        </Panel>
        <Panel title="House rules">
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
          {sitters.includes(null) ? "Open the table" : "Deal"}
        </button>
      </form>
      <Problem error={error} />
    </div>
  );
}

function Seating(props: { game: v1.Game; sitters: Sitter[]; onChange: (all: Sitter[]) => void }) {
  const { game, sitters, onChange } = props;
  const counts = range(game.maxSeats + 1).slice(game.minSeats);
  const choices: [Sitter, string][] = [
    [ME, "You"],
    [null, "A friend"],
    ...useContext(Catalog).bots.map((bot): [Sitter, string] => [bot, `${capital(bot)} bot`]),
  ];
  const resize = (count: number) =>
    onChange([...sitters, ...range(count).map(() => HOUSE_BOT)].slice(0, count));
  // A browser holds one seat, so taking another swaps with whoever had it.
  const place = (seat: number, sitter: Sitter) =>
    onChange(
      sitters
        .map((old): Sitter => (old === ME && sitter === ME ? (sitters[seat] ?? null) : old))
        .with(seat, sitter),
    );
  return (
    <>
      <Select
        label="Players"
        value={sitters.length}
        choices={counts.map((count) => [count, String(count)] as const)}
        onChange={resize}
      />
      {range(sitters.length).map((seat) => (
        <Select
          key={seat}
          label={`Seat ${seat + 1}`}
          value={sitters[seat] ?? null}
          choices={choices}
          onChange={(sitter) => place(seat, sitter)}
        />
      ))}
    </>
  );
}

interface OptionProps {
  option: v1.Option;
  value: boolean | number;
  onChange: (value: boolean | number) => void;
}

function OptionField({ option: { name, description, kind }, value, onChange }: OptionProps) {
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
