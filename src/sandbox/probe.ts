import * as v from "valibot";
import type { Context } from "../contract/context.ts";
import { Strings } from "../contract/fields.ts";
import { Refusal, RUN_DOCTOR } from "../contract/refusal.ts";
import { readText } from "../host/files.ts";
import { findProgram } from "../host/programs.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Host, SAY_READY, startBubblewrap } from "./bubblewrap.ts";
import { findCgroupParent } from "./cgroup.ts";
import { ASK_ABI, FULL_ABI, OLDEST_USABLE_ABI } from "./landlock.ts";
import { remembered, stampOf } from "./memo.ts";
import { planMounts } from "./mounts.ts";
import { SECCOMP_VERSION } from "./seccomp.ts";
import { ARCHITECTURES } from "./syscalls.ts";

export const SANDBOX_CODES = ["SANDBOX_UNSUPPORTED_PLATFORM", "SANDBOX_CAPABILITY_UNAVAILABLE"] as const;

export const LayerState = v.picklist(["enforced", "available", "reduced-defense", "incompatible", "error"]);
export type LayerState = v.InferOutput<typeof LayerState>;

export const SandboxReport = v.object({
  platform_supported: v.boolean(),
  ready: v.boolean(),
  missing_required: Strings,
  capabilities: v.array(
    v.object({
      id: v.string(),
      required: v.boolean(),
      status: LayerState,
      detail: v.string(),
      abi: v.optional(v.number()),
    }),
  ),
});
export type SandboxReport = v.InferOutput<typeof SandboxReport>;

const KERNEL_LAYERS = [
  "user-namespace",
  "mount-namespace",
  "pid-namespace",
  "ipc-namespace",
  "uts-namespace",
  "no-capabilities",
  "seccomp",
];
export const REQUIRED_LAYERS = ["bubblewrap", ...KERNEL_LAYERS];

export function unavailable(capability: string, message: string, next = [RUN_DOCTOR]): Refusal {
  return new Refusal("SANDBOX_CAPABILITY_UNAVAILABLE", message, { details: { missing: [capability] }, next });
}

function findBubblewrap(ctx: Context): Omit<Host, "landlockAbi"> {
  const architecture = ARCHITECTURES.find((known) => known === process.arch);
  if (process.platform !== "linux" || !architecture) {
    throw new Refusal(
      "SANDBOX_UNSUPPORTED_PLATFORM",
      `The sandbox needs Linux on x86-64 or arm64, and this is ${process.platform} on ${process.arch}`,
      { details: { missing: ["platform"] } },
    );
  }
  const bwrap = findProgram(ctx, "bwrap");
  if (bwrap) return { bwrap, architecture };
  throw unavailable(
    "bubblewrap",
    "bubblewrap is not installed. Get it with `apt install bubblewrap`, or your system's package of that name",
  );
}

/** Starts an empty sandbox with every required layer, in which a tiny program asks the kernel about Landlock. */
export async function probeHost(ctx: Context): Promise<Host> {
  const host = { ...findBubblewrap(ctx), landlockAbi: 0 };
  const mounts = planMounts({ runtime: [], own: [], secret: [] });
  const { child, ended } = startBubblewrap(
    {
      host,
      mounts,
      env: {},
      cwd: "/",
      network: "inherited",
      program: "",
      argv: [],
      streams: ["ignore", "ignore", "pipe"],
    },
    [...SAY_READY, ...ASK_ABI],
  );
  let complaint = "";
  child.stderr?.on("data", (chunk) => {
    complaint += chunk;
  });
  const { started, status } = await ended;
  if (started) return { ...host, landlockAbi: status };

  const cause = complaint.trim().split("\n").at(-1) || `${host.bwrap} exited with ${status}`;
  if (/namespace|uid.map|setting up/i.test(cause)) {
    throw unavailable(
      "user-namespace",
      `This system does not let bubblewrap make a user namespace (${cause}). Check the sysctls user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns, or the container's seccomp profile`,
    );
  }
  throw unavailable(
    /seccomp/i.test(cause) ? "seccomp" : "bubblewrap",
    `bubblewrap 0.5 or newer must be able to start a sandbox here, and could not (${cause})`,
  );
}

/** The probe's answer, which holds until the next boot or another bubblewrap. Each launch still proves its own layers. */
export function knownHost(repo: Repo): Promise<Host> {
  const stamp = `${stampOf([findBubblewrap(repo).bwrap])} ${readText("/proc/sys/kernel/random/boot_id")}`;
  return remembered(repo, "probe", stamp, () => probeHost(repo));
}

export function landlockState(abi: number, whenWhole: LayerState): LayerState {
  if (abi < OLDEST_USABLE_ABI) return abi === 0 ? "reduced-defense" : "incompatible";
  return whenWhole;
}

export async function reportSandbox(ctx: Context): Promise<SandboxReport> {
  const host = await probeHost(ctx).catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
  if (host instanceof Refusal) {
    const missing_required = host.details.missing as string[];
    const capabilities = REQUIRED_LAYERS.map((id) => ({
      id,
      required: true,
      status: "error" as const,
      detail: missing_required.includes(id) || id === "bubblewrap" ? host.message : "not reached",
    }));
    return {
      platform_supported: host.code !== "SANDBOX_UNSUPPORTED_PLATFORM",
      ready: false,
      missing_required,
      capabilities,
    };
  }
  const { landlockAbi: abi } = host;
  const details: Record<string, string> = {
    bubblewrap: host.bwrap,
    seccomp: `deny-list ${SECCOMP_VERSION} for ${host.architecture}`,
  };
  const cgroups = (["memory", "pids"] as const).map((controller) => {
    const parent = findCgroupParent([controller]);
    return {
      id: `cgroup-${controller}`,
      required: false,
      status: parent ? ("available" as const) : ("reduced-defense" as const),
      detail: parent ?? "no writable cgroup v2 has this controller",
    };
  });
  return {
    platform_supported: true,
    ready: true,
    missing_required: [],
    capabilities: [
      ...REQUIRED_LAYERS.map((id) => ({ id, required: true, status: "available" as const, detail: details[id] ?? "" })),
      {
        id: "landlock",
        required: false,
        status: landlockState(abi, "available"),
        abi,
        detail:
          abi >= FULL_ABI
            ? "files, signals and abstract sockets"
            : abi >= OLDEST_USABLE_ABI
              ? "files only"
              : "not applied",
      },
      ...cgroups,
    ],
  };
}
