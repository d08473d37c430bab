import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";

export const canMakeNetworks =
  process.getuid?.() === 0 &&
  spawnSync("unshare", ["--net", "ip", "link", "add", "one", "type", "veth", "peer", "name", "two"]).status === 0;

/** A network namespace that lasts for the test, with nothing in it but loopback. `enter` runs a command there. */
async function makeNamespace() {
  const holder = spawn("unshare", ["--net", "sh", "-c", "ip link set lo up; echo; read _"]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const enter = ["nsenter", `--net=/proc/${holder.pid}/ns/net`];
  return { pid: holder.pid, enter, ip: (args) => execFileSync(enter[0], [enter[1], "ip", ...args.split(" ")]) };
}

/** A private network of its own, which touches none of the machine's: a hub, and hosts that each have one wire to it. */
export async function makeNetwork() {
  const hub = await makeNamespace();
  let wires = 0;
  return {
    enter: hub.enter,
    async addHost() {
      const [host, wire] = [await makeNamespace(), ++wires];
      hub.ip(`link add wire${wire} type veth peer name uplink netns ${host.pid}`);
      for (const [end, name, last] of [
        [hub, `wire${wire}`, 1],
        [host, "uplink", 2],
      ]) {
        end.ip(`address add 10.0.${wire}.${last}/24 dev ${name}`);
        end.ip(`link set ${name} up`);
      }
      return {
        enter: host.enter,
        hubAddress: `10.0.${wire}.1`,
        plug: (isIn) => hub.ip(`link set wire${wire} ${isIn ? "up" : "down"}`),
      };
    },
  };
}
