import { createLogUpdate } from "log-update";
import { line, type View } from "../contract/view.ts";

/** Many tasks change at once, and a terminal need not be redrawn for each. */
const FRAME_MS = 80;

export interface Live {
  show(news: string | undefined, board: () => View): void;
  /** Takes the board off the screen. */
  end(): Promise<void>;
}

/** On a terminal, news scrolls by above a board that is redrawn in place. Anywhere else, there is only the news. */
export function openLive(stream: NodeJS.WriteStream, draw: (view: View) => Promise<string>): Live {
  const screen =
    stream.isTTY && process.env.TERM !== "dumb" ? createLogUpdate(stream, { showCursor: true }) : undefined;
  // A reader that has gone must not end the run.
  stream.on("error", () => {});
  const unsaid: string[] = [];
  let latest: (() => View) | undefined;
  let frame: NodeJS.Timeout | undefined;
  let drawn: string | undefined;
  let drawing = Promise.resolve();

  const flush = (): Promise<void> => {
    clearTimeout(frame);
    frame = undefined;
    drawing = drawing.then(async () => {
      const news = await draw(unsaid.splice(0).map((text) => line(text)));
      const board = screen && latest && (await draw(latest()));
      // Left to update only the changed lines, log-update garbles a board that gains a line in its middle.
      if (news || board !== drawn) screen?.clear();
      drawn = board;
      if (news) stream.write(news);
      if (board) screen(`\n${board.trimEnd()}`);
    });
    return drawing;
  };
  return {
    show(news, board) {
      if (news) unsaid.push(news);
      latest = board;
      frame ??= setTimeout(flush, FRAME_MS);
    },
    end() {
      latest = undefined;
      return flush();
    },
  };
}
