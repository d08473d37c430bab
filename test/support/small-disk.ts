import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";

const ROOMY_BYTES = 256 << 20;

export const canMountDisks = spawnSync("unshare", ["--mount", "mount", "-t", "tmpfs", "x", os.tmpdir()]).status === 0;

/** Makes a world on a filesystem of its own, which can be filled. */
export function worldOnSmallDisk(makeWorld) {
  const disk = fs.mkdtempSync(path.join(os.tmpdir(), "hedgerow-disk-"));
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${ROOMY_BYTES}`, "disk", disk]);
  onTestFinished(() => {
    execFileSync("umount", ["--lazy", disk]);
    fs.rmdirSync(disk);
  });
  const resize = (bytes) => execFileSync("mount", ["-o", `remount,size=${bytes}`, disk]);
  vi.stubEnv("TMPDIR", disk);
  const repo = makeWorld();
  vi.unstubAllEnvs();
  return {
    repo,
    async withFreeBlocks(free, work) {
      const { blocks, bfree, bsize } = fs.statfsSync(disk);
      resize((blocks - bfree + free) * bsize);
      return work().finally(() => resize(ROOMY_BYTES));
    },
  };
}
