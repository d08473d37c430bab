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
