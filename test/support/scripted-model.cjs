// Usage: scripted-model.cjs <folder> <program> [args…]
// Plays the model on loopback for as long as the program runs. <folder>/calls.json maps a cue to a list of calls. A
// request that offers tools follows the first cue that it contains: it gets the call after the last one in its history,
// and in the end a word of text. So many clients can talk at once. Requests are appended to <folder>/requests.jsonl.
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const { json } = require("node:stream/consumers");

const [folder, program, ...args] = process.argv.slice(2);
const scripts = Object.entries(JSON.parse(fs.readFileSync(`${folder}/calls.json`, "utf8")));
const usage = { input_tokens: 1, output_tokens: 1 };
const run = `call_${randomUUID().slice(0, 8)}`;
let answers = 0;

function nextCall(request) {
  const script = scripts.findIndex(([cue]) => request.includes(cue));
  const made = [...request.matchAll(new RegExp(`${run}_${script}_(\\d+)`, "g"))].map(([, step]) => Number(step));
  const step = Math.max(0, ...made);
  return [scripts[script]?.[1][step], `${run}_${script}_${step + 1}_${++answers}`];
}

function anthropicEvents({ model }, call, id) {
  return [
    { type: "message_start", message: { id, type: "message", role: "assistant", model, content: [], usage } },
    {
      type: "content_block_start",
      index: 0,
      content_block: call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
        : { type: "text_delta", text: "Done." },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openaiEvents(_request, call, id) {
  const text = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  return [
    { type: "response.output_item.done", item: call ? { ...call, call_id: id } : text },
    { type: "response.completed", response: { id, usage: { ...usage, total_tokens: 2 } } },
  ];
}

const PROTOCOLS = { "/v1/messages": anthropicEvents, "/v1/responses": openaiEvents };

const server = http.createServer(async (request, response) => {
  const events = PROTOCOLS[request.url.split("?")[0]];
  if (!events) return response.writeHead(404).end();
  const body = await json(request);
  const isTurn = body.tools?.length > 0;
  if (isTurn) fs.appendFileSync(`${folder}/requests.jsonl`, `${JSON.stringify(body)}\n`);
  const [call, id] = nextCall(JSON.stringify(body));
  if (call?.error)
    return response
      .writeHead(400)
      .end(JSON.stringify({ error: { type: "invalid_request_error", message: call.error } }));
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events(body, isTurn ? call : undefined, id))
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
});

server.listen(8080, "127.0.0.1", () =>
  spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1)),
);
