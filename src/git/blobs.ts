import { Refusal } from "../contract/refusal.ts";
import { type GitScope, git } from "./run.ts";

export interface BlobSink {
  write(bytes: Buffer): void;
  end(): void;
}

/** Streams blobs as they are stored, with no filter, each to the sink that `open` gives for its place in `ids`. */
export async function readBlobs(
  scope: GitScope,
  ids: readonly string[],
  open: (index: number) => BlobSink,
): Promise<void> {
  if (ids.length === 0) return;
  // Each comes as "<size>\n<content>\n".
  let [index, header, left] = [0, "", 0];
  let sink: BlobSink | undefined;
  const onOutput = (chunk: Buffer): boolean => {
    for (let at = 0; at < chunk.length; ) {
      if (sink && left > 0) {
        const part = chunk.subarray(at, at + left);
        sink.write(part);
        at += part.length;
        left -= part.length;
        continue;
      }
      const character = String.fromCharCode(chunk[at++] ?? 0);
      if (sink) {
        sink.end();
        sink = undefined;
      } else if (character !== "\n") {
        header += character;
      } else {
        if (!/^\d+$/.test(header))
          throw new Refusal("GIT_COMMAND_FAILED", `The repository no longer has the object ${ids[index]}`);
        [sink, left, header] = [open(index++), Number(header), ""];
      }
    }
    return true;
  };
  await git(scope, ["cat-file", "--batch=%(objectsize)", "--buffer"], { input: `${ids.join("\n")}\n`, onOutput });
}
