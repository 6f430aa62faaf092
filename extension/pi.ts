// learnmd for pi. It passes pi's events to the learnmd hook, which decides everything, and carries out the replies.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";

type Reply = Partial<Record<"context" | "answer" | "follow_up" | "notice" | "denial" | "question", string>>;

// `learnmd init` writes the hook's command here. After `pi install`, learnmd is looked for on PATH.
function hookCommand(): string[] {
  try {
    return __LEARNMD_HOOK_ARGV__;
  } catch {
    // Node would also look in the current folder, and a checkout may be anyone's.
    const name = process.platform === "win32" ? "learnmd.exe" : "learnmd";
    const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
    return [paths.find((path) => isAbsolute(path) && existsSync(path)) ?? "", "hook", "pi"];
  }
}

// pi never times a handler out. These are a little longer than the hook's own deadlines.
const EVENT_TIMEOUT_MS = 12_000;
const COMMAND_TIMEOUT_MS = 60_000;
// A tool call does not wait that long: it runs unchecked.
const TOOL_TIMEOUT_MS = 6_000;
// Those of updater/agents/pi/tools.py. No other tool starts the hook.
const TOOLS = ["bash", "powershell", "read", "edit", "write"];
const NOT_INSTALLED = "learnmd is not installed. Run `uv tool install learnmd` or `pipx install learnmd`, then restart pi.";
const LOADED = Symbol.for("learnmd.extension");

