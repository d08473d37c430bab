import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { bubblewrapOptions } from "../../src/sandbox/bubblewrap.ts";
import { findCgroupParent, makeCgroup } from "../../src/sandbox/cgroup.ts";
import { landlockRules } from "../../src/sandbox/landlock.ts";
import { planMounts } from "../../src/sandbox/mounts.ts";
import { policyOf } from "../../src/sandbox/policy.ts";
import { systemFolders } from "../../src/sandbox/runtime.ts";
import { DENIED_SYSCALLS, seccompFilter } from "../../src/sandbox/seccomp.ts";
import { numberOf } from "../../src/sandbox/syscalls.ts";
import { test } from "../support/world.ts";

const bind = (kind, target) => ({ kind, target, source: target, isFile: false });
const [ALLOW, EPERM] = [0x7fff_0000, 0x5_0001];

/** Runs classic BPF as the kernel would. */
function verdict(filter, architecture, number, ...args) {
  const fields = { 0: number, 4: architecture, 16: args[0] ?? 0, 24: args[1] ?? 0 };
  for (let at = 0, value = 0; ; at += 8) {
    const [code, operand] = [filter.readUInt16LE(at), filter.readUInt32LE(at + 4)];
    if (code === 0x06) return operand;
    if (code === 0x20) value = fields[operand];
    else at += 8 * filter[at + ({ 21: value === operand, 53: value >= operand, 69: value & operand }[code] ? 2 : 3)];
  }
}

test.for([
  ["x64", 0xc000_003e, 101],
  ["arm64", 0xc000_00b7, 117],
])("the %s filter refuses the list, new user namespaces and typing, and nothing else", ([name, audit, ptrace]) => {
  const filter = seccompFilter(name);
  const refused = Array.from({ length: 500 }, (_, number) => number).filter(
    (number) => verdict(filter, audit, number) === EPERM,
  );
  expect(new Set(refused)).toEqual(new Set(DENIED_SYSCALLS.flatMap((call) => numberOf(call, name) ?? [])));
  expect(refused).toContain(ptrace);
  const ask = (call, ...args) => verdict(filter, audit, numberOf(call, name), ...args);
  expect([ask("clone", 0x1000_0011), ask("ioctl", 0, 0x5412), verdict(filter, 0x4000_0003, 1)]).toEqual([
    EPERM,
    EPERM,
    EPERM,
  ]);
  expect([ask("clone", 0x11), ask("ioctl", 0, 0x5413)]).toEqual([ALLOW, ALLOW]);
});

test("a secret inside a system folder is covered, and parents are mounted first", () => {
  const folder = fc
    .array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 })
    .map((parts) => `/usr/${parts.join("/")}`);
  fc.assert(
    fc.property(folder, folder, (secret, worktree) => {
      const plan = planMounts({
        runtime: [bind("read-only", "/usr")],
        own: [bind("writable", `${worktree}/w`)],
        secret: [secret],
      });
      expect(plan).toContainEqual({ kind: "hidden", target: secret });
      for (const [index, { target }] of plan.entries())
        expect(plan.slice(0, index).filter((earlier) => earlier.target.startsWith(`${target}/`))).toEqual([]);
    }),
  );
});

test("on NixOS the store and profiles stand in for /usr, read-only to bubblewrap and to Landlock", () => {
  const mounts = planMounts({
    runtime: systemFolders(true).map((folder) => bind("read-only", folder)),
    own: [],
    secret: [],
  });
  const options = bubblewrapOptions({ mounts, env: {}, cwd: "/", network: "inherited" });
  expect(options.join(" ")).toMatch(/--ro-bind \/nix\/store .*--ro-bind \/nix\/var\/nix\/profiles/);
  expect(options).not.toContain("/usr");
  expect(landlockRules(mounts)).toContainEqual({ path: "/nix/store", rights: 0b1101 });
});

test("limits go in the nearest cgroup that hands their controllers down", ({ repo }) => {
  repo.write({
    "user/cgroup.subtree_control": "memory pids\n",
    "user/cgroup.procs": "",
    "user/app/cgroup.subtree_control": "pids\n",
    "user/app/cgroup.procs": "",
  });
  const hierarchy = { root: repo.dir, own: "/user/app/shell" };
  expect([findCgroupParent(["pids"], hierarchy), findCgroupParent(["memory", "pids"], hierarchy)]).toEqual([
    repo.path("user/app"),
    repo.path("user"),
  ]);
  expect(findCgroupParent(["memory"], { root: repo.dir, own: "/" })).toBeUndefined();
  makeCgroup(repo.path("user/run"), policyOf({ memory: "1.5g", pids: 64 }, {}, {}).limits);
  expect([repo.read("user/run/memory.max"), repo.read("user/run/pids.max")]).toEqual(["1610612736", "64"]);
});

test.for([{ memory: "lots" }, { memory: "0" }, { env: ["NOT A NAME"] }])("%j is refused", (options) => {
  expect(() => policyOf(options, {}, {})).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
});

test("another platform is refused", async ({ repo }) => {
  const ann = await repo.session("ann");
  const real = Object.getOwnPropertyDescriptor(process, "arch");
  onTestFinished(() => Object.defineProperty(process, "arch", real));
  Object.defineProperty(process, "arch", { value: "s390x" });
  await ann.refused("SANDBOX_UNSUPPORTED_PLATFORM", "session", "run", "--", "sh", "-c", ":");
  expect((await repo.run("doctor")).sandbox).toMatchObject({ platform_supported: false, ready: false });
});
