"""The requests that `/docs` offers. They run with any judge."""

from fastapi.openapi.models import Example

EXAMPLES = {
    "english": Example(
        summary="English: a fact question",
        value={
            "question": "What is a database index, and what does it cost?",
            "key_points": [
                "An index makes lookups faster",
                "It takes extra disk space",
                "It slows down writes",
            ],
            "answer": "An index lets queries find rows much more quickly. It needs additional storage on disk.",
        },
    ),
    "chinese": Example(
        summary="中文：事实题",
        value={
            "question": "进程和线程有什么区别？",
            "reference_answer": "进程是资源分配的基本单位。线程是 CPU 调度的基本单位。同一进程的线程共享内存。",
            "answer": "操作系统以进程为单位分配资源，CPU 调度的则是线程。一个进程里的多个线程共用同一块内存。",
        },
    ),
}