export default async function (pi: ExtensionAPI) {
  // With both `learnmd init` and `pi install` there are two copies, and one must stand back.
  const copies = globalThis as { [LOADED]?: string };
  if ((copies[LOADED] ??= import.meta.url) !== import.meta.url || process.env.LEARNMD_CHILD) return;

  const inputs = new Inputs();
  let saidNotInstalled = false;
  let turn = randomUUID();
  let failed = false;
  let isFollowingUp = false;
  let onStop = () => {};

  async function ask(ctx: ExtensionContext, event: Record<string, unknown>): Promise<Reply> {
    const session = ctx.sessionManager.getSessionId();
    const payload = { session, cwd: ctx.cwd, attended: ctx.hasUI, scripted: isScripted(ctx), ...event };
    const timeout = event.command ? COMMAND_TIMEOUT_MS : event.tool ? TOOL_TIMEOUT_MS : EVENT_TIMEOUT_MS;
    const reply = await runHook(payload, timeout);
    if (!reply && (event.command || !saidNotInstalled)) {
      saidNotInstalled = true;
      show(ctx, NOT_INSTALLED);
      return { answer: NOT_INSTALLED };
    }
    for (const text of [reply?.notice, reply?.answer]) if (text) show(ctx, text);
    // Unlike a user message, a custom one is never taken for the user's words.
    if (reply?.follow_up) pi.sendMessage(message(reply.follow_up), { deliverAs: "followUp", triggerTurn: true });
    return reply ?? {};
  }

  pi.on("session_start", async (_, ctx) => {
    const active = new Set(pi.getActiveTools());
    const tools = pi.getAllTools().filter((tool) => active.has(tool.name));
    // Cards wait for the first prompt, since pi saves nothing of a session that never gets one.
    await ask(ctx, { kind: "start", injects: false, tools: tools.map(({ name, description }) => ({ name, description })) });
  });

  pi.on("session_compact", async (_, ctx) => {
    const { context } = await ask(ctx, { kind: "start", compacted: true });
    if (context) pi.sendMessage(message(context), { triggerTurn: false });
  });

  pi.on("input", (event) => {
    inputs.add(event.text, event.source);
  });

  // pi's own entries do not say who wrote a message, so one of ours goes before it where there is doubt.
  pi.on("message_start", ({ message }, ctx) => {
    if (message.role !== "user") return;
    const typed = inputs.typedInPlaceOf(textOf(message.content));
    const [machine, scripted] = [typed !== undefined, isScripted(ctx)];
    if (machine || scripted) pi.appendEntry("learnmd", { machine, scripted, typed });
  });

  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = "prompt" in event ? event.prompt : undefined;
    const machine = prompt === undefined || inputs.lastWasSent;
    isFollowingUp &&= machine;
    const { context } = await ask(ctx, { kind: "prompt", prompt, machine });
    return context ? { message: message(context) } : {};
  });

  // Both follow the results of the calls under way, but steering can cost a model call. Older versions have only that.
  const afterResults = (await isAtLeast("0.84.4")) ? { triggerTurn: false } : { deliverAs: "steer" as const };
  pi.on("tool_call", async ({ toolName: tool, toolCallId: id, input }, ctx) => {
    if (!TOOLS.includes(tool)) return;
    try {
      const can_ask = ctx.mode === "tui"; // over RPC there is a UI too, but the program behind it may never answer
      const { context, denial, question } = await ask(ctx, { kind: "before tool", tool, id, input, can_ask });
      if (context) pi.sendMessage(message(context), afterResults);
      if (denial) return { block: true, reason: denial };
      const isAgreed = !question || (await ctx.ui.confirm("Let this call run?", question, { signal: ctx.signal }));
      if (!isAgreed) return { block: true, reason: question };
    } catch {
      // An exception would block the call.
    }
  });

  pi.on("tool_result", async ({ toolName: tool, toolCallId: id, input, isError }, ctx) => {
    if (!TOOLS.includes(tool) || tool === "read") return;
    await ask(ctx, { kind: "after tool", tool, id, input, completed: !isError, injects: false }).catch(() => {});
  });

  async function settle(ctx: ExtensionContext, aborted: boolean) {
    const id = turn;
    turn = randomUUID();
    const reply = await ask(ctx, { kind: "stop", id, completed: !aborted && !failed, machine: isFollowingUp });
    isFollowingUp = Boolean(reply.follow_up);
    onStop();
  }

  function followUpDone(ctx: ExtensionCommandContext): Promise<void> {
    return new Promise((resolve) => {
      // It may never start, for want of a login.
      const timer = setTimeout(() => ctx.waitForIdle().then(resolve, resolve), 2 * EVENT_TIMEOUT_MS);
      onStop = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  const settles = await isAtLeast("0.80.4"); // before, pi accepts a handler for agent_settled and never calls it
  pi.on("agent_end", async (event, ctx) => {
    const last = event.messages.findLast((each) => each.role === "assistant");
    failed = last?.stopReason === "error" || last?.stopReason === "aborted";
    if (!settles) await settle(ctx, false);
  });
  if (settles) pi.on("agent_settled", (event, ctx) => settle(ctx, event.aborted));

  pi.on("session_shutdown", async (_, ctx) => {
    await ask(ctx, { kind: "end" });
  });

  const commands = {
    learn: "Learn now, or save the rule that follows; also list, why, forget, undo, review",
    autolearn: "Show or switch automatic learning: status, on or off",
  };
  for (const [command, description] of Object.entries(commands)) {
    pi.registerCommand(command, {
      description,
      handler: async (prompt, ctx) => {
        const reply = await ask(ctx, { kind: "prompt", command, prompt: prompt.trim() });
        if (!reply.answer && !reply.follow_up) show(ctx, "learnmd did not answer; run `learnmd doctor`.");
        // Without a UI, pi shuts down as soon as the handler returns.
        if (reply.follow_up && !ctx.hasUI) await followUpDone(ctx);
      },
    });
  }
}

/** pi records an expanded template, and another extension's message, as if the user had typed it. */
class Inputs {
  lastWasSent = false;
  private typed: string[] = [];
  private sent: string[] = [];

  add(text: string, source: string) {
    this.lastWasSent = source === "extension";
    (this.lastWasSent ? this.sent : this.typed).push(text);
  }

  /** The command that expanded to this message; empty if an extension sent it; undefined if it was typed as it is. */
  typedInPlaceOf(recorded: string): string | undefined {
    const isIt = (text: string) => recorded.startsWith(text);
    if (take(this.typed, isIt) !== undefined) return undefined;
    if (take(this.sent, isIt) !== undefined) return "";
    return take(this.typed, (text) => text.startsWith("/")) ?? (this.sent.shift() === undefined ? undefined : "");
  }
}

function take(texts: string[], wanted: (text: string) => boolean): string | undefined {
  const at = texts.findIndex(wanted);
  return at < 0 ? undefined : texts.splice(at, 1)[0];
}

/** An app that embeds pi may have no UI of pi's either, but it is not started with these flags. */
function isScripted(ctx: ExtensionContext): boolean {
  return !ctx.hasUI && process.argv.some((argument) => ["-p", "--print", "--mode"].includes(argument));
}

/** The hook's reply: empty if it failed, and undefined if learnmd is not installed. */
function runHook(payload: object, timeout: number): Promise<Reply | undefined> {
  const [program, ...args] = hookCommand();
  return new Promise((resolve) => {
    if (!program) return resolve(undefined);
    const child = execFile(program, args, { timeout, killSignal: "SIGKILL", windowsHide: true }, (error, stdout) => {
      try {
        resolve(error?.code === "ENOENT" ? undefined : JSON.parse(stdout));
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

async function isAtLeast(version: string): Promise<boolean> {
  try {
    const { VERSION } = await import("@earendil-works/pi-coding-agent");
    return VERSION.localeCompare(version, "en", { numeric: true }) >= 0;
  } catch {
    return false; // the package had another name then
  }
}

function textOf(content: string | { type: string; text?: string }[]): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

function message(content: string) {
  return { customType: "learnmd", content, display: false };
}

function show(ctx: ExtensionContext, text: string) {
  if (ctx.hasUI) ctx.ui.notify(text, "info");
  else console.error(text);
}
