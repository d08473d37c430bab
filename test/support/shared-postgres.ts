import { hasPostgres, startPostgres } from "./postgres.ts";

/** One server for all the tests that do not stop it. Each world has a schema of its own there. */
export default async function setup(project) {
  const server = hasPostgres ? await startPostgres({ fsync: "off" }) : undefined;
  project.provide("databaseUrl", server?.url);
  return () => server?.remove();
}
