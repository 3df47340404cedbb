import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";

interface PlaybackProps {
  move: number;
  last: number;
  playing: boolean;
  onSeek: (move: number) => void;
  onPlay: () => void;
  /** Drawn along the scrubber. */
  marks: ComponentChildren;
}

const ICONS = {
  "First move": "M5 5h3v14H5zM19 5v14L9 12z",
  "Step back": "M15 4l2 2-6 6 6 6-2 2-8-8z",
  Autoplay: "M7 4v16l13-8z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  "Step forward": "M9 4L7 6l6 6-6 6 2 2 8-8z",
  "Last move": "M16 5h3v14h-3zM5 5v14l10-7z",
};

export function PlaybackControls({ move, last, playing, onSeek, onPlay, marks }: PlaybackProps) {
  useLayoutEffect(() => {
    function step({ key, target, altKey, metaKey }: KeyboardEvent) {
      if (altKey || metaKey || (target as Element).matches("input, select")) return;
      if (key === "ArrowLeft") onSeek(move - 1);
      if (key === "ArrowRight") onSeek(move + 1);
    }
    addEventListener("keydown", step);
    return () => removeEventListener("keydown", step);
  });

  const button = (label: keyof typeof ICONS, onClick: () => void, style = "") => (
    <button type="button" class={style} aria-label={label} title={label} onClick={onClick}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={ICONS[label]} />
      </svg>
    </button>
  );
  return (
    <div class="playback" data-repeatable>
      {button("First move", () => onSeek(0))}
      {button("Step back", () => onSeek(move - 1))}
      {button(playing ? "Pause" : "Autoplay", onPlay, "primary")}
      {button("Step forward", () => onSeek(move + 1))}
      {button("Last move", () => onSeek(last))}
      <div class="scrubber">
        {marks}
        <input
          type="range"
          aria-label="Move"
          min={0}
          max={last}
          value={move}
          onInput={({ currentTarget }) => onSeek(currentTarget.valueAsNumber)}
        />
      </div>
      <span>
        {move} / {last}
      </span>
    </div>
  );
}
