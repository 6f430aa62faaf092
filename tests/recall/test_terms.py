import pytest

from updater.recall.terms import terms


@pytest.mark.parametrize(
    "spellings",
    [
        ("parseHTTPHeader", "parse_http_header", "PARSE_HTTP_HEADER", "parse-http-header", "ParseHttpHeader"),
        ("migrate", "migrating", "Migrations", "migrated"),
        ("dependency", "dependencies", "deps"),
        ("userIDs", "user_ids"),
        ("café", "cafe\u0301", "CAFÉ", "“café”"),
        ("pnpm", "ｐｎｐｍ", "`pnpm`"),
        ("миграции", "Миграцию"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(spellings):
    first, *others = map(terms, spellings)
    assert first and others == [first] * len(others)


def test_an_identifier_also_matches_when_typed_as_one_word():
    assert terms("dotween signup postgres") == [terms(name)[-1] for name in ("DOTween", "sign-up", "PostgreSQL")]
    assert terms("2024-05-01 --force") == ["2024", "05", "01", "forc"]


def test_unspaced_script_gives_pairs_and_keeps_embedded_names():
    assert terms("用pnpm安装依赖") == ["用", "pnpm", "安装", "装依", "依赖"]


def test_function_words_and_blobs_give_nothing():
    assert terms(f"can you do that for me? {'a1' * 40}") == []
