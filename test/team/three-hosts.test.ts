import { spawn } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import { processesIn } from "../../src/host/processes.ts";
import { IS_SOAK } from "../support/kill-steps.ts";
import { canMakeNetworks, makeNetwork } from "../support/network.ts";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { taskFile } from "../support/tasks.ts";
import { addHost } from "../support/team.ts";
import { test, until } from "../support/world.ts";

const TASKS = IS_SOAK ? 60 : 15;

/** The database itself notes any moment at which two sessions hold one path. */
const WATCH_CLAIMS = `
  CREATE TABLE clashes (resource text);
  CREATE FUNCTION note_clash() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO clashes SELECT resource FROM claims WHERE resource = NEW.resource AND session_id <> NEW.session_id; RETURN NEW;
  END $$;
  CREATE TRIGGER watch BEFORE INSERT ON claims FOR EACH ROW EXECUTE FUNCTION note_clash()`;

test.skipIf(!hasPostgres || !canMakeNetworks)(
  "three hosts work a plan while one is killed, one is cut off and the database restarts (needs root, ip and PostgreSQL)",
  { timeout: 600_000 },
  async ({ makeWorld }) => {
    const network = await makeNetwork();
    const origin = makeWorld().addOrigin();
    const signals = origin.at("../signals");
    signals.write({ ".keep": "" });
    const database = await startPostgres({ listen_addresses: "*" }, network.enter);
    onTestFinished(database.remove);
    const serve = ["git", "daemon", "--export-all", "--enable=receive-pack", `--base-path=${origin.path("..")}`];
    const daemon = spawn(network.enter[0], [...network.enter.slice(1), ...serve], {
      env: origin.world.env,
      detached: true,
      stdio: "ignore",
    });
    onTestFinished(() => void process.kill(-daemon.pid, "SIGKILL"));

    // On two of the hosts, the first worker commits and then stays until the test has done its worst.
    const work = (
      name,
    ) => `cat > /dev/null; echo "$HEDGEROW_TASK on ${name}" >> "log-$((\${HEDGEROW_TASK#t} % 10))"; git add -A; git commit -qm "$HEDGEROW_TASK"
      cd '${signals.dir}'; [ ${name} != steady ] && mkdir ${name} 2>/dev/null || exit 0
      echo "$HEDGEROW_TASK $HEDGEROW_BRANCH" > ${name}/task; until [ -e go ]; do sleep 0.05; done
      cd "$HEDGEROW_WORKTREE"; hedgerow task report --epoch $HEDGEROW_EPOCH --result FINISHED --summary Late`;
    const machine = async (name, { enter, hubAddress }) => {
      const host = addHost(makeWorld, origin, database.url);
      await host.join(name);
      host.write({
        "hedgerow.json": JSON.stringify({ lease: 4, agents: { script: { command: ["sh", "-c", work(name)] } } }),
      });
      host.git("remote", "set-url", "origin", `git://${hubAddress}/origin.git`);
      const env = { HEDGEROW_DATABASE_URL: database.urlAt(hubAddress) };
      return Object.assign(host, { launch: (...argv) => host.start([...argv, "--json"], { env, through: enter }) });
    };
    const wire = await network.addHost();
    const boss = await machine("boss", { enter: network.enter, hubAddress: "127.0.0.1" });
    const [steady, killed, cut] = [
      await machine("steady", await network.addHost()),
      await machine("killed", await network.addHost()),
      await machine("cut", wire),
    ];
    const schema = `SET search_path = hedgerow_${(await boss.run("team", "status")).team};`;
    await database.query(`${schema} ${WATCH_CLAIMS}`);
    const tasks = Array.from({ length: TASKS }, (_, place) => `t${place}`);
    for (const [place, task] of tasks.entries()) {
      const log = `log-${place % 10}`;
      boss.write(
        taskFile(task, {
          scope: [log],
          retries: 0,
          verify: `grep -q '${task} ' ${log}`,
          after: place % 7 === 6 ? [`t${place - 4}`] : [],
        }),
      );
    }

    const workers = [steady, killed, cut].map((host) => host.launch("work", "--jobs", "2", "--until-done"));
    const running = boss.launch("run", "--jobs", "0", "--agent", "script", "--land");
    const stuckOn = (name) =>
      until(() => signals.exists(`${name}/task`) && signals.read(`${name}/task`).trim(), 120_000).then((line) =>
        line.split(" "),
      );
    const [[killedTask, killedBranch], [cutTask, cutBranch]] = [await stuckOn("killed"), await stuckOn("cut")];
    process.kill(-workers[1].pid, "SIGKILL");
    wire.plug(false);
    await until(async () => (await boss.run("task", "show", cutTask)).attempt > 1, 120_000);
    await database.stop();
    await database.start();
    signals.write({ go: "" });
    wire.plug(true);

    const { json } = await running;
    expect(json, JSON.stringify(json.details?.tasks?.filter(({ reason }) => reason))).toMatchObject({ ok: true });
    const lines = origin.git("grep", "-h", " on ", "main", "--", "log-*").split("\n");
    expect([...new Set(lines.map((line) => line.split(" ")[0]))].sort()).toEqual(tasks.toSorted());
    expect(await database.query(`${schema} SELECT * FROM clashes`)).toEqual([]);
    const landings = await database.query(`${schema} SELECT commit_sha FROM landings WHERE state = 'landed'`);
    expect(new Set(landings.map(({ commit_sha }) => commit_sha)).size).toBeLessThanOrEqual(TASKS);
    expect(lines.length).toBe(TASKS);

    // The stale worker's attempt was never reported or landed, and what it made is still on its host.
    const [stale] = (await boss.run("task", "show", cutTask)).attempts;
    expect([stale.report, stale.failure.cause]).toEqual([null, "interrupted"]);
    for (const [host, task, branch] of [
      [cut, cutTask, cutBranch],
      [killed, killedTask, killedBranch],
    ]) {
      expect(host.git("log", "-1", "--format=%s", branch)).toBe(task);
      expect(origin.git("rev-list", "main")).not.toContain(host.git("rev-parse", branch));
    }
    for (const ended of [await workers[0], await workers[2]]) expect(ended.json).toMatchObject({ ok: true });
    for (const host of [steady, killed, cut])
      await until(async () => (await processesIn([host.top.dir, signals.dir])).length === 0, 10_000);
  },
);
