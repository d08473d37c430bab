import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Watcher } from "../contract/context.ts";
import { RECORDS_FOLDER } from "../records/folder.ts";
import { REVIEW_BRANCH } from "../tasks/base.ts";
import type { Facts } from "./facts.ts";
import { likelyFolders, watchFolders } from "./folders.ts";

/** The system's watches are shared with the agents' own tools, so all sessions together get this many. */
const MOST_WATCHES = 4096;
const LEAST_WATCHES_EACH = 4;

export type Change = { of: "worktree"; sessionId: string } | { of: "branches" | "plan" };

/** For a single question: it resumes nothing, and remembers nothing. */
export const ONCE: Watcher = { recall: (_session, _name, read) => read() };

/** Remembers what was read in each worktree until its files, its branch or its session change. */
export class Worktrees implements Watcher {
  /** The least recently read come first. */
  readonly #readings = new Map<string, Map<string, Promise<unknown>>>();
  readonly #watches = new Map<string, () => void>();
  readonly #unsettled = new Set<string>();
  readonly #commonDir: string;
  readonly #onChange: (change: Change) => void;
  #share = 0;
  #stopShared = (): void => {};

  constructor(commonDir: string, onChange: (change: Change) => void) {
    this.#commonDir = commonDir;
    this.#onChange = onChange;
  }

  recall<T>(sessionId: string, name: string, read: () => Promise<T>): Promise<T> {
    const readings = this.#readings.get(sessionId) ?? new Map();
    this.#readings.set(sessionId, readings);
    if (!readings.has(name)) readings.set(name, read());
    return readings.get(name);
  }

  forget(sessionId: string): void {
    this.#readings.delete(sessionId);
    this.#unsettled.add(sessionId);
  }

  /** No watch covers every folder, so each worktree is also read again in its turn. */
  forgetOldest(): void {
    for (const id of [...this.#readings.keys()].slice(0, Math.max(5, this.#readings.size / 20))) this.forget(id);
  }

  /** Moves the watches to where the work now is. */
  async settle({ roster, claims = [] }: Facts, signal: AbortSignal): Promise<void> {
    if (!roster || signal.aborted) return;
    this.#watchShared(roster);
    const open = new Map(roster.sessions.map((session) => [session.session_id, session]));
    for (const id of this.#watches.keys()) if (!open.has(id)) this.#replaceWatch(id, undefined);
    // In powers of two, so that the watches are seldom dealt out again.
    const share = Math.max(LEAST_WATCHES_EACH, MOST_WATCHES / 2 ** Math.ceil(Math.log2(Math.max(8, open.size))));
    if (share !== this.#share) for (const id of open.keys()) this.#unsettled.add(id);
    this.#share = share;
    for (const [sessionId, { worktree }] of open) {
      if (!this.#unsettled.delete(sessionId) && this.#watches.has(sessionId)) continue;
      await nextTurn();
      if (signal.aborted) break;
      const held = claims.filter(({ session_id }) => session_id === sessionId);
      const stop = watchFolders(likelyFolders(worktree, held, share), () => this.#changed(sessionId));
      this.#replaceWatch(sessionId, stop);
      // An edit may have come between the reading and the new watch.
      this.#readings.delete(sessionId);
    }
  }

  close(): void {
    this.#stopShared();
    for (const stop of this.#watches.values()) stop();
  }

  #changed(sessionId: string): void {
    this.forget(sessionId);
    this.#onChange({ of: "worktree", sessionId });
  }

  #replaceWatch(sessionId: string, stop: (() => void) | undefined): void {
    this.#watches.get(sessionId)?.();
    if (stop) {
      this.#watches.set(sessionId, stop);
      return;
    }
    for (const memory of [this.#watches, this.#readings, this.#unsettled]) memory.delete(sessionId);
  }

  /** Plain Git moves branches, and people edit task files, without a word in the event log. */
  #watchShared({ repository, sessions }: NonNullable<Facts["roster"]>): void {
    const refOf = (branch: string): string => path.join(this.#commonDir, "refs/heads", branch);
    const owners = new Map(sessions.map(({ branch, session_id }) => [refOf(branch), session_id]));
    const refs = new Set([...owners.keys(), ...sessions.map(({ target }) => refOf(target)), refOf(REVIEW_BRANCH)]);
    const plan = path.join(repository, RECORDS_FOLDER, "tasks");
    const stop = watchFolders(new Set([refOf(""), ...[...refs].map(path.dirname), plan]), (file) => {
      const owner = owners.get(file);
      if (owner) this.#changed(owner);
      else if (!file.endsWith(".lock")) this.#onChange({ of: file.startsWith(plan) ? "plan" : "branches" });
    });
    this.#stopShared();
    this.#stopShared = stop;
  }
}
