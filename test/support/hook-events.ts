export function event(folder, name, fields = {}) {
  return JSON.stringify({ hook_event_name: name, session_id: "conversation", cwd: folder.dir, ...fields });
}

export function writeEvent(folder, file) {
  const file_path = file.startsWith("/") ? file : `${folder.dir}/${file}`;
  return event(folder, "PreToolUse", { tool_name: "Write", tool_input: { file_path, content: "" } });
}

/** The hook runs elsewhere than the agent, so that only the event can say who asks. */
export function send(folder, json, client = "claude") {
  return folder.world.top.run("hook", client, "--event", json);
}

export function edit(folder, file) {
  return send(folder, writeEvent(folder, file));
}

export function patch(folder, ...lines) {
  const command = ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
  return send(folder, event(folder, "PreToolUse", { tool_name: "apply_patch", tool_input: { command } }), "codex");
}

export function shellCall(folder, name, command = "true") {
  return send(folder, event(folder, name, { tool_name: "Bash", tool_input: { command } }));
}

/** What the model is told by an event that cannot deny. */
export async function told(answer) {
  const { output } = await answer;
  return output && JSON.parse(output).hookSpecificOutput.additionalContext;
}

export function denial(answer) {
  return answer.then(
    () => Promise.reject(new Error("The hook passed")),
    (refusal) => (refusal.ok === false ? refusal : Promise.reject(refusal)),
  );
}

/** A session's claims, as `{ resource: mode }`. */
export async function held(session) {
  const { claims } = await session.verb("claims");
  return Object.fromEntries(claims.map(({ resource, mode }) => [resource, mode]));
}
