import { type ReactNode, useState } from "react";
import { call, type Input, type Result } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Form, SelectField, TextField } from "../parts/fields.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { plainWords } from "../plain-words.ts";

type Settings = Result<"settings">;

interface ProviderChoice {
  title: string;
  model: string;
  modelLabel?: string;
  /** Present when the provider has no one public address. */
  addressHint?: string;
  url?: string;
  keyLabel?: string;
}

const PROVIDERS: Record<string, ProviderChoice> = {
  anthropic: { title: "Anthropic, with my own key", model: "claude-sonnet-5-5" },
  openai: { title: "OpenAI, with my own key", model: "gpt-5.5" },
  gateway: { title: "Vercel AI Gateway, with my own key", model: "anthropic/claude-haiku-4.5" },
  azure: {
    title: "Azure OpenAI",
    model: "gpt-5.5",
    modelLabel: "Deployment name",
    addressHint: "Such as https://RESOURCE.openai.azure.com",
  },
  bedrock: {
    title: "Amazon Bedrock",
    model: "eu.anthropic.claude-sonnet-5-5",
    addressHint: "Such as https://bedrock-runtime.eu-west-2.amazonaws.com",
  },
  vertex: {
    title: "Google Vertex AI",
    model: "claude-sonnet-5-5",
    addressHint: "Such as https://europe-west1-aiplatform.googleapis.com/v1/projects/PROJECT/locations/europe-west1",
    keyLabel: "Contents of the JSON key file",
  },
  "openai-compatible": {
    title: "A model on this computer or our network",
    model: "",
    addressHint: "Ollama, LM Studio, vLLM or any server like them.",
    url: "http://localhost:11434/v1",
  },
};

/** An empty `provider` is the team's model, or none. */
type Draft = Record<"provider" | "model" | "url" | "key" | "window", string>;

function draftFor(provider: string, { savedModel }: Settings): Draft {
  const { model = "", url = "" } = PROVIDERS[provider] ?? {};
  if (!savedModel?.name.startsWith(`${provider}/`)) return { provider, model, url, key: "", window: "" };
  const { name, contextWindow } = savedModel;
  return {
    provider,
    model: name.slice(provider.length + 1),
    url: savedModel.url ?? "",
    key: "",
    window: `${contextWindow ?? ""}`,
  };
}

function choiceOf({ provider, model, url, key, window }: Draft): Input<"saveModel"> {
  if (!provider) return { model: null };
  const contextWindow = Number.parseInt(window, 10) || undefined;
  return {
    model: { name: `${provider}/${model.trim()}`, url: url.trim() || undefined, key: key.trim(), contextWindow },
  };
}

interface ModelFormProps {
  settings: Settings;
  saveLabel: string;
  onSaved(): void;
  otherwise?: ReactNode;
}

export function ModelForm({ settings, saveLabel, onSaved, otherwise }: ModelFormProps): ReactNode {
  const { savedModel, serverUrl, modelIsFixed } = settings;
  const [draft, setDraft] = useState(() =>
    draftFor(savedModel?.name.split("/")[0] ?? (serverUrl || modelIsFixed ? "" : "anthropic"), settings),
  );
  // The fields can change while a test runs, so an outcome is shown only beside the draft that it is about.
  const [outcome, setOutcome] = useState<{ of: Draft; text: string }>();
  const [testing, saving] = [useAction(), useAction()];
  const route = useQuery("describeModel", choiceOf({ ...draft, model: draft.model || "model", key: "" }));
  const isOwnServer = draft.provider === "openai-compatible";
  const { addressHint, modelLabel = "Model name", keyLabel = "API key" } = PROVIDERS[draft.provider] ?? {};
  const keyIsSaved =
    savedModel?.hasKey && savedModel.name.startsWith(`${draft.provider}/`) && draft.url === (savedModel.url ?? "");

  function change(next: Draft): void {
    setDraft(next);
    for (const action of [testing, saving]) action.clear();
  }
  const field = (name: keyof Draft): { value: string; onChange(value: string): void } => ({
    value: draft[name],
    onChange: (value) => change({ ...draft, [name]: value }),
  });
  async function test(signal: AbortSignal): Promise<void> {
    setOutcome(undefined);
    await call("testModel", choiceOf(draft), { signal });
    setOutcome({ of: draft, text: "The model answered. The test sent none of your text." });
  }
  async function save(): Promise<void> {
    if (!modelIsFixed) await call("saveModel", choiceOf(draft));
    setOutcome({ of: draft, text: "Saved." });
    onSaved();
  }

  return (
    <Form onSubmit={() => saving.run(save)}>
      {modelIsFixed ? (
        <p>This computer's own settings choose the model{route.data && `: ${route.data.name}`}.</p>
      ) : (
        <SelectField
          label="Model provider"
          value={draft.provider}
          onChange={(provider) => change(draftFor(provider, settings))}
          options={[
            ["", serverUrl ? "My team's model" : "No model"],
            ...Object.entries(PROVIDERS).map(([name, { title }]): [string, string] => [name, title]),
          ]}
        />
      )}
      {draft.provider && !modelIsFixed && (
        <>
          {addressHint && <TextField required label="Address" hint={addressHint} {...field("url")} />}
          <div className="pair">
            <TextField required label={modelLabel} {...field("model")} />
            <TextField
              type="number"
              min={1024}
              label="Context window"
              placeholder="Optional, in tokens"
              {...field("window")}
            />
          </div>
          <TextField
            type="password"
            required={!isOwnServer && !keyIsSaved}
            label={keyLabel}
            placeholder={keyIsSaved ? "Saved. Type to replace it." : isOwnServer ? "Optional" : ""}
            hint="Kept sealed on this computer, and sent only to the provider."
            {...field("key")}
          />
        </>
      )}
      {addressHint && !draft.url && !modelIsFixed ? (
        <Notice>Enter the address to see who would read your text.</Notice>
      ) : route.problem ? (
        <Notice tone="warning">{plainWords(route.problem)}</Notice>
      ) : (
        <Notice>{route.data?.audience ?? "Working out who would see your text…"}</Notice>
      )}
      {outcome?.of === draft && <Notice tone="good">{outcome.text}</Notice>}
      <ProblemNotice problem={saving.problem ?? testing.problem} />
      <div className="buttons end">
        {otherwise}
        <Button
          busy={testing.busy}
          onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && testing.run(test)}
        >
          Test connection
        </Button>
        <Button look="primary" type="submit" busy={saving.busy}>
          {saveLabel}
        </Button>
      </div>
    </Form>
  );
}
