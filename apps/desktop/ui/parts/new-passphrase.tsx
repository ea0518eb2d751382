import { type ReactNode, useState } from "react";
import { TextField } from "./fields.tsx";

/** A passphrase typed twice. Its form cannot be sent until the two match. */
export function NewPassphrase({
  first = true,
  value,
  onChange,
}: {
  first?: boolean;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  const [again, setAgain] = useState("");
  const hint = "At least 10 characters. A few unrelated words work well.";
  return (
    <>
      <TextField
        first={first}
        required
        type="password"
        label="New passphrase"
        hint={hint}
        value={value}
        onChange={onChange}
      />
      <TextField
        required
        type="password"
        label="Type it again"
        value={again}
        onChange={setAgain}
        ref={(input) => input?.setCustomValidity(again === value ? "" : "The two passphrases differ.")}
      />
    </>
  );
}
