"""Photograph every page of the console, with made-up cards, in both themes and at a narrow width.

Run `.ci/isolate python -m tests.browser.screenshots FOLDER`. docs/console.png is `review-light.png`.
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.support.console import chromium, serving
from tests.support.console_data import furnish, guidance
from tests.support.repo import Repo

LOOKS = {"light": ("light", 1240), "dark": ("dark", 1240), "narrow": ("light", 390)}
PAGES = {
    "overview": "",
    **{
        name: name for name in ("repeats", "review", "checklist", "checks", "activity", "sources", "settings", "import")
    },
    "cards": "cards?add=1",
    "run": "activity/runs/1",
    "sessions": "activity?view=injections",
    "calls": "activity?view=calls",
}


def tour(page, base, sources):
    """Visits each page and state, and yields its name."""
    for name, path in PAGES.items():
        page.goto(base + path, wait_until="networkidle")
        yield name
    page.goto(base + "activity?view=injections")
    page.locator("[data-row]").first.click()
    yield "session"
    page.goto(base + "checklist")
    page.get_by_role("radio", name="Yes").first.check()
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url("**/preview")
    yield "preview"
    page.goto(base + "import")
    page.fill("#paths", "\n".join(sources))
    page.get_by_role("button", name="Scan").click()
    page.select_option("[name=backend]", "ollama")
    page.get_by_role("button", name="Show the cost").click()
    yield "scan"
    page.get_by_role("button", name="Stage").click()
    page.get_by_role("button", name="Tick all").click()
    yield "staged"
    page.get_by_role("button", name="Preview and apply").click()
    page.wait_for_url("**/apply")
    yield "apply"
    page.goto(base + "cards")
    page.fill("[name=prompt]", "Let support refund an order, with the discount rounding right")
    page.get_by_role("button", name="Try it").click()
    yield "prompt"
    page.goto(base + "cards?q=cents")
    page.locator("[data-row]").click()
    page.get_by_text("Edit", exact=False).first.click()
    page.fill("[name=text]", "Prices are stored as integer cents, never as floats.")
    yield "editing"
    page.get_by_role("button", name="Save").click()
    yield "card"


def main(folder):
    with chromium() as browser:
        for look, (scheme, width) in LOOKS.items():
            with tempfile.TemporaryDirectory() as home:
                os.environ.update(HOME=home, LEARNMD_HOME=f"{home}/.learnmd", GIT_CONFIG_NOSYSTEM="1")
                Path(home, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
                repo = Repo.create(Path(home, "shop"))
                furnish(repo, repo.context())
                page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
                with serving(repo) as console:
                    for name in tour(page, console.base, guidance(Path(home))):
                        page.wait_for_load_state()
                        page.screenshot(path=Path(folder, f"{name}-{look}.png"), full_page=True)


if __name__ == "__main__":
    main(sys.argv[1])
