import pytest

from updater.cards import reuse

MONEY = "Store every amount of money as integer cents, never as floats."


@pytest.mark.parametrize(
    ("card", "reply", "reused"),
    [
        (MONEY, "I kept each amount of money as integer values.", True),
        (MONEY, "It holds **Money as\ninteger** cents - NEVER anything else.", True),
        (MONEY, "I kept money as integer cents here.", False),
        (MONEY, "```\n# amount of money as integer cents\n```", False),
        (MONEY, "```py\n# amount of money as integer cents", False),
        (MONEY, "See `amount of money as integer cents`.", False),
        (MONEY, "See docs/amount/of/money/as/integer.md", False),
        (MONEY, "See https://example.com/amount-of-money-as-integer", False),
        (MONEY, "The amount of `x` money as integer cents", False),
        ("Run `make lint test docs build all` first.", "I ran make lint test docs build all.", False),
        ("Do it as we do in the handbook.", "Let me do it as we do elsewhere.", False),
        ("Don't mock the billing database in tests.", "I don’t mock the billing database.", True),
        ("Храните денежные суммы только в копейках.", "Да, денежные суммы только в копейках.", True),
        ("所有金额都必须以整数分为单位存储。", "好的，金额都必须以整数分为单位。", True),
        ("所有金额都必须以整数分为单位存储。", "这里以整数分为单位。", False),
    ],
)
def test_reuse(card, reply, reused):
    assert bool(reuse.in_prose(reply, reuse.phrases(card))) == reused
