import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const FOLDERS = [
  ...(process.env.PATH ?? "").split(path.delimiter),
  ...(fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => path.join(DEBIAN, version, "bin")) : []),
];
const BIN = FOLDERS.find((folder) => fs.existsSync(path.join(folder, "initdb")));
/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

export const hasPostgres = BIN !== undefined;
export const PASSWORD = "dummy-password";

export interface Postgres {
  url: string;
  urlAt(address: string): string;
  query(sql: string): Promise<unknown[]>;
  /** As a crash would. */
  stop(): Promise<void>;
  start(): Promise<void>;
  remove(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as net.AddressInfo;
  server.close();
  return port;
}

async function runSql(url: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return [await client.query(sql).finally(() => client.end())].flat().at(-1)?.rows ?? [];
}

/** A server of its own, on loopback and in a temporary folder. With `enter`, it runs in that network namespace, and `url` is its Unix socket. */
export async function startPostgres(settings: Record<string, string> = {}, enter?: string[]): Promise<Postgres> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-postgres-"));
  const options = { ...OWNER, cwd: folder, env: {}, stdio: "ignore" } as const;
  fs.writeFileSync(path.join(folder, "password"), PASSWORD);
  if (OWNER.uid) fs.chownSync(folder, OWNER.uid, OWNER.gid);
  const init = ["-D", "data", "--no-sync", "-U", "team", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"];
  execFileSync(path.join(BIN ?? "", "initdb"), init, options);

  const port = await freePort();
  const urlAt = (address: string): string => `postgres://team:${PASSWORD}@${address}:${port}/postgres`;
  const url = enter ? `${urlAt("localhost")}?host=${folder}` : urlAt("127.0.0.1");
  if (enter) fs.appendFileSync(path.join(folder, "data/pg_hba.conf"), "host all all 10.0.0.0/16 scram-sha-256\n");
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder,
    max_connections: 200,
    ...settings,
  };
  const args = ["-D", "data", ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  let stop = async (): Promise<void> => {};
  const start = async (): Promise<void> => {
    const [program = "", ...rest] = [
      ...(enter ? [...enter, `--setuid=${OWNER.uid}`, `--setgid=${OWNER.gid}`] : []),
      path.join(BIN ?? "", "postgres"),
      ...args,
    ];
    const server = spawn(program, rest, enter ? { cwd: folder, stdio: "ignore" } : options);
    const ended = once(server, "exit");
    stop = async () => void (server.kill("SIGQUIT") && (await ended));
    while (!(await runSql(url, "SELECT 1").catch(() => undefined))) {
      if (server.exitCode !== null) throw new Error(`postgres exited with ${server.exitCode}`);
      await sleep(30);
    }
  };
  await start();
  return {
    url,
    urlAt,
    query: (sql) => runSql(url, sql),
    start,
    stop: () => stop(),
    remove: () => stop().then(() => fs.promises.rm(folder, { recursive: true, force: true })),
  };
}
