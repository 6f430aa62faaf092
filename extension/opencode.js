// learnmd for OpenCode 1.x (`server`) and 2.x (`setup`). It passes their events to the learnmd hook, which decides
// everything, and carries out the replies. `learnmd init` installs it, and writes the hook's command into it.

import { spawn } from "node:child_process";

const HOOK = __LEARNMD_HOOK_ARGV__;
// A little longer than the hook's own deadlines.
const EVENT_TIMEOUT_MS = 12_000;
const COMMAND_TIMEOUT_MS = 60_000;
// A tool call does not wait that long: it runs unchecked.
const TOOL_TIMEOUT_MS = 6_000;
// Those of updater/agents/opencode/tools.py. No other tool starts the hook.
const SHELLS = ["bash", "shell"];
const TOOLS = [...SHELLS, "read", "edit", "write", "apply_patch", "patch"];
const NO_ANSWER = "learnmd did not answer; run `learnmd doctor`.";
const COMMANDS = {
  learn: "Learn now, or save the rule that follows; also list, why, forget, undo, review",
  autolearn: "Show or switch automatic learning: status, on or off",
};

/** The hook's reply; empty if it failed. */
function ask(event) {
  return new Promise((resolve) => {
    const timeout = event.command ? COMMAND_TIMEOUT_MS : event.tool ? TOOL_TIMEOUT_MS : EVENT_TIMEOUT_MS;
    // Detached, since `opencode run` exits without waiting for the last event's handler.
    const options = { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true, killSignal: "SIGKILL" };
    const child = spawn(HOOK[0], HOOK.slice(1), { ...options, timeout });
    let output = "";
    child.stdout.on("data", (data) => (output += data));
    child.on("error", () => resolve("")).on("close", () => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

/** The sessions that a person talks to, and their subagents. `parentOf` and `show` are OpenCode's part. */
class Sessions {
  #turns = new Map(); // the open turn of each session that has started; empty between turns
  #prompted = new Set();
  #followUps = new Map(); // what began each session's open turn, if that was our follow-up
  #tops = new Map();
  inherited = new Map(); // each subagent's cards; in the system prompt, they outlast a compaction

  constructor(cwd, { parentOf, show, keepsCards }) {
    Object.assign(this, { cwd, parentOf, show, keepsCards });
  }

  has(session) {
    return this.#turns.has(session);
  }

  async #ask(session, event) {
    const reply = await ask({ session, cwd: this.cwd, attended: Boolean(this.show), ...event });
    if (reply.notice) this.show?.(reply.notice);
    return reply;
  }

  async #top(session) {
    if (!this.#tops.has(session)) {
      const parent = await this.parentOf(session);
      this.#tops.set(session, parent ? await this.#top(parent) : session);
    }
    return this.#tops.get(session);
  }

  /** Neither line has an event for resuming, so a session starts with the first prompt that this process sees. */
  async #start(session) {
    if (this.has(session)) return true;
    const top = await this.#top(session).catch(() => "");
    if (top !== session) {
      if (top) this.inherited.set(session, (await this.#ask(top, { kind: "subagent" })).context);
      return false;
    }
    this.#turns.set(session, "");
    await this.#ask(session, { kind: "start", injects: false, subagents: true });
    return true;
  }

  async prompt(session, id, prompt) {
    if (!(await this.#start(session))) return "";
    const compacted = !this.keepsCards && !this.#prompted.has(session); // what an earlier process added is gone
    this.#prompted.add(session);
    this.#turns.set(session, id);
    if (this.#followUps.get(session) !== prompt) this.#followUps.delete(session);
    const scripted = prompt.includes(" ") && unquoted(prompt) !== prompt;
    return (await this.#ask(session, { kind: "prompt", prompt, machine: !prompt, scripted, compacted })).context;
  }

  async command(session, command, prompt) {
    await this.#start(session);
    const reply = await this.#ask(session, { kind: "prompt", command, prompt: prompt.trim() });
    return reply.follow_up ? reply : { answer: reply.answer ?? NO_ANSWER };
  }

  async compacted(session) {
    return (await this.#ask(session, { kind: "start", compacted: true })).context;
  }

  /** Gives the follow-up, if there is one. */
  async stop(session, completed) {
    const id = this.#turns.get(session);
    if (!id) return "";
    this.#turns.set(session, "");
    const machine = this.#followUps.delete(session);
    const { follow_up } = await this.#ask(session, { kind: "stop", id, completed, machine });
    if (follow_up) this.#followUps.set(session, follow_up);
    return follow_up;
  }

  /** Throws the denial, if there is one. Any other exception would stop the call too, so there is none. */
  async beforeTool(session, call) {
    const { denial } = await this.#askOfTool(session, { kind: "before tool", ...call, injects: false });
    if (denial) throw new Error(denial);
  }

  /** Gives the text to add to the result. A call that threw has none, and a command still running has no `exit`. */
  async afterTool(session, call, result) {
    const injects = Boolean(result);
    const completed = injects && (!SHELLS.includes(call.tool) || result.metadata?.exit === 0);
    return (await this.#askOfTool(session, { kind: "after tool", ...call, completed, injects })).context;
  }

  async #askOfTool(session, event) {
    if (!TOOLS.includes(event.tool)) return {};
    try {
      const top = await this.#top(session);
      return await this.#ask(top, { ...event, caller: top === session ? "" : session });
    } catch {
      return {};
    }
  }
}

/** 1.x saves what is added to a prompt, and always follows a command with a model turn. */
async function server({ client, directory }) {
  if (process.env.LEARNMD_CHILD) return {};
  const show = (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID;
  const sessions = new Sessions(directory, { parentOf, show, keepsCards: true });
  const owed = new Map(); // the cards that a compaction took, until the next prompt can hold them
  const ours = new Set();

  return {
    async config(config) {
      config.command ??= {};
      for (const [name, description] of Object.entries(COMMANDS)) {
        if (config.command[name]) continue;
        config.command[name] = { description, template: `<learnmd>/${name}</learnmd>` };
        ours.add(name);
      }
    },

    async "command.execute.before"({ command, sessionID, arguments: prompt }, { parts }) {
      if (!ours.has(command)) return;
      const { answer, follow_up } = await sessions.command(sessionID, command, unquoted(prompt));
      const relay = `Show the user this result of /${command}, and do nothing else:\n\n${answer}`;
      const text = follow_up ?? `<learnmd>\n${relay}\n</learnmd>`;
      parts.splice(0, parts.length, { type: "text", text });
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const cards = [await owed.get(sessionID), await sessions.prompt(sessionID, message.id, typed.join("\n"))];
      owed.delete(sessionID);
      const text = cards.filter(Boolean).join("\n");
      // Parts are sorted by id, and this one comes last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}learnmd`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = sessions.inherited.get(sessionID) ?? (await owed.get(sessionID));
      if (text) system.push(text);
    },

    async "tool.execute.before"({ tool, sessionID, callID: id }, { args: input }) {
      await sessions.beforeTool(sessionID, { tool, id, input });
    },

    async "tool.execute.after"({ tool, sessionID, callID: id, args: input }, result) {
      const text = await sessions.afterTool(sessionID, { tool, id, input }, result);
      if (text) result.output += `\n\n${text}`;
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      if (!sessions.has(id)) return;
      if (type === "session.compacted") owed.set(id, sessions.compacted(id));
      if (type !== "session.idle" && type !== "session.error") return;
      const text = await sessions.stop(id, type === "session.idle");
      if (text) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } });
    },
  };
}

/** 2.x saves nothing that is added to a request, so each prompt's cards are added again on every model call. */
async function setup({ session, command, tool: tools, location }) {
  if (!session || process.env.LEARNMD_CHILD) return; // 1.x calls this too
  const parentOf = async (sessionID) => (await session.get({ sessionID })).parentID;
  const sessions = new Sessions(location.directory, { parentOf });
  const given = new Map(); // for each session, its cards by the id of the prompt that they follow
  const openings = new Map(); // the id of each session's first message
  const owed = new Map();

  await session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const text = await sessions.prompt(sessionID, messageID, prompt.text);
    if (text) given.set(sessionID, { ...given.get(sessionID), [messageID]: text });
  });

  await session.hook("context", async ({ sessionID, system, messages }) => {
    const inherited = sessions.inherited.get(sessionID);
    if (inherited) system.push({ type: "text", text: inherited });
    if (!sessions.has(sessionID)) return;
    // A compaction replaces the first message. Its event comes too late for the call that follows it.
    const opening = messages[0]?.id;
    if ((openings.get(sessionID) ?? opening) !== opening) owed.set(sessionID, sessions.compacted(sessionID));
    openings.set(sessionID, opening);
    const [restored, cards] = [await owed.get(sessionID), given.get(sessionID) ?? {}];
    if (restored) system.push({ type: "text", text: restored });
    for (const { id, content } of messages) if (cards[id]) content.push({ type: "text", text: `\n\n${cards[id]}` });
  });

  await tools?.hook("execute.before", async ({ sessionID, tool, id, input }) => {
    await sessions.beforeTool(sessionID, { tool, id, input });
  });

  await tools?.hook("execute.after", async ({ sessionID, tool, id, input, result }) => {
    const text = await sessions.afterTool(sessionID, { tool, id, input }, result);
    if (text && Array.isArray(result.content)) result.content.push({ type: "text", text: `\n\n${text}` });
  });

  // It fires only after a turn that succeeded.
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await sessions.stop(sessionID, true);
    if (text) await session.synthetic({ sessionID, text, description: "learnmd" });
  });

  await command.transform((commands) => {
    for (const [name, description] of Object.entries(COMMANDS)) {
      async function execute({ sessionID, prompt }) {
        const { answer, follow_up } = await sessions.command(sessionID, name, prompt.text);
        const text = follow_up ?? `<learnmd>\nThe user ran /${name}, and saw:\n${answer}\n</learnmd>`;
        await session.synthetic({ sessionID, text, description: answer ?? "learnmd", resume: !answer });
      }
      commands.add({ name, description, execute });
    }
  });
}

/** `opencode run` puts quotes around an argument that has spaces. */
function unquoted(text) {
  return text.match(/^"((?:[^"\\]|\\.)*)"$/s)?.[1].replaceAll('\\"', '"') ?? text;
}

export default { id: "learnmd", server, setup };
