"""The page that walks a policy, in a browser."""

from tests.report.pages import HOSTILE, texts
from tests.uncertainty.test_commands import DRAWERS, SLIPPERY


def pick(page, words):
    page.locator("#choices button", has_text=words).first.click()


def test_each_outcome_can_be_picked(show):
    page = show("plan", *SLIPPERY)
    while page.text_content("#step") != "(pick-up a)":
        pick(page, "(")
    assert len(texts(page, "#choices button")) == 2
    pick(page, "Nothing changes")
    assert page.text_content("#step") == "(pick-up a)"
    pick(page, "(holding a)")
    assert "(holding a)" in texts(page, "#state span")
    assert "(stack a b)" in texts(page, "#program .current")[0]
    pick(page, "(on a b)")
    assert page.text_content("#step") == "The goal is reached."
    page.click("#back")
    assert page.text_content("#step") == "(stack a b)"


def test_each_observation_can_be_picked(show):
    page = show("plan", *DRAWERS)
    assert page.text_content("#question") == "Pick what is sensed"
    for _ in range(6):
        if page.text_content("#step") != "The goal is reached.":
            pick(page, "")
    assert texts(page, "#history li")[-1].startswith("(leave)")


def test_an_invalid_policy_shows_where_it_fails(show, tmp_path):
    (policy := tmp_path / HOSTILE).write_text("(stack a b)\nstop")
    page = show("validate", *SLIPPERY, policy)
    assert page.text_content("#step") == "(stack a b) cannot be applied."
    assert "(holding a) is false" in page.text_content("#message")
