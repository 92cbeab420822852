// Each phrase in English and in Chinese.
const WORDS = {
  title: ["Mock interview", "模拟面试"],
  otherLanguage: ["中文", "English"],
  welcome: ["Ready when you are", "准备好就开始吧"],
  introduction: [
    "Answer in your own words, in English or Chinese. What you mean counts, not how you phrase it.",
    "用自己的话作答，中英文均可。评分看的是意思，而不是措辞。",
  ],
  topic: ["Topic", "主题"],
  allTopics: ["All topics", "全部主题"],
  count: ["Questions", "题目数量"],
  practice: ["Practice", "练习"],
  practiceHint: ["Feedback after each answer", "每答一题即可看到反馈"],
  assessment: ["Assessment", "测评"],
  assessmentHint: ["Results go only to the interviewer", "结果仅面试官可见"],
  askFollowUps: ["Ask follow-up questions", "开启追问"],
  start: ["Start the interview", "开始面试"],
  position: ["Question {0} of {1}", "第 {0} 题，共 {1} 题"],
  followUp: ["Follow-up", "追问"],
  yourAnswer: ["Your answer", "你的回答"],
  dictated: ["I dictated this answer", "这是语音输入的回答"],
  skip: ["Skip", "跳过"],
  submit: ["Submit answer", "提交回答"],
  feedback: ["Feedback", "反馈"],
  wrong: ["Wrong statement", "错误陈述"],
  noResult: [
    "Your answer is saved, but has no score yet. It does not count as zero.",
    "回答已保存，但暂时没有分数，不会按零分计。",
  ],
  continue: ["Continue", "继续"],
  finished: ["Interview complete", "面试结束"],
  thanks: ["Thank you. Your answers are saved, and you can close this page.", "谢谢！回答已保存，现在可以关闭页面了。"],
  counted: ["Your total, from {0} of {1} questions.", "共 {1} 题，总分计入 {0} 题。"],
  noTopic: ["No topic", "未分类"],
  openReport: ["Open the full report", "查看完整报告"],
  busy: ["One moment…", "请稍候…"],
  retry: ["Try again", "重试"],
  unreachable: [
    "Cannot reach {0}. Check your connection, and that JUDGE_CORS_ORIGINS includes {1}.",
    "无法连接 {0}。请检查网络，并确认 JUDGE_CORS_ORIGINS 包含 {1}。",
  ],
  unauthorized: ["This page needs a current interview link. Ask your interviewer for one.", "需要有效的面试链接，请向面试官索取。"],
  token_expired: [
    "This link has expired. Your earlier answers are saved; ask your interviewer for a new link.",
    "链接已过期。之前的回答已保存，请向面试官索取新链接。",
  ],
};

export let language = navigator.language.startsWith("zh") ? "zh" : "en";

export function say(name, ...values) {
  return WORDS[name]?.[language === "zh" ? 1 : 0].replace(/\{(\d)\}/g, (_, index) => values[index]);
}

// The element keeps the phrase's name, so that it follows a change of language.
export function label(element, name, ...values) {
  Object.assign(element.dataset, { say: name, values: JSON.stringify(values) });
  element.textContent = say(name, ...values);
}

export function speak(chosen) {
  language = chosen;
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  document.title = say("title");
  for (const element of document.querySelectorAll("[data-say]")) {
    element.textContent = say(element.dataset.say, ...JSON.parse(element.dataset.values ?? "[]"));
  }
}
