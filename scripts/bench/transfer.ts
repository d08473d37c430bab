import type { Scenario } from "./measure.ts";

export const transferScenarios: Scenario[] = [];
