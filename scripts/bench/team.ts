import { EventEmitter, once } from "node:events";
import path from "node:path";
import { contextFor } from "../../src/api/context.ts";
import { changeClaims } from "../../src/claims/change.ts";
import { literal } from "../../src/claims/claim.ts";
import { claimantOf } from "../../src/claims/claimant.ts";
import { decideEdit } from "../../src/claims/edit.ts";
import { withSession } from "../../src/commands/shared/repository.ts";
import { hasPostgres, startPostgres } from "../../test/support/postgres.ts";
import type { Bench, Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

const [CLIENTS, CHANGES_EACH] = [64, 16];
const URL_VARIABLE = "HEDGEROW_DATABASE_URL";

/** Each client claims and releases over its own connection, as fast as the store lets it. */
async function changeAtOnce(bench: Bench, main: string, databaseUrl: string, round: number): Promise<void> {
  const ctx = { ...contextFor({ cwd: main, env: bench.env }), databaseUrl };
  const gate = new EventEmitter().setMaxListeners(0);
  let connected = 0;
  const clients = Array.from({ length: CLIENTS }, (_, client) => {
    return withSession(ctx, `client-${client}`, async (repo, session) => {
      const claimant = await claimantOf(repo, session);
      if (++connected === CLIENTS) gate.emit("open");
      else await once(gate, "open");
      for (let change = 0; change < CHANGES_EACH; change++) {
        const file = literal(`src/c${client}/r${round}-${change >> 1}.ts`);
        const edit = change % 2 ? { release: [file] } : { want: [{ ...file, mode: "exclusive-write" as const }] };
        await changeClaims(repo, claimant, undefined, (tx, current) => decideEdit(tx, current, edit));
      }
    });
  });
  await Promise.race([once(gate, "open"), Promise.all(clients)]);
  await bench.timeWork(
    `${CLIENTS * CHANGES_EACH} claim changes by ${CLIENTS} clients`,
    () => Promise.all(clients),
    "the same at 500 a second",
  );
  bench.assume("the same at 500 a second", (CLIENTS * CHANGES_EACH * 1000) / 500);
}

function onPostgres(claims: number): Scenario {
  return {
    name: `PostgreSQL, ${claims.toLocaleString("en")} claims`,
    rounds: 7,
    async prepare(bench) {
      // jiti hands a half-loaded module to imports that run side by side.
      await import("../../src/store/postgres/store.ts");
      const server = await startPostgres();
      bench.afterwards(server.remove);
      const local = makeRepository(bench, 200);
      const shared = path.join(bench.dir, "shared");
      bench.git(bench.dir, "clone", "--quiet", local, shared);
      const mine = [local, shared].map((main) => {
        bench.hedgerow(main, "session", "create", "holder");
        for (let from = 0; from < claims; from += 10_000) {
          const files = Array.from({ length: Math.min(10_000, claims - from) }, (_, index) => sourceFile(from + index));
          bench.hedgerow(main, "session", "claim", "--session", "holder", ...files);
        }
        return bench.hedgerow<Created>(main, "session", "create", "mine").worktree;
      });
      for (let client = 0; client < CLIENTS; client++) bench.hedgerow(shared, "session", "create", `client-${client}`);
      const inTeam = <T>(work: () => T): T => {
        bench.env[URL_VARIABLE] = server.url;
        const result = work();
        delete bench.env[URL_VARIABLE];
        return result;
      };
      inTeam(() => bench.hedgerow(shared, "team", "join"));
      return async (round) => {
        const claim = ["session", "claim", `src/new-${round}.ts`];
        bench.time("session claim on SQLite", mine[0] ?? "", claim);
        inTeam(() => bench.time("session claim", mine[1] ?? "", claim, "session claim on SQLite"));
        await changeAtOnce(bench, shared, server.url, round);
      };
    },
  };
}

export const teamScenarios: Scenario[] = hasPostgres ? [onPostgres(100), onPostgres(100_000)] : [];
