"""The words of the printable report."""

from app.judging.question import Language

_PAIRS = {
    "title": ("Interview report", "面试报告"),
    "practice": ("Practice", "练习"),
    "assessment": ("Assessment", "测评"),
    "open": ("In progress", "进行中"),
    "finished": ("Finished", "已结束"),
    "total": ("Total", "总分"),
    "counted": ("{counted} of {questions} questions count", "共 {questions} 题，计入 {counted} 题"),
    "provisional": (
        "This total is provisional. An answer that has no score is left out, and never counted as zero.",
        "总分尚未确定：没有分数的回答不计入总分，也不按零分处理。",
    ),
    "topics": ("By topic", "按主题"),
    "no_topic": ("No topic", "未分类"),
    "dimensions": ("By dimension", "按维度"),
    "coverage": ("Coverage", "要点覆盖"),
    "correctness": ("Correctness", "正确性"),
    "depth": ("Depth", "深度"),
    "no_score": ("No score", "暂无分数"),
    "not_judged": ("Not judged", "未评"),
    "strengths": ("Strengths", "优势"),
    "gaps": ("Gaps", "不足"),
    "none": ("None found.", "暂无。"),
    "answers": ("Answers", "逐题详情"),
    "number": ("Q{}", "第 {} 题"),
    "completed": ("Scored", "已评分"),
    "unanswered": ("Unanswered", "未作答"),
    "pending": ("Being judged", "评分中"),
    "failed": ("Judging failed", "评分失败"),
    "erased": ("Erased", "已删除"),
    "as_zero": (
        "The interview ended with no answer, so this counts as 0.",
        "面试结束时仍未作答，按 0 分计。",
    ),
    "left_out": ("Left out of the total.", "不计入总分。"),
    "answer": ("Answer", "回答"),
    "follow_up": ("Follow-up", "追问"),
    "empty": ("Nothing was said.", "没有作答。"),
    "feedback": ("Feedback", "反馈"),
    "wrong": ("Wrong statement", "错误陈述"),
    "override": ("Overridden", "人工改分"),
    "override_by": ("A reviewer set this score.", "此分数由复核人给出。"),
    "judge_gave": ("The judge gave {}%.", "自动评分为 {}%。"),
    "calibrated": ("A person would probably give {} to {}%.", "人工评分预计在 {}–{}% 之间。"),
    "method": (
        "The total is the mean of the questions' percents. Quotations are the candidate's own words.",
        "总分是各题得分率的平均值。引文均为候选人原话。",
    ),
    "no_answer": ("No answer", "空白回答"),
    "needs_review": ("Needs review", "需要复核"),
    "unverified_evidence": ("Unverified evidence", "引文未核实"),
    "generated_rubric": ("Key points written by the model", "要点由模型生成"),
    "reference_disputed": ("Reference disputed", "参考答案存疑"),
    "unstable": ("Unstable score", "评分不稳定"),
}

WORDS: dict[Language, dict[str, str]] = {
    "en": {name: english for name, (english, _) in _PAIRS.items()},
    "zh": {name: chinese for name, (_, chinese) in _PAIRS.items()},
}
