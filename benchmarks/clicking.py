"""Clicks in Chromium, each timed in milliseconds to the last change of the page.

A page that starts fits has answered once it is drawn with their progress bar. The fits are awaited, but not timed.
"""

from collections.abc import Iterator
from typing import Any

PAGES = (
    *("Bias and variance", "Learning curves", "Diversity", "Combine", "Mistakes and drivers"),
    *("Predict and export", "Studies", "Learn", "Data", "Methods", "Results"),
)
_WATCH = """() => {
  const app = document.querySelector('[data-testid=stApp]')
  addEventListener('pointerup', () => {
    window.clicked = window.changed = performance.now()
    window.answered = null
  }, true)
  new MutationObserver(() => {
    window.changed = performance.now()
    if (app.dataset.testScriptState === 'notRunning' && app.querySelector('.st-key-progress'))
      window.answered ??= changed
  }).observe(app, {
    subtree: true, childList: true, characterData: true, attributeFilter: ['data-test-script-state', 'value']
  })
}"""
_QUIET = """() => performance.now() - changed > 600
  && document.querySelector('[data-test-script-state=notRunning]') && !document.querySelector('.st-key-progress')"""
_FITS_MILLISECONDS = 300_000
_LOOKING_MILLISECONDS = 300
"""Nobody picks from a list before it is drawn."""


def watch(visitor: Any) -> None:
    visitor.page.evaluate(_WATCH)


def felt(visitor: Any, target: Any) -> float:
    target.click()
    visitor.page.wait_for_function(_QUIET, polling=200, timeout=_FITS_MILLISECONDS)
    return float(visitor.page.evaluate("(answered ?? changed) - clicked"))


def view(visitor: Any, name: str) -> float:
    return felt(visitor, visitor.main.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).first)


def page(visitor: Any, title: str) -> float:
    return felt(visitor, visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True))


def option(visitor: Any, key: str, name: str) -> float:
    visitor.widget(key).locator("input").click()
    visitor.widget(key).locator("input").fill(name)
    visitor.page.wait_for_timeout(_LOOKING_MILLISECONDS)
    return felt(visitor, visitor.page.get_by_role("option", name=name, exact=True))


def every_view(visitor: Any) -> Iterator[tuple[str, float]]:
    for title in PAGES:
        yield title, page(visitor, title)
        buttons = visitor.main.locator("[class*=st-key-view_] button")
        for place in range(1, buttons.count()):
            yield f"{title}: {buttons.nth(place).inner_text()}", felt(visitor, buttons.nth(place))
