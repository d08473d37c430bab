import * as v from "valibot";
import { version } from "../../package.json" with { type: "json" };
import { CLAIM_RULES_VERSION, COMPATIBLE, MODES, Mode, OPERATION_POLICY } from "../claims/modes.ts";
import { CODES } from "../contract/codes.ts";
import { type Command, defineCommand, type ListedCommand } from "../contract/command.ts";
import { Config } from "../contract/config.ts";
import { CONTRACT_ID } from "../contract/envelope.ts";
import { Strings } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { fields, note } from "../contract/view.ts";
import { SESSION_STATES } from "../ownership/session.ts";
import { LayerState, REQUIRED_LAYERS } from "../sandbox/probe.ts";
import { DENIED_SYSCALLS, SECCOMP_VERSION } from "../sandbox/seccomp.ts";
import { ARCHITECTURES } from "../sandbox/syscalls.ts";
import { LIFECYCLE_RULES, TRANSITIONS } from "../sessions/lifecycle.ts";
import { TASK_STATES, TASK_TRANSITIONS } from "../tasks/lifecycle.ts";
import { SERVED_COMMANDS } from "./sandbox/serve.ts";
import { CommandDescription, describeCommand, jsonSchemaOf } from "./shared/describe.ts";

const Table = v.record(v.string(), v.unknown());

const Capabilities = v.object({
  contract_id: v.string(),
  package_version: v.string(),
  commands: v.array(CommandDescription),
  codes: v.array(v.object({ code: v.string(), exit: v.number(), meaning: v.string() })),
  claim_rules_version: v.number(),
  claim_modes: Strings,
  claim_matrix: v.array(v.object({ held: Mode, asked: Mode, compatible: v.boolean() })),
  operation_policy: v.array(v.object({ operation: v.string(), required_access: Mode })),
  lifecycles: Table,
  sandbox: Table,
  limits: v.record(v.string(), v.number()),
  config_schema: Table,
});
type Capabilities = v.InferOutput<typeof Capabilities>;

/** Names with dashes or capitals are values, so that every key stays snake_case. */
function rowsOf(key: string, table: Record<string, object>): object[] {
  return Object.entries(table).map(([name, row]) => ({ [key]: name, ...row }));
}

/** The catalog lists this command, so it hands in its own contents instead of being imported. */
export const capabilitiesCommand = (
  listCommands: () => Promise<ListedCommand[]>,
): Command<Record<never, never>, Capabilities> =>
  defineCommand({
    summary: "Describe every command, code, rule and limit, for programs",
    effect: "read",
    input: {},
    result: Capabilities,
    codes: [],
    run: async () => ({
      contract_id: CONTRACT_ID,
      package_version: version,
      commands: (await listCommands()).map(({ name, aliases, command }) => describeCommand(name, aliases, command)),
      codes: Object.entries(CODES).map(([code, [exit, meaning]]) => ({ code, exit, meaning })),
      claim_rules_version: CLAIM_RULES_VERSION,
      claim_modes: [...MODES],
      claim_matrix: MODES.flatMap((held) =>
        MODES.map((asked) => ({ held, asked, compatible: COMPATIBLE[held][asked] })),
      ),
      operation_policy: Object.entries(OPERATION_POLICY).map(([operation, required_access]) => ({
        operation,
        required_access,
      })),
      lifecycles: {
        session: {
          states: SESSION_STATES,
          transitions: rowsOf("event", TRANSITIONS),
          retirement: rowsOf("lifecycle", LIFECYCLE_RULES),
        },
        task: { states: TASK_STATES, transitions: rowsOf("event", TASK_TRANSITIONS) },
      },
      sandbox: {
        architectures: ARCHITECTURES,
        required: REQUIRED_LAYERS,
        optional: ["landlock", "cgroup-memory", "cgroup-pids"],
        layer_states: LayerState.options,
        seccomp_version: SECCOMP_VERSION,
        denied_syscalls: DENIED_SYSCALLS,
        served_commands: SERVED_COMMANDS,
      },
      limits: LIMITS,
      config_schema: jsonSchemaOf(Config),
    }),
    view: ({ contract_id, package_version, commands, limits }) => [
      fields({ contract: contract_id, version: package_version, commands: commands.length }),
      { columns: ["limit", "value"], rows: Object.entries(limits) },
      note("With --json: each command's schemas and codes, the claim rules and the lifecycles."),
    ],
  });
