// Runs in a box: offers the relay's Unix socket as a port on loopback for as long as a command runs.
// Usage: bridge.js PORT SOCKET COMMAND...
import { connect, createServer } from "node:net";
import { constants } from "node:os";
import { pipeline } from "node:stream";

const [port, socket, ...command] = process.argv.slice(2);
const server = createServer({ noDelay: true }, (client) => pipeline(client, connect(socket), client, () => {}));
server.listen(Number(port), "127.0.0.1", async () => {
  const child = Bun.spawn(command, { stdio: ["ignore", "inherit", "inherit"] });
  await child.exited;
  process.exit(child.exitCode ?? 128 + constants.signals[child.signalCode]);
});
