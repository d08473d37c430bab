// Preloaded into the CLI: it dies by SIGKILL just before or after the Nth step in writing to the store.
let stepsLeft = Number(process.env.DIE_AT_WRITE);
const step = () => --stepsLeft === 0 && process.kill(process.pid, "SIGKILL");

const { dlopen } = process;
process.dlopen = (addon, ...rest) => {
  dlopen(addon, ...rest);
  class DatabaseSync extends addon.exports.DatabaseSync {
    wrote = false;

    exec(sql) {
      const commitsWrite = sql === "COMMIT" && this.wrote;
      if (commitsWrite) step();
      super.exec(sql);
      if (commitsWrite) step();
      this.wrote = false;
    }

    prepare(sql) {
      const statement = super.prepare(sql);
      return {
        all: (...values) => statement.all(...values),
        get: (...values) => statement.get(...values),
        run: (...values) => {
          if (!this.wrote || process.env.DIE_AT_EVERY_STATEMENT) step();
          this.wrote = true;
          return statement.run(...values);
        },
      };
    }
  }
  addon.exports = { ...addon.exports, DatabaseSync };
};

// With PostgreSQL, each message that is sent from the start of a write is a step.
const { prototype } = require("node:net").Socket;
let isWriting = false;
for (const method of process.env.HEDGEROW_DATABASE_URL ? ["_write", "_writev"] : []) {
  const send = prototype[method];
  prototype[method] = function (data, ...rest) {
    isWriting ||= [data].flat().some((part) => String(part.chunk ?? part).includes("READ COMMITTED"));
    if (isWriting && this.remotePort) step();
    return send.call(this, data, ...rest);
  };
}
