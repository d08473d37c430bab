import type { Resource } from "../claims/claim.ts";
import { type Asker, isShared } from "../claims/claimant.ts";
import { overlaps } from "../claims/pattern.ts";
import { resourcesOf, type TaskSpec } from "../tasks/plan/spec.ts";

/** Two tasks run in turn when one may write what the other writes or has frozen. */
export function clashTest(specs: readonly TaskSpec[], asker: Asker): (a: string, b: string) => boolean {
  const footprints = new Map(
    specs.map(({ task, scope, frozen }) => {
      const writes = resourcesOf(scope ?? []);
      return [
        task,
        { writes, owns: writes.filter((resource) => !isShared(asker, resource)), reads: resourcesOf(frozen) },
      ];
    }),
  );
  const meet = (these: Resource[] = [], those: Resource[] = []): boolean =>
    these.some((one) => those.some((other) => overlaps(one, other, asker.folding)));
  return (first, second) => {
    const [a, b] = [footprints.get(first), footprints.get(second)];
    return meet(a?.owns, b?.owns) || meet(a?.writes, b?.reads) || meet(a?.reads, b?.writes);
  };
}
