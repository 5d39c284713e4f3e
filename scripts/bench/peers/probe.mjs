// Preloaded into each measured server. At a signal it prints the process's own figures.
import process from "node:process";

function report() {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  console.log(`probe ${JSON.stringify({ cpuUs: user + system, rss, heap: heapUsed })}`);
}

process.on("SIGUSR2", report);
process.on("SIGHUP", () => {
  for (let i = 0; i < 3; i++) globalThis.gc();
  report();
});
