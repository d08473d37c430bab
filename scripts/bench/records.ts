import type { Scenario } from "./measure.ts";

export const recordsScenarios: Scenario[] = [];
