import { expect } from "vitest";

/** Runs one of the commands that a refusal suggests. */
export function follow(folder, refusal, id) {
  const actions = refusal.details.next_actions;
  expect(actions.map((action) => action.id)).toContain(id);
  return folder.run(...actions.find((action) => action.id === id).argv);
}
