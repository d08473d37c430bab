/** Which changes a commit takes. With none of these, what is staged. */
export interface Selector {
  all?: boolean;
  resources?: readonly string[];
  all_claimed?: boolean;
  partial?: boolean;
}

/** A strict selector takes no claims, and minds the changes that it leaves out. */
export function isStrict({ resources, all_claimed }: Selector): boolean {
  return resources !== undefined || all_claimed === true;
}
