import "./kit/index.ts";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";

const page = document.getElementById("page");
if (page) createRoot(page).render(<App />);
