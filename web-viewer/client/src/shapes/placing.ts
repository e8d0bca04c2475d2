// Placing, removing and opening blocks, as pure functions from what is there to the voxels that change.
import type { Edit, Position } from "../types.js";
import { beside, SIDES } from "./compass.js";
import { joined } from "./joining.js";
import { type Click, isInUpperHalf, oriented, voxelInFront } from "./orienting.js";
import { familyOf, type State, type StateAt, withProperties } from "./states.js";

export interface Placement {
  readonly pos: Position;
  /** Its `name` is what an edit takes. */
  readonly state: State;
}

const AIR: State = { name: "air", type: "gas", size: [1, 1, 1] };
const LAYERS_MAX = 8;

/** Empty if there is no room. `block` may be any state of its family, or a plain block. */
export function placeBlock(stateAt: StateAt, block: State, click: Click): Placement[] {
  const pos = voxelInFront(click);
  const heap = heapOn(stateAt, block, click);
  if (heap) return setBlocks(stateAt, [heap]);

  const state = oriented(stateAt, block, click);
  const parts = [{ pos, state }];
  if (state.shape === "door") parts.push({ pos: beside(pos, "up"), state: withProperties(state, { half: "upper" }) });
  return parts.every((part) => givesWay(stateAt(part.pos))) ? setBlocks(stateAt, parts) : [];
}

/** A door goes whole. */
export function removeBlock(stateAt: StateAt, voxel: Position): Placement[] {
  const others = otherHalf(stateAt, voxel).map(({ pos }) => pos);
  return setBlocks(
    stateAt,
    [voxel, ...others].map((pos) => ({ pos, state: AIR })),
  );
}

export const canToggle = ({ shape }: State) => shape === "door" || shape === "trapdoor" || shape === "gate";

/** Opens or shuts a door, trapdoor or gate. Empty for any other block. */
export function toggleBlock(stateAt: StateAt, voxel: Position): Placement[] {
  const clicked = stateAt(voxel);
  if (!clicked || !canToggle(clicked)) return [];
  const open = String(clicked.properties?.open !== "true");
  return [{ pos: voxel, state: clicked }, ...otherHalf(stateAt, voxel)].map(({ pos, state }) => ({
    pos,
    state: withProperties(state, { open }),
  }));
}

/** These blocks, joined to what is around them, and then each neighbour that changes because of them. */
export function setBlocks(stateAt: StateAt, blocks: readonly Placement[]): Placement[] {
  const placed = new Map(blocks.map((block) => [block.pos.join(), block]));
  const current: StateAt = (voxel) => placed.get(voxel.join())?.state ?? stateAt(voxel);
  const around = (pos: Position) => SIDES.map((side) => beside(pos, side));
  const waiting = blocks.flatMap(({ pos }) => [pos, ...around(pos), beside(pos, "down")]);
  for (const pos of waiting) {
    const before = current(pos);
    const state = before && joined(current, pos, before);
    if (!state || state === before) continue;
    placed.set(pos.join(), { pos, state });
    // A corner of stairs decides what joins it, and any arm decides the height of a wall's below.
    waiting.push(...(state.shape === "stairs" ? around(pos) : [beside(pos, "down")]));
  }
  return [...placed.values()];
}

/** An edit that makes the placements, and is refused with a 409 if one of their voxels has changed meanwhile. */
export function editFor(stateAt: StateAt, placements: readonly Placement[]): Edit {
  return {
    ops: placements.map(({ pos, state }) => ({ op: "set", pos, block: state.name })),
    expect: placements.flatMap(({ pos }) => {
      const block = stateAt(pos)?.name;
      return block === undefined ? [] : [{ pos, block }];
    }),
  };
}

const givesWay = (state: State | undefined) =>
  state !== undefined && (state.type !== "solid" || state.shape === "plant");

/** A slab fills the free half of one of its family, and a layer adds to a heap. */
function heapOn(stateAt: StateAt, block: State, click: Click): Placement | undefined {
  const [clicked, inFront] = [click.voxel, voxelInFront(click)].map((pos) => {
    const state = stateAt(pos);
    return state && state.shape === block.shape && familyOf(state) === familyOf(block) ? { pos, state } : undefined;
  });
  const rise = click.normal[1];
  if (block.shape === "slab") {
    const halfOf = (slab: Placement | undefined) => slab?.state.properties?.type;
    const isOnFreeSide = rise !== 0 && halfOf(clicked) === (rise > 0 ? "bottom" : "top");
    const isInFreeHalf = halfOf(inFront) === (isInUpperHalf(click) ? "bottom" : "top");
    const slab = isOnFreeSide ? clicked : isInFreeHalf ? inFront : undefined;
    return slab && { pos: slab.pos, state: withProperties(slab.state, { type: "double" }) };
  }
  if (block.shape !== "layer") return undefined;
  const layersOf = (heap: Placement) => Number(heap.state.properties?.layers);
  const heap = [rise > 0 ? clicked : undefined, inFront].find((each) => each && layersOf(each) < LAYERS_MAX);
  return heap && { pos: heap.pos, state: withProperties(heap.state, { layers: String(layersOf(heap) + 1) }) };
}

function otherHalf(stateAt: StateAt, voxel: Position): Placement[] {
  const door = stateAt(voxel);
  if (door?.shape !== "door") return [];
  const pos = beside(voxel, door.properties?.half === "upper" ? "down" : "up");
  const state = stateAt(pos);
  return state && familyOf(state) === familyOf(door) && state.properties?.half !== door.properties?.half
    ? [{ pos, state }]
    : [];
}
