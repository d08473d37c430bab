import { contentsOf } from "./records.ts";

export const AWS_KEY = `AKIA${"Q7".repeat(8)}`;

/** A project's `.hedgerow`, with its backup set up. */
async function machine(project, remote) {
  await project.run("records", "init", remote.dir);
  const records = project.at(".hedgerow");
  return Object.assign(records, {
    project,
    store: records.at(".records.git"),
    push: () => project.run("records", "push"),
    pull: (...flags) => project.run("records", "pull", ...flags),
    files: () => contentsOf(records.dir, /^\.records\.git/),
  });
}

/** Two clones that back up to one remote, which starts with `files`. */
export async function twoMachines(repo, files) {
  repo.top.git("init", "-q", "--bare", "records.git");
  repo.top.git("clone", "-q", repo.dir, "clone");
  const remote = repo.top.at("records.git");
  const [here, there] = await Promise.all([machine(repo, remote), machine(repo.top.at("clone"), remote)]);
  if (files) {
    here.write(files);
    await here.push();
    await there.pull();
  }
  return { here, there, remote };
}
