import type { Scenario } from "./measure.ts";

export const tasksScenarios: Scenario[] = [];
