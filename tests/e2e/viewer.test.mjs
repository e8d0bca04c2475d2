// One suite, so that the tests share a browser and never compete for the processor that does its drawing.
import { describe } from "node:test";
import { useViewer } from "./browser.mjs";
import { buildingTests } from "./building.mjs";
import { controlTests } from "./controls.mjs";
import { followingTests } from "./following.mjs";
import { historyTests } from "./history.mjs";
import { lightTests } from "./light.mjs";
import { mergingTests } from "./merging.mjs";
import { movingTests } from "./moving.mjs";
import { ownLandTests } from "./own-land.mjs";
import { peopleTests } from "./people.mjs";
import { pictureTests } from "./picture.mjs";
import { servingTests } from "./serving.mjs";
import { shapeTests } from "./shapes.mjs";

describe("the viewer", () => {
  const bench = useViewer();
  for (const define of [
    buildingTests,
    historyTests,
    mergingTests,
    pictureTests,
    shapeTests,
    lightTests,
    movingTests,
    controlTests,
    servingTests,
    peopleTests,
    ownLandTests,
    followingTests,
  ])
    define(bench);
});
