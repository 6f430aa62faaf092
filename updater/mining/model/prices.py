"""What a call costs."""

from dataclasses import dataclass

from updater.mining.model.backend import Backend
from updater.workspace.settings import Settings

# List prices of January 2027, in dollars per million tokens in and out. The first name found in the model's counts.
_LISTED = {
    "haiku-5": (0.1, 0.5),
    "haiku": (1.0, 5.0),
    "sonnet": (3.0, 15.0),
    "fable": (10.0, 50.0),
    "gpt-6-luna": (0.1, 0.5),
    "luna": (0.2, 1.2),
    "astra": (10.0, 50.0),
    "-nano": (0.2, 1.25),
    "-mini": (0.75, 4.5),
    "flash-lite": (0.3, 2.5),
}
# A large model's price, so that the caps err on the side of spending less.
_UNLISTED = (5.0, 25.0)


@dataclass(frozen=True)
class Price:
    input: float = 0.0
    output: float = 0.0

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def price_of(backend: Backend, settings: Settings) -> Price:
    if not backend.metered:
        return Price()
    listed = next((price for name, price in _LISTED.items() if name in backend.model.lower()), _UNLISTED)
    return Price(settings.input_price or listed[0], settings.output_price or listed[1])


def expected_cost(amount: float | None) -> str:
    """For the user to read before a run. None stands for calls that are not metered."""
    return "not billed by the call" if amount is None else f"about {dollars(max(amount, 0.001))}"


def dollars(amount: float) -> str:
    return f"${amount:.3f}" if 0 < amount < 0.1 else f"${amount:.2f}"
