import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSettings, valueAt, withoutValue, withValue } from "../../src/clients/settings-file.ts";

const key = fc.constantFrom("a", "b", 'c"/');
const object = (depth) => (depth === 0 ? fc.constant({}) : fc.dictionary(key, object(depth - 1), { maxKeys: 2 }));

const saved = fc
  .tuple(
    object(3),
    fc.constantFrom("", " ", "    ", "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF"),
    fc.constantFrom("", "\n"),
    fc.constantFrom("{}", "{ }", "{\n}"),
  )
  .map(
    ([value, indent, eol, bom, end, empty]) =>
      bom + (JSON.stringify(value, null, indent).replaceAll("{}", empty) + end).replaceAll("\n", eol),
  );

test("values that are added and then removed, in either order, leave the same bytes", () => {
  fc.assert(
    fc.property(
      saved,
      fc.array(fc.array(key, { maxLength: 3 }), { minLength: 1, maxLength: 3 }),
      fc.boolean(),
      (text, parents, isReversed) => {
        const noted = new Set();
        const quirks = { note: (_file, quirk) => noted.add(quirk), take: (_file, quirk) => noted.has(quirk) };
        const settings = { file: "f", quirks };
        const paths = parents.map((keys, index) => [...keys, `new${index}`]);
        const edited = paths.reduce((sofar, keys) => withValue(settings, sofar, keys, [{ x: 1 }]), text);
        for (const keys of paths) expect(valueAt("f", parseSettings("f", edited), keys)).toEqual([{ x: 1 }]);
        if (isReversed) paths.reverse();
        expect(paths.reduce((sofar, keys) => withoutValue(settings, sofar, keys), edited)).toBe(text);
      },
    ),
    { numRuns: 500 },
  );
});
