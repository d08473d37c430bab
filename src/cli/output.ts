import fs from "node:fs";
import { EXIT, exitStatusOf } from "../contract/codes.ts";
import type { Command } from "../contract/command.ts";
import type { Context } from "../contract/context.ts";
import { failure, success } from "../contract/envelope.ts";
import type { Refusal } from "../contract/refusal.ts";
import { line, note, toned, type View } from "../contract/view.ts";
import type { Live } from "./live.ts";

/** Where a command's results go: one JSON document, or text for a person. */
export interface Output {
  /** False when the reader has gone. */
  result(name: string, result: object, view: () => View, command?: Command): Promise<boolean>;
  refusal(name: string, refusal: Refusal, command?: Command): Promise<unknown>;
  progress(message: string): void;
  endProgress?(): void;
  showLive?: Context["showLive"];
}

/** A reader that has had enough, such as `head`, gives false and is no failure. A full disk is one. */
function write(stream: NodeJS.WriteStream, text: string | Buffer): Promise<boolean> {
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  return new Promise((resolve, reject) =>
    stream.write(text, (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== "EPIPE" && stream === process.stdout ? reject(error) : resolve(!error),
    ),
  );
}

/** Setting up `process.stdout` costs a millisecond, so it only gets what a direct write could not take. */
async function writeJson(document: object): Promise<boolean> {
  const bytes = Buffer.from(`${JSON.stringify(document)}\n`);
  let written = 0;
  try {
    written = fs.writeSync(1, bytes);
  } catch {
    // A full pipe, which the stream waits for.
  }
  return written === bytes.length || write(process.stdout, bytes.subarray(written));
}

export const jsonOutput: Output = {
  result: (name, result) => writeJson(success(name, result)),
  refusal: (name, refusal) => writeJson(failure(name, refusal)),
  progress: () => {},
};

async function draw(stream: NodeJS.WriteStream, view: View, folder?: string): Promise<string> {
  const { render } = await import("./render.ts");
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const colour = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY === true && TERM !== "dumb");
  return render(view, { colour, now: new Date(), folder });
}

async function show(stream: NodeJS.WriteStream, view: View, folder?: string): Promise<boolean> {
  return write(stream, await draw(stream, view, folder));
}

/** Work that ends sooner than this needs no word of progress. */
const PROGRESS_DELAY_MS = 400;

export function textOutput(folder: () => string | undefined): Output {
  let pending: NodeJS.Timeout | undefined;
  let latest = "";
  let live: Promise<Live> | undefined;
  const endProgress = (): void => {
    clearTimeout(pending);
    pending = undefined;
  };
  return {
    async result(name, result, view, command) {
      endProgress();
      await (await live)?.end();
      const wasRead = await show(command?.viewIsAside ? process.stderr : process.stdout, view(), folder());
      const { warnings } = success(name, result);
      if (warnings.length > 0)
        await show(
          process.stderr,
          warnings.map((warning) => line(toned("warn", "warning:"), warning)),
        );
      return wasRead;
    },
    async refusal(name, refusal, command) {
      endProgress();
      await (await live)?.end();
      const { code, message, details } = failure(name, refusal);
      if (exitStatusOf(code) === EXIT.faults && command?.viewFaults)
        await show(process.stdout, command.viewFaults(details), folder());
      const [output, others] = [details.output ?? details.stack, (details.blockers ?? []) as { message: string }[]];
      await show(
        process.stderr,
        [
          typeof output === "string" && output.includes("\n") && { verbatim: output },
          line(toned("bad", "error:"), message, toned("dim", `[${code}]`)),
          ...others
            .filter((other) => other.message !== message)
            .map((other) => line(toned("bad", " also:"), other.message)),
          { commands: details.next_actions },
        ],
        folder(),
      );
    },
    endProgress,
    showLive(news, board) {
      live ??= import("./live.ts").then(({ openLive }) =>
        openLive(process.stderr, (view) => draw(process.stderr, view)),
      );
      void live.then((opened) => opened.show(news, board));
    },
    progress(message) {
      latest = message;
      pending ??= setTimeout(() => {
        endProgress();
        void show(process.stderr, [note(latest)]);
      }, PROGRESS_DELAY_MS);
    },
  };
}
