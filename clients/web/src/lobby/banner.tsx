import { Card } from "../cards/card";
import type { GameRenderer } from "../games/renderer";
import { Name } from "../names";

export function CardFan({ renderer }: { renderer?: GameRenderer }) {
  return (
    <span class="fan" aria-hidden="true">
      {renderer?.sampleCards.map((face) => (
        <Card key={face.name} face={face} />
      ))}
    </span>
  );
}

export function GameBanner(props: { renderer?: GameRenderer; title: string; line: string }) {
  return (
    <header class="banner">
      <CardFan renderer={props.renderer} />
      <div>
        <h1>
          <Name>{props.title}</Name>
        </h1>
        <p>{props.line}</p>
      </div>
    </header>
  );
}
