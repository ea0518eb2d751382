import { JuniorError } from "@junior-sealed/protocol";
import { readBytes } from "../folder/read-bytes.ts";
import { resolveForWrite } from "../folder/resolve-path.ts";
import { type Vocabulary, vocabularySchema } from "./query.ts";

const FILE = "vocabulary.json";

/** The kinds of clause that the user has added in her library folder. It is read at each search, so an edit counts at once. */
export function ownVocabulary(library: string | undefined): Vocabulary {
  const file = library === undefined ? undefined : resolveForWrite(library, FILE);
  if (!file?.stats) return [];
  const text = new TextDecoder().decode(readBytes(file).bytes);
  try {
    return vocabularySchema.parse(JSON.parse(text));
  } catch {
    throw new JuniorError(
      "file_damaged",
      `The library's ${FILE} is not valid, so nothing was searched. It must be JSON in UTF-8, such as [{"names": ["step-in"], "words": ["step in", "take over the services"]}].`,
    );
  }
}
