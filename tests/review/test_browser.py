from playwright.sync_api import expect

from tests.calibration.graded import answer, lenient
from tests.support.api import QUESTION
from tests.support.browser import chromium
from tests.support.processes import serving

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


def label_by_keyboard(page):
    page.keyboard.press("Enter")
    expect(page.locator("#percent")).to_be_focused()
    page.wait_for_load_state()
    text = page.locator(".answer").inner_text()
    assert SCRIPT in text
    assert page.locator("mark").count() == 0
    page.keyboard.type(f"abb{lenient(int(text.split()[1].rstrip(':')))}\n")
    expect(page.locator("#next")).to_be_focused()
    assert SCRIPT in page.locator(".answer").inner_text()
    assert page.title() != "ran"


def test_a_reviewer_signs_in_labels_twenty_answers_fits_a_calibration_and_sees_the_plot(configured):
    with chromium() as browser, serving(**configured, api_key="the-admin-key") as service:
        service.headers["Authorization"] = "Bearer the-admin-key"
        for number in range(20):
            judged = service.post("/v1/judgments", json=QUESTION | {"answer": answer(number, SCRIPT)}).json()
        page, fetched, complaints = browser.new_page(), [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(str(service.base_url.join("/review")))
        page.get_by_label("Your name").fill("Mei")
        page.get_by_label("Reviewer's key").fill("the-admin-key")
        page.keyboard.press("Enter")
        expect(page.locator("#next")).to_be_focused()
        for _ in range(20):
            label_by_keyboard(page)
        page.get_by_role("link", name="Agreement").click()
        page.get_by_role("button", name="Fit a calibration").click()
        expect(page.locator("#calibrations")).to_contain_text("Active", timeout=60_000)
        expect(page.locator("svg.plot circle")).to_have_count(20)
        page.get_by_role("button", name="Roll back").click()
        expect(page.locator("#calibrations")).to_contain_text("Rolled back")

        (label,) = service.get(f"/v1/judgments/{judged['id']}/labels").json()["items"]
        assert (label["rater"], label["point_hits"], label["picked"]) == (
            "Mei",
            [True, False, None],
            "random",
        )
        assert all(url.startswith(str(service.base_url)) for url in fetched)
        assert complaints == []
