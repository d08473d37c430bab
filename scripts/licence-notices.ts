import fs from "node:fs";
import path from "node:path";
import type { Plugin } from "rolldown";

/** Bundling copies libraries into the package, and their licences ask that their notices come along. */
export const licenceNotices = (fileName: string): Plugin => ({
  name: "licence-notices",
  generateBundle(_options, bundle) {
    const folders = Object.values(bundle)
      .flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []))
      .flatMap((id) => packageFolderOf(id) ?? []);
    const source = [...new Set(folders)]
      .sort()
      .map(noticeOf)
      .join(`\n${"-".repeat(80)}\n\n`);
    this.emitFile({ type: "asset", fileName, source });
  },
});

export function packageFolderOf(file: string): string | undefined {
  return file.match(/^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/)?.[0];
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const read = (form: RegExp): string | undefined => {
    const file = fs.readdirSync(folder).find((entry) => form.test(entry));
    return file && fs.readFileSync(path.join(folder, file), "utf8");
  };
  const text = read(/^(licen[cs]e|copying)/i) ?? read(/^readme/i)?.match(/^#+ licen[cs]e\s+(.*Copyright.*)/ims)?.[1];
  if (!text) throw new Error(`${name} is bundled, and has no licence text to ship`);
  return `${name} ${version} (${license})\n\n${text.trim()}\n`;
}
