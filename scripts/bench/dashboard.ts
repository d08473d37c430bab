import type { Scenario } from "./measure.ts";

export const dashboardScenarios: Scenario[] = [];
