import fc from "fast-check";

/** Claims as "resource kind mode". */
export const brief = (claims) => claims.map(({ resource, kind, mode }) => `${resource} ${kind} ${mode}`);

export async function heldBy(session) {
  return brief((await session.world.run("session", "claims", session.id)).claims);
}

const joined = (part, maxLength, separator) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));

/** Resources of every kind over a few letters, so that they often overlap. */
export function resources(letters, { segments = 3, characters = 2 } = {}) {
  const name = joined(fc.constantFrom(...letters), characters, "");
  const glob = fc.oneof(name, joined(fc.constantFrom(...letters, "*", "?"), characters, ""), fc.constant("**"));
  return fc.oneof(
    fc.record({ resource: joined(name, segments, "/"), kind: fc.constantFrom("file", "tree") }),
    joined(glob, segments, "/")
      .filter((resource) => /[*?]/.test(resource))
      .map((resource) => ({ resource, kind: "pattern" })),
  );
}
