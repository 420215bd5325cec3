"""What the tests of the pages share."""

import shutil

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = "<!--<script><img src=x onerror=\"document.title='hacked'\">$data & '.txt"
WINDOW = {"width": 1200, "height": 760}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def bars(page, selector):
    return page.locator(selector).evaluate_all("bars => bars.map(bar => bar.title)")


def press_in_list(page, key):
    page.locator("#steps").press(key)


def hostile_file(folder, text):
    (folder / HOSTILE).write_text(text)
    return folder / HOSTILE
