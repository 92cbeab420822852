// Judges an answer from your server, with types generated from the service's OpenAPI document.
//   npm install && npm run generate && npm start
// JUDGE_URL says where the service is, and JUDGE_KEY is a client key, if it needs one.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const { JUDGE_URL = "http://127.0.0.1:8000", JUDGE_KEY } = process.env;
const client = createClient<paths>({
  baseUrl: JUDGE_URL,
  headers: JUDGE_KEY ? { Authorization: `Bearer ${JUDGE_KEY}` } : {},
});

const { data: judgment, error } = await client.POST("/v1/judgments", {
  params: { query: { wait: 120 } },
  body: {
    question: "What is a database index, and what does it cost?",
    type: "fact",
    key_points: [{ text: "it speeds up reads", weight: 2 }, "it takes space", "it slows down writes"],
    answer: "An index is a sorted copy of some columns, so it speeds up reads, but it takes space.",
  },
});
if (error) throw new Error(`${error.code}: ${error.detail}`);
if (judgment.status !== "completed") throw new Error(judgment.failure?.message ?? judgment.status);

console.log(`${judgment.score} of ${judgment.max_score}`);
for (const { hit, point, evidence } of judgment.analysis) {
  console.log(hit ? `✓ ${point}: “${evidence}”` : `○ ${point}`);
}
