"""Telling a person's words from what else arrives as a prompt. The prompt hook runs this, so it does without `re`."""

OWN_MARKERS = ("Trigger: auto (cadence).", "Trigger: /learn.", "<learnmd>", "<learnmd ")
_OWN_COMMANDS = ("learn", "autolearn", "continual-learning", "agents-memory-updater")
_ROOT_FOLDERS = ("api", "app", "bin", "dev", "etc", "home", "lib", "mnt", "opt", "src", "srv", "tmp", "usr", "var")

# The follow-up of the tools that learnmd replaces, in any agent.
_PREDECESSOR = "Run the `continual-learning` skill"
_PROMPT_TAGS = ("query", "request", "userquery", "userrequest", "usermessage", "userprompt", "userinput")

_ACKNOWLEDGEMENT_LENGTH = 60
_ACKNOWLEDGING = """
    ok okay k kk y yes yeah yep yup sure no nope n right alright fine good great nice cool perfect awesome excellent
    thanks thank thx ty you please pls plz go ahead on continue proceed resume next retry again try do it that thats
    this done lgtm looks sounds works worked now got agreed approved correct exactly keep going carry lets hi hello hey
    sí si vale gracias continúa continua sigue dale listo sim obrigado oui merci ja danke weiter bitte
    да нет ок хорошо спасибо давай продолжай продолжи дальше vâng ừ được tiếp tục cảm ơn
    好 好的 是 是的 对 對 嗯 可以 继续 繼續 请继续 請繼續 谢谢 謝謝 はい いいえ 了解 続けて 続けてください お願いします
    ありがとう ありがとうございます 네 계속 감사합니다
"""
_ACKNOWLEDGING_WORDS = frozenset(_ACKNOWLEDGING.split())

_LEVELS = frozenset(("TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "ERR", "FATAL", "FAIL", "FAILED", "PASSED"))
_LOG_OPENINGS = (
    *("Traceback (most", 'File "', "Caused by:", "Uncaught ", "npm ERR", "npm error", "npm warn", "npm WARN"),
    *("error:", "error[", "error TS", "warning:", "fatal:", "hint:", "remote:", "panic:", "E   ", "--> "),
    *("diff --git", "@@ ", "+++ ", "--- a/", "$ ", "❯ ", "➜ ", "PS C:", "GET /", "POST /", "GET http", "POST http"),
    *("⎿", "\x1b["),
)
# One or two such lines are an error that the person is asking about; more are a paste.
_PASTED_LINES = 3
_ZEROS = str.maketrans("123456789", "000000000")


def gate(text: str) -> str:
    """What the prompt is, if it is nothing to look up cards for; else empty."""
    if is_acknowledgement(text):
        return "an acknowledgement"
    if is_command(text):
        return "a command"
    if is_machine_written(text):
        return "machine-written"
    return "a bare log" if is_bare_log(text) else ""


def is_bare_log(text: str) -> bool:
    """Whether the text is pasted output with no word from the person."""
    logged = 0
    for line in text.split("\n"):
        if is_log_line(line):
            logged += 1
        elif line.strip(" \t\r`") and not line.startswith(("  ", "\t", "```")):
            return False
    return logged >= _PASTED_LINES


def is_acknowledgement(text: str) -> bool:
    """Whether the text says only yes, no, thanks or go on."""
    if len(text) > _ACKNOWLEDGEMENT_LENGTH:
        return False
    words = "".join(c if c.isalnum() else " " for c in text.lower() if c not in "'’").split()
    return all(word in _ACKNOWLEDGING_WORDS or word.isdigit() for word in words)


def is_command(text: str) -> bool:
    """Whether the text calls a slash command, or one of ours with a dollar. A path is not a command."""
    text = text.lstrip()
    if not text.startswith(("/", "$")):
        return False
    word = text.split(None, 1)[0]
    name = word[1:].partition(":")[0]
    if word[0] == "$":
        return is_own_command(word)
    return name.replace("-", "").replace("_", "").isalnum() and name.isascii() and name not in _ROOT_FOLDERS


def is_own_command(word: str) -> bool:
    """Whether `/name`, `$name` or `/plugin:name` is one of ours. The hook deals with their arguments."""
    return word.lstrip("/$").rpartition(":")[2] in _OWN_COMMANDS


def is_machine_written(text: str) -> bool:
    """Whether learnmd wrote this prompt, or it is nothing but blocks in tags."""
    text = text.strip()
    return text.startswith(_PREDECESSOR) or any(marker in text for marker in OWN_MARKERS) or is_all_wrapped(text)


def holds_the_prompt(tag: str) -> bool:
    """Whether the tag's name says that the person's own words are inside."""
    return tag.lower().replace("_", "").replace("-", "") in _PROMPT_TAGS


def is_all_wrapped(text: str) -> bool:
    position = 0
    while text.startswith("<", position) and text.endswith(">"):
        inside = text.find(">", position) + 1
        name = "".join(text[position + 1 : inside - 1].split(None, 1)[:1])
        closing = text.find(f"</{name}>", position)
        # "<b> needs a </b>" only mentions its tags.
        if closing < 0 or holds_the_prompt(name) or (name.isalnum() and text.startswith(" ", inside)):
            return False
        end = closing + len(name) + 3
        if (position := text.find("<", end)) < 0 or text[end:position].strip():
            return end == len(text)
    return False


def is_log_line(line: str) -> bool:
    """Whether a line looks like a program's output: stamped, levelled, a stack frame or a shell prompt."""
    line = line.strip()
    if line.startswith(_LOG_OPENINGS) or "─" <= line[:1] <= "╿":  # box drawing
        return True
    first, _, rest = line.partition(" ")
    if first == "at":
        return rest.endswith(")") or (rest[-1:].isdigit() and ":" in rest)
    if first.isalpha() and first not in _LEVELS:  # most prose; a system log opens with the month
        return len(first) == 3 and ":" in rest[:6] and "00:00:00 " in rest[:13].translate(_ZEROS)
    label = first.lstrip("[").partition("]")[0].partition(":")[0]
    return (
        (line.lstrip("[")[:1].isdigit() and "00:00:00" in line[:40].translate(_ZEROS))
        or label in _LEVELS
        or (first.startswith("[") and label.upper() in _LEVELS)
        or first.endswith(("Error:", "Exception:", "Warning:"))
        or (first[:1] != "@" and "." in label and first.rstrip(":").partition(":")[2].replace(":", "").isdigit())
    )
