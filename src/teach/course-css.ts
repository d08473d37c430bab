import path from "node:path";

const STRING = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'`;
const URL_CALL = String.raw`url\(\s*(?:${STRING}|[^\s"'()\\]*(?:\\.[^\s"'()\\]*)*)\s*\)`;
/** Comments and strings are matched only to be passed over, since an address inside one is no address. */
const TOKEN = new RegExp(
  String.raw`/\*[^]*?(?:\*/|$)|@import\s*(${URL_CALL}|${STRING})([^;\n]*;?)|(${URL_CALL})|${STRING}`,
  "gi",
);
/** What leads up to the address in a `url()` or a string, and the address. */
const ADDRESS = /^((?:url\(\s*)?["']?)(.*?)(?=["']?\s*\)?$)/is;

/** `course.css`, fit for a `<style>` in a page from which `assets` leads to the file's folder. */
export function inlineCourseCss(css: string, assets: string): string {
  const rebase = (target: string): string =>
    target.replace(ADDRESS, (whole, opening: string, address: string) =>
      /^([a-z][a-z\d+.-]*:|[/#]|$)/i.test(address) ? whole : `${opening}${assets}/${address.replace(/^\.\//, "")}`,
    );
  const isBase = (target: string): boolean =>
    path.posix.join("assets", ADDRESS.exec(target)?.[2] ?? "") === "assets/base.css";
  return (
    css
      .replace(TOKEN, (token, imported?: string, conditions?: string, url?: string) => {
        if (imported) return isBase(imported) ? "" : `@import ${rebase(imported)}${conditions}`;
        return url ? rebase(url) : token;
      })
      // The same characters to CSS, but no longer the end of the element, nor a region's marker.
      .replace(/<(?=\/style|!--)/gi, "<\\")
      .replaceAll("\r\n", "\n")
      .trim()
  );
}
