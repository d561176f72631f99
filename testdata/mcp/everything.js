// The reference server. Over HTTP it would listen on every interface, so it is held to a free loopback port.
import { Server } from "node:http";

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => Deno.writeTextFileSync(Deno.args[1], String(this.address().port)));
};
await import("npm:@modelcontextprotocol/server-everything@2026.8.31/dist/index.js");
