"""A small bank, and an interview as its candidate's browser sees it."""

from tests.access.callers import bearer

INDEX = {
    "id": "index",
    "topic": "Databases",
    "difficulty": "easy",
    "type": "fact",
    "question": "What is a database index?",
    "reference_answer": "The model answer on indexes.",
    "key_points": ["it speeds up reads", {"text": "it slows down writes", "weight": 3}],
}
JOIN = INDEX | {
    "id": 7,
    "difficulty": "hard",
    "question": "What is a join?",
    "key_points": ["it matches rows"],
}
THREAD = {
    "id": "thread",
    "topic": "操作系统",
    "difficulty": "easy",
    "type": "fact",
    "question": "进程和线程有什么区别？",
    "reference_answer": "这是线程一题的标准答案。",
    "key_points": ["进程是资源分配的单位", "线程共享内存"],
}
QUESTIONS = [INDEX, JOIN, THREAD]
HALF, FULL = "Well, it speeds up reads.", "Well, it speeds up reads and it slows down writes."
PROBE = {"reason": "Its cost.", "question": "What changes for a table that is updated often?"}


async def stock(api, headers=None):
    for question in QUESTIONS:
        assert (await api.post("/v1/questions", json=question, headers=headers)).status_code == 201


class Candidate:
    """Keeps every reply that its token was given."""

    def __init__(self, api, interview):
        self.api, self.interview, self.seen = api, interview, []
        self.headers, self.path = bearer(interview["token"]), f"/v1/interviews/{interview['id']}"

    async def call(self, method, path="", json=None, **params):
        response = await self.api.request(
            method, self.path + path, json=json, params=params, headers=self.headers
        )
        self.seen.append(response)
        return response

    async def next(self, **params):
        return (await self.call("GET", "/next", **params)).json()

    async def send(self, position, answer, wait=30, **fields):
        return await self.call(
            "POST", "/answers", {"position": position, "answer": answer, **fields}, wait=wait
        )

    async def answer(self, position, answer, **fields):
        response = await self.send(position, answer, **fields)
        assert response.is_success, response.text
        return response.json()

    async def finish(self):
        assert (await self.call("POST", "/finish")).json()["status"] == "finished"

    async def report(self):
        """As the interviewer reads it, once no answer is pending."""
        for item in (await self.api.read(f"{self.path}/report"))["items"]:
            if item["status"] == "pending":
                await self.api.read(f"/v1/judgments/{item['judgment_id']}", wait=30)
        return await self.api.read(f"{self.path}/report")


async def begin(api, headers=None, **fields):
    body = {"question_ids": ["index", 7, "thread"], "mode": "practice"} | fields
    response = await api.post("/v1/interviews", json=body, headers=headers)
    assert response.status_code == 201, response.text
    return Candidate(api, response.json())
