export const IS_SOAK = process.env.SOAK === "full";

/** Runs `attempt` with a step to die at, until one gets through: every step in a soak, else every `stride`th. */
export async function killUntilThrough(stride, attempt) {
  let kills = 0;
  for (let step = IS_SOAK ? 1 : 2; await attempt(step); step += IS_SOAK ? 1 : stride) kills++;
  if (kills === 0) throw new Error("The command was never killed");
}
