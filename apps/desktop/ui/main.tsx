import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { adoptSession } from "./calls/call.ts";

adoptSession();
// A dropped file or link would replace the app with itself.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
// React would print the error, and an error may quote a document. The nearest Fallback shows it instead.
const silent = { onCaughtError() {}, onUncaughtError() {} };
createRoot(document.getElementById("app") as HTMLElement, silent).render(<App />);
