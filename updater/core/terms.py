"""From text to search terms, the same way for cards and prompts. The hook runs this, so it does without `re`."""

# Thai, kana and Han are written without spaces, and Hangul joins its particles to the word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RANGES = [(UNSPACED[at], UNSPACED[at + 2]) for at in range(0, len(UNSPACED), 3)]

_STOP = """
    a an the this that these those it its they them their we our us you your i me my he she is are was were be been
    being am do does did done has have had to of in on at by for from with as into and or but so if when than then
    there here any all each every always never not no must should shall please can could would may might will only just
    also instead rather what which who why how where about some like want need let lets get got make use uses used
    using ok okay thanks now very really too still again more most other such same both because while
    s t d m ll re ve don doesn didn isn aren won
"""
_STOP_WORDS = frozenset(_STOP.split())
_ENDINGS = (("ies", "y"), ("ied", "y"), ("sses", "ss"), ("ss", "ss"), ("ing", ""), ("ed", ""), ("s", ""))
_SHORTEST_STEM = 3
_LONGEST_WORD = 40
_PUNCTUATION = {code: " " for code in range(128) if not chr(code).isalnum()}


def terms(text: str) -> list[str]:
    """The stems of the content words, in order."""
    return [stem(word) for word in words(text) if word not in _STOP_WORDS]


def words(text: str) -> list[str]:
    """Lower-case words, with identifiers taken apart."""
    found: list[str] = []
    for word in text.translate(_PUNCTUATION).split():
        if len(word) <= _LONGEST_WORD:
            found.append(word.lower())
    return found


def stem(word: str) -> str:
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > _SHORTEST_STEM and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word
