"""Driving the report's page."""


def settle(page):
    page.wait_for_selector("[aria-busy]", state="detached")
    return page


def choose(page, **choices):
    for control, value in choices.items():
        page.select_option(f"#{control}", value)
    settle(page)


def type_in(page, control, text):
    page.fill(f"#{control}", text)
    settle(page)


def click(page, target):
    (page.locator(target).first if isinstance(target, str) else target).click()
    settle(page)


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def labels(part):
    return part.locator(".morph").evaluate_all("all => all.map(morph => morph.title)")


def lefts(parts):
    return parts.evaluate_all("all => all.map(part => part.getBoundingClientRect().left)")
