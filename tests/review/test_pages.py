import html
import re
from uuid import UUID

import pytest

from app.access import keys
from app.review.queue import picked_by
from app.review.rendering import words
from tests.access.callers import new_key
from tests.calibration.graded import answer, graded, label
from tests.support.provider import correctness, depth, wrong

pytestmark = pytest.mark.anyio


async def queued(api, **params):
    links = re.findall(
        r"/review/judgments/([\w-]+)\?ticket=(\w+)", (await api.get("/review", params=params)).text
    )
    return [(key, picked_by(UUID(key), ticket), ticket) for key, ticket in links]


async def sign_in(api, role="reviewer", **fields):
    key = (await new_key(api, role, name=f"a {role}"))["Authorization"].split()[1]
    return await api.post("/review/sign-in", data={"key": key, **fields})


async def test_nothing_of_the_judges_shows_until_this_reviewer_has_labelled(api, provider):
    provider.on("correctness", correctness(wrong("Well")))
    provider.on("depth", depth("some", "not in the answer"))
    judgment = await api.judge()
    path = f"/review/judgments/{judgment['id']}"
    telling = ["33.3", "<mark", "That is false.", "Judged full.", "quotation was not found", "scripted"]
    pages = [(await api.get(p)).text for p in ("/review", path, f"{path}?verdict=1", "/review/agreement")]
    await label(api, judgment, 91)
    pages += [(await api.get(p)).text for p in ("/review?second=1", path)]
    assert [text for text in [*telling, ">91<"] for page in pages if text in page] == []

    shown = await api.post(
        path, data={"percent": "40", "point-0": "yes", "note": "Hm."}, follow_redirects=True
    )
    assert [text for text in telling if text not in shown.text] == []
    assert '<mark class="error">Well</mark>, <mark class="evidence">it speeds up reads</mark>' in shown.text
    saved = (await api.read(f"/v1/judgments/{judgment['id']}/labels"))["items"][0]
    assert (saved["percent"], saved["point_hits"], saved["picked"]) == (40, [True, None, None], "doubtful")
    assert await queued(api, second=1) == []


async def test_the_queue_puts_the_flagged_first_among_a_random_share(api, provider):
    await api.judge(" ")
    for number in range(12):
        await api.judge(answer(number))
    provider.on("depth", depth("some", "not in the answer"))
    flagged = {(await api.judge(answer(number)))["id"] for number in range(12, 18)}
    order = await queued(api)
    assert len(order) == 18
    assert {key for key, how, _ in order if how == "doubtful"} <= flagged <= {key for key, _, _ in order[:12]}
    assert [how for _, how, _ in order[:2]] == ["doubtful", "random"]
    for key, how, ticket in order[:4]:
        assert key in (await api.get("/review/next")).headers["location"]
        await api.post(f"/review/judgments/{key}", data={"percent": "50", "ticket": ticket})
        assert (await api.read(f"/v1/judgments/{key}/labels"))["items"][0]["picked"] == how
    assert order[5][0] in (await api.get("/review/next", params={"skip": order[4][0]})).headers["location"]


async def test_a_session_needs_a_reviewers_key_and_ends_with_it(api, start):
    assert (await sign_in(api, "client")).status_code == 403
    assert (await api.post("/review/sign-in", data={"key": "wrong"})).status_code == 401
    assert (await api.get("/review/agreement")).headers[
        "location"
    ] == "/review/sign-in?next=%2Freview%2Fagreement"
    signed = await sign_in(api, name="Mei", next="//elsewhere.example/review/")
    assert signed.headers["location"] == "/review"
    assert {"HttpOnly", "SameSite=lax", "Path=/review"} <= set(signed.headers["set-cookie"].split("; "))
    assert (await api.get("/v1/judgments")).status_code == 401

    other = await start()
    other.cookies = api.cookies
    assert "Mei" in (await other.get("/review")).text
    await keys.revoke(api.runtime.db, "a reviewer")
    assert (await other.get("/review")).status_code == 303


async def test_a_form_from_elsewhere_is_refused(api):
    path = f"/review/judgments/{(await api.judge())['id']}"
    await sign_in(api)
    token = re.search(r'name="token" value="(\w+)"', (await api.get(path)).text)[1]
    for sent, headers in (
        ("", {}),
        ("é", {}),
        (token, {"Origin": "https://elsewhere.example"}),
        (token, {"Origin": "null"}),
        (token, {"Sec-Fetch-Site": "same-site"}),
    ):
        assert (
            await api.post(path, data={"percent": "1", "token": sent}, headers=headers)
        ).status_code == 403
    assert "Save and compare" in (await api.get(path)).text
    assert (await api.post(path, data={"percent": "101", "token": token})).status_code == 422
    cookies = dict(api.cookies)
    await api.post("/review/sign-out", data={"token": token})
    api.cookies = cookies
    assert (await api.get(path)).status_code == 303


async def test_the_pages_speak_chinese_and_say_why_a_fit_is_refused(api):
    await graded(api, range(3))
    assert "待复核的回答" in (await api.get("/review", headers={"Accept-Language": "zh-CN,zh"})).text
    assert "needs 20 labelled answers, and has 3" in html.unescape(
        (await api.post("/review/calibrations")).text
    )
    assert "现在下结论还太早" in (await api.get("/review/agreement", params={"lang": "zh"})).text
    assert "标注太少" in (await api.post("/review/calibrations")).text
    assert "找不到" in (await api.get("/review/judgments/7")).text


def test_both_languages_have_the_same_phrases():
    def shape(language):
        return {
            (section, key): set(re.findall(r"{(\w+)", str(text)))
            for section, phrases in words(language).items()
            for key, text in phrases.items()
            if section != "problems"
        }

    assert shape("en") == shape("zh")
