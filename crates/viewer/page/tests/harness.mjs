// What the tests drive the page with, tidied away when they end.
import { after } from "node:test";
import { tidy } from "./drive.mjs";

export * from "./drive.mjs";

after(tidy);
