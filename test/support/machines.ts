import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { Header, Pax } from "tar";
import { projectFolderName } from "../../src/clients/claude-conversations.ts";
import { identify } from "../../src/host/identity.ts";
import { test as base } from "./world.ts";

/** A second world, with its own home, whose repository is a clone of the first one's origin. */
export function secondMachine(repo, makeWorld) {
  const other = makeWorld();
  fs.rmSync(other.dir, { recursive: true });
  other.top.git("clone", "-q", repo.addOrigin().dir, "repo");
  return other;
}

export const test = base.extend({ other: ({ repo, makeWorld }, use) => use(secondMachine(repo, makeWorld)) });

export const ID = "0b5c1d2e-aaaa-4bbb-8ccc-0123456789ab";

export function jsonLines(...lines) {
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

/** Where Claude Code keeps the transcripts of a folder. */
export function projectOf(folder) {
  return folder.world.top.at("home/.claude/projects", projectFolderName(folder.dir));
}

/** Writes a conversation that worked in `folder`, with side files. Returns its transcript's text. */
export function talk(folder, side = {}, id = ID) {
  const text = jsonLines({ type: "summary" }, { type: "user", cwd: folder.dir, timestamp: "2026-01-01T00:00:00Z" });
  projectOf(folder).write({ [`${id}.jsonl`]: text });
  projectOf(folder).at(id).write(side);
  return text;
}

/** Lists this very process, or the one that `fields` names, as a running Claude Code. */
export function register(world, fields, name = process.pid) {
  const record = { pid: process.pid, procStart: identify(process.pid).birth.split(" ").at(-1), ...fields };
  world.top.write({ [`home/.claude/sessions/${name}.json`]: JSON.stringify(record) });
}

/** Every entry below a folder: a file's permissions and bytes, a link's target, or a folder. */
export function snapshot(folder, skip = /^\.git(\/|$)/, below = "") {
  const describe = (name) => {
    const entry = fs.lstatSync(folder.path(name));
    if (entry.isDirectory()) return { [name]: "folder", ...snapshot(folder, skip, name) };
    const content = entry.isFile() ? fs.readFileSync(folder.path(name), "latin1") : fs.readlinkSync(folder.path(name));
    return { [name]: `${entry.mode.toString(8)} ${content}` };
  };
  const names = folder.exists(below) ? fs.readdirSync(folder.path(below)).map((name) => path.join(below, name)) : [];
  return Object.assign({}, ...names.filter((name) => !skip.test(name)).map(describe));
}

/** All of a machine but its repository's Git folder, and what a test keeps beside it. */
export function machineState(world) {
  return snapshot(world.top, /^(repo\/\.git$|repo\.worktrees$|counter-|bin$|.*\.tar\.gz$)/);
}

/** A tar of `{ path, content, ...header fields }`, however wrong. */
export function tarOf(members) {
  const blocks = members.flatMap(({ content = "", ...fields }) => {
    const [body, block] = [Buffer.from(content), Buffer.alloc(512)];
    const needsPax = new Header({ type: "File", mode: 0o644, size: body.length, ...fields }).encode(block);
    const extended = needsPax ? new Pax({ path: fields.path, size: fields.size }).encode() : Buffer.alloc(0);
    return [extended, block, body, Buffer.alloc((512 - (body.length % 512)) % 512)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export function forge(world, members) {
  world.top.write({ "forged.tar.gz": zlib.gzipSync(tarOf(members)) });
  return world.top.path("forged.tar.gz");
}

export function conversationMembers(manifest = {}) {
  return [
    { path: "manifest.json", content: JSON.stringify({ format: 1, conversation_id: ID, ...manifest }) },
    { path: `${ID}.jsonl`, content: jsonLines({ type: "user" }) },
  ];
}

/** Opens a bundle with the system's tar. */
export function opened(world, bundle) {
  const folder = world.top.at(fs.mkdtempSync(world.top.path("opened-")));
  execFileSync("tar", ["xzf", bundle, "-C", folder.dir]);
  return folder;
}

/** Packs a bundle again with the system's tar, after `change` has had its manifest and folder. */
export function altered(world, bundle, change) {
  const folder = opened(world, bundle);
  const manifest = JSON.parse(folder.read("manifest.json"));
  change(manifest, folder);
  folder.write({ "manifest.json": JSON.stringify(manifest) });
  execFileSync("tar", ["czf", `${folder.dir}.tar.gz`, "-C", folder.dir, "."]);
  return `${folder.dir}.tar.gz`;
}
