// The model's side of a review table.
import type { MockReply, MockRequest } from "./mock-provider.ts";

/** What a request for a row asks, or undefined for any other request. */
export function rowAsked({ tools, system, messages }: MockRequest) {
  if (!tools.includes("recordAnswers")) return undefined;
  const text = messages[0].text;
  const questions = [...system.split("The questions:")[1].matchAll(/^\d+\. (.*)/gm)].map(([, question]) => question);
  return { path: JSON.parse(/^File: (".*?")/.exec(text)?.[1] ?? "") as string, questions, text };
}

export const recorded = (...answers: [answer: string, quotation?: string][]): MockReply => ({
  toolCalls: [
    {
      name: "recordAnswers",
      input: {
        answers: answers.map(([answer, quotation = ""], index) => ({ question: index + 1, answer, quotation })),
      },
    },
  ],
});
