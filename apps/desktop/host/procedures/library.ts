import { skillMessage, skillsWith } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { inConversation, unlocked } from "../procedure.ts";

export const library = {
  /** What there is to start from, beside the matter's `folder`. With no library, that is the skills that we ship. */
  library: unlocked(z.object({ folder: z.string().optional() }), async ({ folder }, { agent }) => {
    const own = await agent.library(folder);
    return {
      path: (await agent.preferences()).library,
      hasInstructions: Boolean(own?.instructions),
      skills: skillsWith(own).map(({ name, description, path }) => ({ name, description, isOwn: path !== undefined })),
      questionSets: own?.questionSets ?? [],
      documents: own?.documents ?? [],
      problems: own?.problems ?? [],
    };
  }),

  setLibrary: unlocked(z.object({ path: z.string().optional() }), ({ path }, { agent }) => agent.setLibrary(path)),

  startSkill: unlocked(
    inConversation.extend({ name: z.string(), request: z.string() }),
    async ({ id, name, request }, { agent, app }) => {
      await agent.model();
      const conversation = await app.shown(id);
      const skills = skillsWith(await agent.library((await conversation.overview()).folder?.path));
      const skill = skills.find((candidate) => candidate.name === name);
      if (!skill) throw new JuniorError("file_not_found", "That skill is no longer in your library. Choose another.");
      await app.send(conversation, skillMessage(skill, request));
    },
  ),
};
