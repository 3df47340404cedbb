import { Card } from "../cards/card";
import type { Drawing } from "../games/drawing";

export function Fan({ drawing }: { drawing?: Drawing }) {
  return (
    <span class="fan" aria-hidden="true">
      {drawing?.cover.map((face) => (
        <Card key={face.name} face={face} />
      ))}
    </span>
  );
}

export function Cover(props: { drawing?: Drawing; title: string; line: string }) {
  return (
    <header class="cover">
      <Fan drawing={props.drawing} />
      <div>
        <h1>{props.title}</h1>
        <p>{props.line}</p>
      </div>
    </header>
  );
}
