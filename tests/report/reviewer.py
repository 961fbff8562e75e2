"""What a person does in the page, and sees there."""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def listed(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)")


def decided(page):
    pairs = "cards => cards.map(({dataset}) => [dataset.id, dataset.decision])"
    return dict(page.locator(".card[data-decision]").evaluate_all(pairs))


def download(page, to, button="#download"):
    with page.expect_download() as started:
        page.click(button)
    started.value.save_as(to)
    return to


def load(page, file):
    page.set_input_files("#file", file)
    return page.locator("#notice", has_text=file.name).or_(page.get_by_text("Loaded ")).inner_text()
