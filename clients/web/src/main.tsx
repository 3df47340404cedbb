import { render } from "preact";
import { App } from "./shell/app";
import { ignoreDoublePresses } from "./shell/double-press";
import { restoreScrollPositions } from "./shell/scroll-position";
import "./styles/index.css";

ignoreDoublePresses();
restoreScrollPositions();
render(<App />, document.body);
