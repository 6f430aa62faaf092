"""Words that the search skips, and words that it takes for others."""

# Thai, kana and Han are written without spaces, and Hangul joins its particles to the word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_FUNCTION_WORDS = """
    a an the this that these those it its they them their we our us you your i me my he she his her is are was were be
    been being am do does did done doing has have had having to of in on at by for from with as into onto and or but so
    if when whenever than then there here any all each every always never not no nor must should shall please pls can
    could would may might will only just also instead rather what whats which who why how where about some like want
    wants need needs let lets get gets got getting make makes use uses used using ok okay thanks now very really too
    still again more most other another such same both either because while through via per until since something
    anything nothing everything someone somebody thing things well even ever yet already maybe actually
    ll re ve im don dont doesn doesnt didn didnt isn isnt aren cant cannot won wont theres thats
    el la los las un una de del en con para por que se es son siempre nunca usa usar al lo su como pero
    um uma da dos das em sempre não le les des du et est sont pour dans toujours jamais ne pas une avec sur
    der die den dem ein eine und ist sind mit für immer nie nicht wir ich zu von auf
    и в на с для не всегда никогда что как это по из к у và là của cho các luôn không dùng được này
    dan di yang untuk selalu jangan
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

UNSPACED_FUNCTION_WORDS = (
    *("总是", "始终", "不要", "必须", "使用", "我们", "一下", "一个", "这个", "帮我", "请", "的", "了"),
    *("ください", "してい", "ます", "ません", "です", "する", "して", "必ず", "常に", "を", "は", "が", "の", "に"),
    *("항상", "절대", "하세요", "합니다", "해줘", "주세요"),
)

SHORT_FORMS = {
    "auth": "authentication",
    "config": "configuration",
    "configs": "configuration",
    "db": "database",
    "dep": "dependency",
    "deps": "dependency",
    "dir": "directory",
    "doc": "documentation",
    "docs": "documentation",
    "env": "environment",
    "folder": "directory",
    "js": "javascript",
    "k8s": "kubernetes",
    "lib": "library",
    "msg": "message",
    "param": "parameter",
    "params": "parameter",
    "pg": "postgres",
    "pkg": "package",
    "postgresql": "postgres",
    "prod": "production",
    "py": "python",
    "repository": "repo",
    "ts": "typescript",
    "var": "variable",
    "vars": "variable",
    "yml": "yaml",
}
