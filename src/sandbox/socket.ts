import fs from "node:fs";
import type { Server, Socket } from "node:net";
import path from "node:path";
import { LIMITS } from "../contract/limits.ts";
import { asRefusal, Refusal, revivedRefusal, type StoredRefusal, storedRefusal } from "../contract/refusal.ts";

// One request for each connection: a line of JSON in, a line of JSON out. Closing the connection cancels it.

export type Serve = (request: unknown, signal: AbortSignal) => Promise<object>;
type Reply = { result: object } | { refusal: StoredRefusal };

const MOST_CONNECTIONS = 32;

function readLine(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const lost = (): void =>
      reject(new Refusal("SANDBOX_CAPABILITY_UNAVAILABLE", "The link between the sandbox and its launcher is broken"));
    socket
      .on("error", lost)
      .on("close", lost)
      .on("data", (chunk: Buffer) => {
        if (socket.bytesRead > LIMITS.standard_input_bytes) return void socket.destroy();
        chunks.push(chunk);
        if (chunk.includes("\n")) resolve(Buffer.concat(chunks).toString());
      });
  });
}

/** Returns the function that stops it, which waits for the requests under way. */
export async function listen(file: string, serve: Serve): Promise<() => Promise<void>> {
  const working = new Map<Socket, Promise<unknown>>();
  const answer = async (socket: Socket): Promise<void> => {
    const cancel = new AbortController();
    socket.on("close", () => cancel.abort());
    const reply: Reply = await readLine(socket)
      .then(async (line) => ({ result: await serve(JSON.parse(line), cancel.signal) }))
      .catch((error) => ({
        refusal: storedRefusal(
          error instanceof SyntaxError ? new Refusal("INVALID_ARGUMENT", "The request is not JSON") : asRefusal(error),
        ),
      }));
    socket.end(`${JSON.stringify(reply)}\n`);
  };
  const server: Server = process.getBuiltinModule("node:net").createServer((socket) =>
    working.set(
      socket,
      answer(socket).finally(() => working.delete(socket)),
    ),
  );
  server.maxConnections = MOST_CONNECTIONS;
  // A socket's address holds 107 bytes, and a temporary folder's path can be longer.
  const folder = fs.openSync(path.dirname(file), "r");
  const address = `/proc/self/fd/${folder}/${path.basename(file)}`;
  await new Promise<void>((resolve, reject) =>
    server.on("error", reject).listen({ path: address, exclusive: true }, resolve),
  );
  return async () => {
    server.close();
    fs.closeSync(folder);
    for (const socket of working.keys()) socket.destroy();
    await Promise.all(working.values());
  };
}

export async function ask(file: string, request: object, signal: AbortSignal): Promise<object> {
  const socket = process.getBuiltinModule("node:net").connect({ path: file, signal });
  try {
    socket.write(`${JSON.stringify(request)}\n`);
    const reply: Reply = JSON.parse(await readLine(socket).finally(() => signal.throwIfAborted()));
    if ("refusal" in reply) throw revivedRefusal(reply.refusal);
    return reply.result;
  } finally {
    socket.destroy();
  }
}
