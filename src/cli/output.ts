import fs from "node:fs";
import { EXIT, exitStatusOf } from "../contract/codes.ts";
import type { Command } from "../contract/command.ts";
import { failure, success } from "../contract/envelope.ts";
import type { Refusal } from "../contract/refusal.ts";
import { line, note, toned, type View } from "../contract/view.ts";

/** Where a command's results go: one JSON document, or text for a person. */
export interface Output {
  result(name: string, result: object, view: () => View): Promise<void>;
  refusal(name: string, refusal: Refusal, command?: Command): Promise<void>;
  progress(message: string): void;
}

function write(stream: NodeJS.WriteStream, text: string | Buffer): Promise<void> {
  // A reader that has had enough, such as `head`, is no failure.
  if (stream.listenerCount("error") === 0) stream.on("error", () => process.exit());
  return new Promise((resolve) => stream.write(text, () => resolve()));
}

/** Setting up `process.stdout` costs a millisecond, so it only gets what a direct write could not take. */
async function writeJson(document: object): Promise<void> {
  const bytes = Buffer.from(`${JSON.stringify(document)}\n`);
  let written = 0;
  try {
    written = fs.writeSync(1, bytes);
  } catch {
    // A full pipe, which the stream waits for.
  }
  if (written < bytes.length) await write(process.stdout, bytes.subarray(written));
}

export const jsonOutput: Output = {
  result: (name, result) => writeJson(success(name, result)),
  refusal: (name, refusal) => writeJson(failure(name, refusal)),
  progress: () => {},
};

async function show(stream: NodeJS.WriteStream, view: View): Promise<void> {
  const { render } = await import("./render.ts");
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const colour = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY === true && TERM !== "dumb");
  await write(stream, await render(view, { colour, now: new Date() }));
}

/** Work that ends sooner than this needs no word of progress. */
const PROGRESS_DELAY_MS = 400;

export function textOutput(): Output {
  let pending: NodeJS.Timeout | undefined;
  return {
    async result(name, result, view) {
      clearTimeout(pending);
      await show(process.stdout, view());
      const { warnings } = success(name, result);
      if (warnings.length > 0)
        await show(
          process.stderr,
          warnings.map((warning) => line(toned("warn", "warning:"), warning)),
        );
    },
    async refusal(name, refusal, command) {
      clearTimeout(pending);
      const { code, message, details } = failure(name, refusal);
      if (exitStatusOf(code) === EXIT.faults && command?.viewFaults)
        await show(process.stdout, command.viewFaults(details));
      const [output, others] = [details.output ?? details.stack, (details.blockers ?? []) as { message: string }[]];
      await show(process.stderr, [
        typeof output === "string" && output.includes("\n") && { verbatim: output },
        line(toned("bad", "error:"), message, toned("dim", `[${code}]`)),
        ...others
          .filter((other) => other.message !== message)
          .map((other) => line(toned("bad", " also:"), other.message)),
        { commands: details.next_actions },
      ]);
    },
    progress(message) {
      clearTimeout(pending);
      pending = setTimeout(() => show(process.stderr, [note(message)]), PROGRESS_DELAY_MS);
    },
  };
}
