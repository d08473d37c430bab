import { version } from "../../package.json" with { type: "json" };
import { type CommandName, loadCommand } from "../commands/catalog.ts";
import { execute } from "../commands/execute.ts";
import { EXIT, exitStatusOf } from "../contract/codes.ts";
import type { Command } from "../contract/command.ts";
import { at, type Context } from "../contract/context.ts";
import { CONTRACT_ID } from "../contract/envelope.ts";
import { asRefusal } from "../contract/refusal.ts";
import { line } from "../contract/view.ts";
import { asksForHelp, readFlags } from "./flags.ts";
import { type Invocation, isGroup, splitInvocation, unknownCommand, wantsJson } from "./invocation.ts";
import { jsonOutput, type Output, textOutput } from "./output.ts";
import { leaveFolder, processContext } from "./process-context.ts";
import { readStandardInput } from "./standard-input.ts";

async function main(argv: string[]): Promise<number> {
  let folder: string | undefined;
  const output = wantsJson(argv) && argv[0] !== "__complete" ? jsonOutput : textOutput(() => folder);
  const ctx = { ...processContext(output.progress), endProgress: output.endProgress, showLive: output.showLive };
  let name: CommandName | undefined;
  let command: Command | undefined;
  try {
    if (argv[0] === "__complete") {
      const offers = await (await import("./complete.ts")).complete(ctx, argv.slice(1));
      await output.result("", {}, () => offers.map((offer) => line(offer)));
      return EXIT.done;
    }
    const call = splitInvocation(argv, ctx.cwd);
    name = call.name;
    if (call.cwd !== ctx.cwd) folder = call.cwd;
    command = name && (await loadCommand(name));
    if (name && command && !call.help && !call.version && !asksForHelp(command, call.args))
      return await run(at(ctx, call.cwd), name, command, call, output);
    await describe(call, output);
    return EXIT.done;
  } catch (error) {
    const refusal = asRefusal(error);
    // When the output itself is what failed, the exit status has to say it all.
    await output.refusal(name ?? "", refusal, command).catch(() => {});
    return command?.refusalStatus ?? exitStatusOf(refusal.code);
  }
}

async function run(
  caller: Context,
  name: CommandName,
  command: Command,
  { args, json }: Invocation,
  output: Output,
): Promise<number> {
  const ctx = command.refusalStatus === undefined ? caller : { ...caller, progress: (): void => {} };
  let status: number = EXIT.done;
  let input: Record<string, unknown> | undefined = { ...readFlags(command, args), ...(json && command.whenJson) };
  if (command.stdin) input[command.stdin] ??= await readStandardInput();
  if (name === "status" && input.follow) {
    await (await import("./watch.ts")).watchStatus(ctx, input, output, json);
    return status;
  }
  for (let following = false; input; following = true) {
    const result: object | undefined = await execute(ctx, command, input).catch((error) => {
      // Ctrl-C is how following ends.
      if (!(following && ctx.signal.aborted)) throw error;
      return undefined;
    });
    if (!result) break;
    status = command.exitStatus?.(result) ?? status;
    const wasRead = await output.result(name, result, () => command.view(result), command);
    input = wasRead ? command.resume?.(input, result) : undefined;
  }
  if (command.outlastsResult) {
    leaveFolder(ctx);
    await new Promise((resolve) => process.once("beforeExit", resolve));
  }
  return status;
}

async function describe(call: Invocation, output: Output): Promise<unknown> {
  if (call.version) return output.result("version", { version, contract_id: CONTRACT_ID }, () => [line(version)]);
  const [group, verb] = call.words;
  const isBare = group === undefined && call.args.length === 0;
  const namesGroup = group === undefined || (verb === undefined && isGroup(group));
  if (!call.name && !isBare && !(call.help && namesGroup)) throw unknownCommand(call);
  const { commandHelp, overview } = await import("./help.ts");
  const { result, view } = await (call.name ? commandHelp(call.name) : overview(group, call.args.includes("--all")));
  return output.result(call.name ?? "help", result, () => view);
}

// Node exits by itself when all that is left is a promise that cannot settle, and that must not look like success.
process.exitCode = EXIT.bug;
void main(process.argv.slice(2)).then((status) => process.exit(status));
