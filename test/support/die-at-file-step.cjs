// Preloaded into the CLI, this kills it just before its Nth change to the filesystem.
const fs = require("node:fs");

let left = Number(process.env.DIE_AT);
delete process.env.NODE_OPTIONS;
for (const name of ["renameSync", "writeFileSync", "unlinkSync", "rmSync", "rmdirSync", "fchmodSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (--left === 0) process.kill(-process.pid, "SIGKILL");
    return real(...args);
  };
}
