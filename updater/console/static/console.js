// Keys, and the parts of a page that arrive later. Everything that changes something is a plain form.

const FIELD = "input:not([type=checkbox], [type=radio]), textarea, select";
const POLL_MILLISECONDS = 600;
const PAUSE_MILLISECONDS = 300;
// As long as `settle` in base.css, which does the same for clicks.
const SETTLE_MILLISECONDS = 500;
const shownAt = performance.now();
const all = (selector) => [...document.querySelectorAll(selector)];

function press(element) {
  if (element.matches(FIELD)) element.focus();
  else element.click();
  // The toggle event comes later, and the first letters typed would be taken for commands.
  const opened = element.matches("summary") && element.parentElement.querySelector("textarea, a");
  if (!opened) return;
  opened.focus();
  opened.setSelectionRange?.(opened.value.length, opened.value.length);
}

function step(by) {
  const rows = all("[data-row]");
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

function leave(element) {
  const open = element.closest("details[open]");
  if (!open) return element.blur();
  open.open = false;
  open.querySelector("summary").focus();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (key === "Escape") return leave(target);
  if (target.matches(FIELD)) {
    const sends = event.ctrlKey || event.metaKey || (target.matches("[data-one-line]") && !event.shiftKey);
    if (key !== "Enter" || !sends) return;
    event.preventDefault();
    return target.form.requestSubmit(target.closest(".editor")?.querySelector("button"));
  }
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return;
  // The list of keys invites trying them, while it hides the card that they would answer.
  if (key !== "?" && document.querySelector(":popover-open")) return;
  const bound = all("[data-key]").find((each) => each.dataset.key === key);
  if (bound) {
    event.preventDefault();
    // A key that is held down, or that bounces, must not answer a card that nobody has seen.
    const bounced = bound.form && key === sessionStorage.lastKey && performance.now() - shownAt < SETTLE_MILLISECONDS;
    if (event.repeat || bounced) return;
    sessionStorage.lastKey = key;
    press(bound);
  } else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
});

addEventListener("click", ({ target }) => {
  if (!target.closest(".switcher")) document.querySelector(".switcher")?.removeAttribute("open");
  if (target.matches(".editor > summary")) setTimeout(() => target.parentElement.querySelector("textarea").focus());
  if (!target.closest("[data-tick-all]")) return;
  const boxes = boxesIn(target.closest("[data-ticks]"));
  const ticked = boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = !ticked;
  keep(target.closest("form"));
});

const boxesIn = (part) => [...part.querySelectorAll("[name=chosen]:enabled")];

function showGroups() {
  for (const group of all("summary > [data-tick-all]")) {
    const boxes = boxesIn(group.closest("[data-ticks]"));
    const ticked = boxes.filter((box) => box.checked).length;
    group.checked = ticked > 0 && ticked === boxes.length;
    group.indeterminate = ticked > 0 && ticked < boxes.length;
  }
}
showGroups();

// The server remembers ticks and marks as they are made, so that they outlast paging, searching and going back.
let keeping = null;
let typing;
function keep(form) {
  clearTimeout(typing);
  showGroups();
  const body = new URLSearchParams([...new FormData(form), ["quietly", "yes"]]);
  const saved = (keeping = Promise.resolve(keeping).then(async () => {
    const response = await fetch(form.dataset.keep, { method: "POST", body }).catch(() => null);
    const counter = form.querySelector("[data-kept]");
    if (counter && response?.ok && !response.redirected) counter.textContent = await response.text();
    if (keeping === saved) keeping = null;
  }));
}
addEventListener("change", ({ target }) => target.form?.dataset.keep && keep(target.form));
addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  if (target.matches("[data-keep] textarea")) typing = setTimeout(keep, PAUSE_MILLISECONDS, target.form);
});
addEventListener("click", (event) => {
  const leaving = keeping && event.target.closest("a, button:not([type=button])");
  if (!leaving) return;
  event.preventDefault();
  keeping.then(() => leaving.click());
});

// A wording that is not on show is not sent.
addEventListener("formdata", ({ target, formData }) => target.querySelector(".editor:not([open])") && formData.delete("text"));

// A second press would be refused as stale, and its error would hide the first one's success.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (document.body.ariaBusy) event.preventDefault();
  document.body.ariaBusy = "true";
});
addEventListener("pageshow", () => (document.body.ariaBusy = null));

// Fills an element from the server. One that polls does so until the server has no more to say.
async function load(element) {
  const response = await fetch(element.dataset.load ?? element.dataset.poll).catch(() => null);
  if (response?.status === 204) return location.reload();
  if (response?.ok) element.innerHTML = await response.text();
  else element.textContent = "The console did not answer; check that learnmd serve is running, and reload.";
  if (response?.ok && element.dataset.poll) setTimeout(load, POLL_MILLISECONDS, element);
}
all("[data-load], [data-poll]").forEach(load);
