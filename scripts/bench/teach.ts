import type { Scenario } from "./measure.ts";

export const teachScenarios: Scenario[] = [];
