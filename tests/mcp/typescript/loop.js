// The whole review loop through the TypeScript SDK, which checks each result against its schema.
// Run in a repository that a viewer has open: node loop.js stdio|http
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const overHttp = process.argv[2] === "http";
const { url, token } = JSON.parse(readFileSync(".git/adiff/mcp.json"));
const client = new Client({ name: "loop", version: "1" });
await client.connect(
  overHttp
    ? new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({ command: "adiff", args: ["mcp"], env: process.env }),
);

const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
assert.equal(uncalled.size, overHttp ? 17 : 19);
for (const { name } of (await client.listPrompts()).prompts) {
  assert.match((await client.getPrompt({ name })).messages[0].content.text, /review_status/);
}

async function call(name, args = {}, options = {}) {
  uncalled.delete(name);
  const result = await client.callTool({ name, arguments: args }, undefined, options);
  assert.ok(!result.isError, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}
const reviewer = (...words) => JSON.parse(execFileSync("adiff", ["comment", ...words]));

// A wait that is given up, then one that a comment ends.
const giveUp = new AbortController();
const abandoned = call("wait_for_feedback", { timeout_seconds: 55 }, { signal: giveUp.signal });
const status = await call("review_status");
assert.equal(status.viewer, true);
giveUp.abort();
await assert.rejects(abandoned);
const waiting = call("wait_for_feedback", { since_epoch: status.feedback_epoch });
assert.match((await call("get_diff", { file: "api.py" })).diff, /\+changed 10/);
reviewer("send", "--file", "api.py", "--start", "10", "--body", "Mend this.");
const { epoch, comments: [{ id, line, needs_answer }] } = await waiting;
assert.deepEqual([line, needs_answer], [10, true]);

// A question back, then a fix.
await call("reply_comment", { id, body: "How?", question: true });
reviewer("reply", "--to", id, "--body", "Say mended.");
const again = await call("wait_for_feedback", { since_epoch: epoch });
assert.equal(again.comments[0].replies.at(-1).body, "Say mended.");
await call("report_activity", { focus: "mending", file: "api.py" });
writeFileSync("api.py", readFileSync("api.py", "utf8").replace("changed 10", "mended 10"));
assert.equal((await call("propose_resolve", { id, note: "Mended." })).status, "replied");
await call("focus", { id });
reviewer("resolve", "--id", id);
assert.equal((await call("get_comments", { status: "resolved" })).comments[0].outdated, true);

// A critique, a refusal and a walkthrough.
const own = await call("add_comment", { file: "new.py", line: 1, line_end: 2, body: "Unsued." });
await call("edit_comment", { id: own.id, body: "Unused." });
await call("delete_comment", { id: own.id });
const refused = await client.callTool({
  name: "add_comment",
  arguments: { file: "api.py", line: 1, body: "Outside." },
});
assert.equal(JSON.parse(refused.content[0].text).error.type, "UnselectableRange");
await call("mark_viewed", { file: "new.py" });
const stops = [{ title: "Mended", anchor: "api.py:10", body: "As asked." }];
const published = await call("publish_walkthrough", { title: "Tour", stops });
assert.equal((await call("get_walkthrough")).walkthrough.id, published.id);
assert.equal((await call("list_reviews")).reviews.length, 2);
assert.equal((await call("get_pr")).number, 1);
assert.equal((await call("open_project", { path: "../library" })).shown, true);
assert.equal((await call("review_status")).projects.length, 2);
if (!overHttp) {
  const [{ port }] = (await call("list_instances")).instances;
  assert.equal((await call("use_instance", { port })).in_use, true);
}
assert.deepEqual([...uncalled], []);
await client.close();
