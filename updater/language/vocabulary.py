"""The words to skip and the endings to cut, in a form that the prompt hook can afford to load."""

# Thai, kana and Han are written without spaces, and Hangul joins its particles to the word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def cut(word: str, endings: dict[str, str], shortest: int, *, bare: bool = False) -> str:
    """Replace the first ending that leaves `shortest` letters; with `bare`, not counting the replacement's."""
    for ending, replacement in endings.items():
        if word.endswith(ending) and len(word) - len(ending) + (0 if bare else len(replacement)) >= shortest:
            return word[: -len(ending)] + replacement
    return word


# fmt: off
# The rest is written by `make docs`. Edit the `words` tables in data/ instead.
SEARCH_SKIPS = """
der die den dem ein eine und ist sind mit für immer nie nicht das im wir ich zu von auf a an the this that these
those it its they them their we our us you your i me my is are was were be been am do does has have to of in on
at by for from with as into and or but so if when than then there here any all each every always never not no
must should shall please can may will only just also instead rather use he she his her being did done doing had
having onto whenever nor pls could would might what whats which who why how where about some like want wants
need needs let lets get gets got getting make makes uses used using ok okay thanks now very really too still
again more most other another such same both either because while through via per until since something anything
nothing everything someone somebody thing things well even ever yet already maybe actually ll re ve don dont
doesn doesnt didn didnt isn isnt aren cant cannot won wont theres thats el la los las un una de del en con para
por que se es son siempre nunca usa usar al lo su como pero le les des du et est sont pour dans toujours jamais
ne pas une avec sur dan di yang untuk selalu jangan um uma da dos em sempre não и в на с для не всегда никогда
что как это по из к у và là của cho các luôn không dùng được này"""
UNSPACED_SEARCH_SKIPS = """
ください 必ず 常に を は が の に してい ます ません です する して 항상 절대 하세요 합니다
해줘 주세요 总是 始终 不要 必须 使用 请 的 我们 一下 一个 这个 帮我 了"""
COMPARISON_SKIPS = """
der die den dem ein eine und ist sind mit für immer nie nicht das im a an the this that these those it its they
them their we our us you your i me my is are was were be been am do does has have to of in on at by for from
with as into and or but so if when than then there here any all each every always never not no must should shall
please can may will only just also instead rather use over avoid prefer user don't doesn't isn't aren't can't el
la los las un una de del en con para por que se es son siempre nunca usa usar y o le les des du et est sont pour
dans toujours jamais ne pas utilise dan di yang untuk selalu jangan gunakan um uma da dos em sempre não os com и
в на с для не всегда никогда используй và là của cho các luôn không dùng"""
UNSPACED_COMPARISON_SKIPS = """
ください 必ず 常に を は が の に 항상 절대 总是 始终 不要 必须 使用 请 的 永远"""
INFLECTIONS = {"ies":"y", "ied":"y", "sses":"ss", "ss":"ss", "ing":"", "ed":"", "s":""}
DERIVATIONS = {"ication":"y", "ation":"", "tion":"t", "ment":"", "ate":"", "at":"", "ly":""}
SHORT_FORMS = {"auth":"authentication", "config":"configuration", "configs":"configuration", "db":"database",
    "dep":"dependency", "deps":"dependency", "dir":"directory", "doc":"documentation", "docs":"documentation",
    "env":"environment", "folder":"directory", "js":"javascript", "k8s":"kubernetes", "lib":"library", "msg":"message",
    "param":"parameter", "params":"parameter", "pg":"postgres", "pkg":"package", "postgresql":"postgres",
    "prod":"production", "py":"python", "repository":"repo", "ts":"typescript", "var":"variable", "vars":"variable",
    "yml":"yaml"}
