// The screens. Whatever comes from the service goes in as text, never as HTML.
import * as api from "./api.js";
import { label, language, say, speak } from "./words.js";

const $ = (selector, within = document) => within.querySelector(selector);
const copy = (template) => $(template).content.firstElementChild.cloneNode(true);
const round = (number) => Math.round(number * 100) / 100;

function show(id) {
  for (const card of document.querySelectorAll(".card")) card.hidden = card.id !== id;
  $("#progress").hidden = id === "setup" || id === "done";
}

async function attempt(step) {
  const cards = document.querySelectorAll(".card");
  for (const card of cards) card.inert = true;
  $("#busy").hidden = false;
  $("#error").hidden = true;
  try {
    await step();
  } catch (error) {
    const unreachable = error instanceof TypeError && say("unreachable", api.origin, location.origin);
    $("#error span").textContent = unreachable || say(error.code) || error.message;
    $("#error button").onclick = () => attempt(step);
    $("#error").hidden = false;
  } finally {
    $("#busy").hidden = true;
    for (const card of cards) card.inert = false;
    $(".card:not([hidden]) h1")?.focus();
  }
}

function onSubmit(form, step) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(step);
  };
}

async function setUp() {
  const { topic, count, mode, followUps } = $("#setup").elements;
  const topics = await api.listTopics();
  topic.append(...topics.filter((each) => each.topic).map((each) => new Option(each.topic)));
  topic.onchange = () => {
    const chosen = topics.filter((each) => !topic.value || each.topic === topic.value);
    count.max = Math.max(1, chosen.reduce((sum, each) => sum + each.count, 0));
    count.value = Math.min(count.value, count.max);
  };
  topic.onchange();
  onSubmit($("#setup"), async () => {
    const draw = [{ topic: topic.value || null, count: count.valueAsNumber }];
    await api.createInterview({ draw, mode: mode.value, follow_ups: followUps.checked });
    await goOn();
  });
  show("setup");
}

async function goOn() {
  const turn = await api.nextTurn();
  if (turn.state === "done") return finish();
  label($("#position"), "position", turn.position, turn.question_count);
  Object.assign($("#progress progress"), { max: turn.question_count, value: turn.position });
  $("#topic").textContent = turn.topic;
  $("#question").textContent = turn.question;
  $("#follow-up").hidden = !turn.follow_up;
  $("#follow-up span").textContent = turn.follow_up;

  const { answer, transcript } = $("#ask").elements;
  const send = async (text) => {
    const { position, state } = turn;
    const receipt = await api.submitAnswer({
      position,
      answer: text,
      follow_up: state === "follow_up",
      transcript: transcript.checked,
    });
    if (["received", "follow_up"].includes(receipt.status)) await goOn();
    else showResult(receipt.result);
  };
  answer.value = "";
  onSubmit($("#ask"), () => send(answer.value));
  $("#skip").onclick = () => attempt(() => send(""));
  show("ask");
}

function drawRing(ring, percent) {
  ring.style.setProperty("--percent", percent ?? 0);
  ring.textContent = percent == null ? "–" : `${Math.round(percent)}%`;
}

function pointRow(kind, title, { evidence, reason }, score) {
  const row = copy("#point");
  row.className = kind;
  $("b", row).textContent = title;
  $("q", row).textContent = evidence;
  $("small", row).textContent = reason;
  $("span", row).textContent = score;
  return row;
}

function showResult(result) {
  drawRing($("#result .ring"), result?.percent);
  $("#feedback").textContent = result?.feedback ?? say("noResult");
  const points = (result?.analysis ?? []).filter((point) => point.weight || point.credit);
  $("#points").replaceChildren(
    ...points.map((point) => {
      const kind = point.credit === 1 ? "full" : point.credit ? "part" : "missed";
      return pointRow(kind, point.point, point, `${round(point.weight * point.credit)} / ${round(point.weight)}`);
    }),
    ...(result?.error_analysis ?? []).map((error) => pointRow("wrong", say("wrong"), error, `−${error.penalty}`)),
  );
  show("result");
}

function topicRow({ topic, percent }) {
  const row = copy("#topic-score");
  $("span", row).textContent = topic ?? say("noTopic");
  $("progress", row).value = percent ?? 0;
  $("b", row).textContent = percent === null ? "–" : `${Math.round(percent)}%`;
  return row;
}

async function finish() {
  if ((await api.finish()).mode === "practice") {
    const [{ total, topics }, page] = await Promise.all([api.report(), api.printableReport(language)]);
    drawRing($("#done .ring"), total.percent);
    label($("#closing"), "counted", total.counted, total.questions);
    $("#topics").replaceChildren(...topics.map(topicRow));
    $("#report").href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    $("#report").hidden = false;
  } else {
    drawRing($("#done .ring"), 100);
    $("#done .ring").textContent = "✓";
    label($("#closing"), "thanks");
  }
  show("done");
}

speak(language);
$("#language").onclick = () => {
  speak(language === "zh" ? "en" : "zh");
  if (!$("#done").hidden) attempt(finish);
};
$("#continue").onclick = () => attempt(goOn);
addEventListener("hashchange", () => location.reload());
attempt(api.link.has("token") ? goOn : setUp);
