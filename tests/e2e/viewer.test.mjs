// One suite, so that the tests share a browser and never compete for the processor that does its drawing.
import { describe } from "node:test";
import { useViewer } from "./browser.mjs";
import { buildingTests } from "./building.mjs";
import { followingTests } from "./following.mjs";
import { movingTests } from "./moving.mjs";
import { pictureTests } from "./picture.mjs";
import { servingTests } from "./serving.mjs";

describe("the viewer", () => {
  const bench = useViewer();
  for (const define of [buildingTests, pictureTests, movingTests, servingTests, followingTests]) define(bench);
});
