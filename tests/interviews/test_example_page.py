"""examples/interview in Chromium, served from another origin. TEST_SCREENSHOTS names a folder for pictures."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

from tests.interviews.bank import HALF, PROBE, QUESTIONS
from tests.support.browser import chromium
from tests.support.processes import serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "interview"
FOLLOW_UP = "它们在数据的存放上有什么不同？"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}

expect.set_options(timeout=30_000)


@contextmanager
def site():
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLE)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def look(page, name, text):
    expect(page.get_by_text(text).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def answer(page, text):
    page.locator("textarea").fill(text)
    page.locator("#ask button:not(.plain)").click()


def practise_in_chinese(page, address):
    page.goto(address)
    page.get_by_label("主题").select_option("操作系统")
    page.get_by_label("开启追问").check()
    look(page, "setup", "准备好就开始吧")
    page.get_by_role("button", name="开始面试").click()
    look(page, "question", "进程和线程有什么区别？")
    answer(page, "进程是资源分配的单位。<img src=x onerror=alert(1)>")
    look(page, "follow-up", FOLLOW_UP)
    page.reload()
    answer(page, "同一进程的线程共享内存。")
    look(page, "feedback", "100%")
    page.get_by_role("button", name="继续").click()
    look(page, "done", "面试结束")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="查看完整报告").click()
    look(opened.value, "report", "<img src=x onerror=alert(1)>")


def sit_an_assessment(page, address):
    page.goto(address)
    look(page, "assessment", "Question 1 of 2")
    page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)
    answer(page, HALF)
    look(page, "lost-reply", "Cannot reach")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("What is a join?")).to_be_visible()
    page.get_by_role("button", name="Skip").click()
    look(page, "thanks", "Your answers are saved")


def test_interviews_are_completed_from_another_origin(configured, provider, command):
    provider.on("follow_up", PROBE | {"question": FOLLOW_UP})
    with site() as origin, serving(**configured, cors_origins=origin) as service, chromium() as browser:
        for question in QUESTIONS:
            service.post("/v1/questions", json=question).raise_for_status()
        address = f"{origin}/#api={str(service.base_url).rstrip('/')}"
        practise_in_chinese(browser.new_context(viewport=PHONE, locale="zh-CN").new_page(), address)

        # Playwright has an event loop running in this thread, and the command needs its own.
        with ThreadPoolExecutor() as pool:
            key = pool.submit(command, "keys", "create", "site", "--role", "client").result().out.strip()
        service.headers["Authorization"] = f"Bearer {key}"
        page = browser.new_page(viewport=DESKTOP, locale="en-GB")
        page.goto(address)
        look(page, "no-link", "needs a current interview link")
        made = service.post("/v1/interviews", json={"question_ids": ["index", 7]}).json()
        sit_an_assessment(page, f"{address}&interview={made['id']}&token={made['token']}")
        report = service.get(f"/v1/interviews/{made['id']}/report").json()
        assert (report["interview"]["status"], [item["answer"] for item in report["items"]]) == (
            "finished",
            [HALF, ""],
        )
