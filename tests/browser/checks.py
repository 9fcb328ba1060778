"""What every page must pass."""


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    options = {"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}
    violations = Axe().run(page, options=options).response["violations"]
    found = [(v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in violations]
    assert not found, f"{page.url}: {found}"


def tick(page, menu, value):
    """Open a filter's menu, and tick or clear the value with that text or index."""
    page.locator(".menu summary", has_text=menu).click()
    options = page.locator(".menu[open] label")
    (options.nth(value) if isinstance(value, int) else options.filter(has_text=value)).click()
    page.keyboard.press("Escape")


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def assert_usable_on_desktop_and_phone(page):
    assert_accessible(page)
    assert_fits(page)
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    assert_fits(page)
