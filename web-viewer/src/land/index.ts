// The part of the viewer that needs no browser, for benchmarks.

export { EVERY_VOXEL } from "../space.ts";
export { Traffic } from "../traffic.ts";
export { QUALITIES } from "./detail.ts";
export { NearbyVoxels } from "./nearby_voxels.ts";
export { VIEW_DISTANCE } from "./octree.ts";
export { RecentCommits } from "./recent_commits.ts";
export { LAND_SUBSCRIPTION, LandStream } from "./stream.ts";
