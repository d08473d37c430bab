export function isKebabCase(slug: string): boolean {
  return /^[a-z0-9-]+$/.test(slug) && !/^-|--|-$/.test(slug);
}

/** The NN of `NN-<slug>`. */
export function ordinalOf(name: string): number | undefined {
  const digits = /^\d{2,}(?=-)/.exec(name)?.[0];
  return digits === undefined ? undefined : Number(digits);
}

/** A day that the calendar has, as `YYYY-MM-DD`. */
export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}
