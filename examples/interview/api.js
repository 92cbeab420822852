// All that the page asks of the service. A candidate's link ends in #api=…&interview=…&token=…
// A browser sends that part of an address to no server.

export const link = new URLSearchParams(location.hash.slice(1));
export const origin = link.get("api") ?? "http://127.0.0.1:8000";

async function call(method, path, body) {
  const headers = {};
  if (link.has("token")) headers.Authorization = `Bearer ${link.get("token")}`;
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`${origin}/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
  const content = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text());
  if (!response.ok) throw Object.assign(new Error(content.detail ?? response.statusText), { code: content.code });
  return content;
}

// These two work only while the service has no key. After that, your server makes the interview and the link.
export const listTopics = () => call("GET", "/questions/topics");

export async function createInterview(request) {
  const interview = await call("POST", "/interviews", request);
  link.set("interview", interview.id);
  link.set("token", interview.token);
  history.replaceState(null, "", `#${link}`);
}

const own = (method, path, body) => call(method, `/interviews/${link.get("interview")}${path}`, body);

export async function nextTurn() {
  let turn;
  do turn = await own("GET", "/next");
  while (turn.state === "waiting");
  return turn;
}

// Sending the same answer again is safe, so after an error the candidate can simply try again.
export async function submitAnswer(answer) {
  const receipt = await own("POST", "/answers", answer);
  return receipt.status === "pending" ? own("GET", `/answers/${answer.position}?wait=30`) : receipt;
}

export const finish = () => own("POST", "/finish");
export const report = () => own("GET", "/report");
export const printableReport = (language) => own("GET", `/report.html?language=${language}`);
