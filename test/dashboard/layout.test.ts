import fc from "fast-check";
import { expect, test } from "vitest";
import { covers } from "../../src/claims/pattern.ts";
import { layOut } from "../../src/dashboard/page/graph-layout.ts";
import { divide, survey } from "../../src/dashboard/page/treemap.ts";

test("the map's boxes fill their frame, and none covers another", () => {
  const file = fc.array(fc.constantFrom(..."abcdefghij"), { minLength: 1, maxLength: 3 }).map((way) => way.join("/"));
  fc.assert(
    fc.property(fc.array(file, { minLength: 1, maxLength: 40 }), fc.array(file), (files, claimed) => {
      const { children } = survey(files, [["ann", claimed.map((name) => [name, "file", "write"])]], []);
      const boxes = divide(children.values(), { x: 0, y: 0, width: 400, height: 300 }).map(([, box]) => box);
      const common = (a, b, start, size) =>
        Math.max(0, Math.min(a[start] + a[size], b[start] + b[size]) - Math.max(a[start], b[start]));
      const areas = boxes.flatMap((a) => boxes.map((b) => common(a, b, "x", "width") * common(a, b, "y", "height")));
      expect(boxes).toHaveLength(children.size);
      expect(areas.reduce((a, b) => a + b)).toBeCloseTo(400 * 300);
    }),
  );
});

test("every task gets a place of its own, right of what it waits for unless the plan has a cycle", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(12), { maxLength: 3 }), { maxLength: 12 }), fc.boolean(), (needs, isSound) => {
      const nodes = needs.map((after, at) => ({
        task: `t${at}`,
        after: after.filter((other) => !isSound || other > at).map((other) => `t${other}`),
      }));
      const places = layOut(nodes, 3);
      expect(new Set([...places.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(nodes.length);
      for (const { task, after } of isSound ? nodes : [])
        for (const name of after) expect(places.get(name)?.column ?? -1).toBeLessThan(places.get(task).column);
    }),
  );
});

test("a pattern holds on the map exactly the files that it covers, and is a tile when it covers none", () => {
  const files = ["a.ts", "src/a.ts", "src/B.css", "src/a/b.ts", "Src/c.ts", "é/b.ts"];
  const segment = fc.constantFrom("**", "*", "src", "Src", "a", "é", "*.ts", "?.css", "B*");
  const patterns = fc.array(segment, { minLength: 1, maxLength: 3 }).map((way) => way.join("/"));
  const held = (plot) => [...plot.claims.map(() => plot.path), ...[...plot.children.values()].flatMap(held)];
  fc.assert(
    fc.property(
      patterns.filter((text) => /[*?]/.test(text)),
      (resource) => {
        const covered = files.filter((file) => covers({ resource, kind: "pattern" }, file, "none"));
        const shown = held(survey(files, [["ann", [[resource, "pattern", "write"]]]], []));
        expect(shown.sort()).toEqual(covered.length > 0 ? covered.sort() : [resource]);
      },
    ),
  );
});
