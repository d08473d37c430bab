import { defineConfig } from "vitest/config";

/** The rules that rest on the store. They run once more, unchanged, on PostgreSQL. */
const ON_BOTH_ENGINES = [
  "test/store/engine.test.ts",
  "test/claims/{authorize,model,processes,verbs}.test.ts",
  "test/landing/{land,verify,wait}.test.ts",
  "test/tasks/{health,lease,states}.test.ts",
];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxWorkers: 3,
    // Each test has a world of its own, and loading the source anew for every file would cost a fifth of the time.
    isolate: false,
    setupFiles: ["test/support/seed.ts"],
    projects: [
      { extends: true, test: { name: "sqlite", include: ["test/**/*.test.ts"], exclude: ["test/team/**"] } },
      {
        extends: true,
        test: {
          name: "postgres",
          include: [...ON_BOTH_ENGINES, "test/team/**/*.test.ts"],
          globalSetup: "test/support/shared-postgres.ts",
          provide: { engine: "postgres" },
        },
      },
    ],
  },
});
