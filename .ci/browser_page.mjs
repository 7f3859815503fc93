// The page of browser.py. It calls the server from its own origin, and posts back what it could read.
import { discoverOAuthProtectedResourceMetadata } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const SERVER = "https://localhost/mcp";
const token = { authorization: `Bearer ${location.hash.slice(1)}` };

function post(headers, method, params) {
  const usual = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return fetch(SERVER, { method: "POST", headers: { ...usual, ...headers }, body });
}

const steps = {
  async search() {
    const client = new Client({ name: "page", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(SERVER), { requestInit: { headers: token } }));
    const reply = await client.callTool({ name: "search_articles", arguments: { query: "VPN lent" } });
    return reply.structuredContent.result[0].id;
  },
  async stateless() {
    const [version, method, name] = ["2026-07-28", "tools/call", "get_article"];
    const _meta = { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} };
    const headers = { ...token, "mcp-protocol-version": version, "mcp-method": method, "mcp-name": name };
    const reply = await post(headers, method, { _meta, name, arguments: { article_id: "kb-001" } });
    return (await reply.json()).result.structuredContent.id;
  },
  async challenge() {
    const reply = await post({}, "ping");
    return [reply.status, reply.headers.get("www-authenticate")];
  },
  async metadata() {
    return (await discoverOAuthProtectedResourceMetadata(SERVER)).authorization_servers;
  },
  async flood() {
    let reply;
    do reply = await post(token, "ping");
    while (reply.ok);
    return [reply.status, reply.headers.get("retry-after")];
  },
};

const seen = {};
for (const [name, step] of Object.entries(steps)) seen[name] = await step().catch(String);
await fetch("/", { method: "POST", body: JSON.stringify(seen) });
