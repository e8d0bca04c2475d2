// What stands among the land: movers with their names, and the text of signs.

import type { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import type { Scene } from "@babylonjs/core/scene.js";
import type { Board } from "../data/signs.ts";
import type { Crowd, Figure } from "../people/crowd.ts";
import { add, axesOf, distance, dot, subtract, type Vec3 } from "../space.ts";
import { FigurePass } from "./figure_pass.ts";
import { type Label, LabelPass } from "./label_pass.ts";
import type { Lens } from "./lens.ts";
import { paintName, paintSign } from "./lettering.ts";

const NAMES_MAX = 48;
/** A name is so many metres tall, or else so much of its distance, which keeps it legible. */
const NAME_HEIGHT = { metres: 0.2, ofDistance: 0.034 };

function maySee(lens: Lens, center: Vec3, radius: number): boolean {
  return lens.maySeeCube(add(subtract(center, lens.eye), [1, 1, 1], -radius), 2 * radius);
}

export class Foreground {
  boards: Board[] = [];
  private readonly figures: FigurePass;
  private readonly labels: LabelPass;
  /** Those in the last frame, as they stood. A new stance is a new object. */
  private drawn = new Set<Figure["stance"]>();

  constructor(
    scene: Scene,
    private readonly crowd: Crowd,
  ) {
    this.figures = new FigurePass(scene);
    this.labels = new LabelPass(scene);
  }

  /** None is compiled until it is needed. */
  get materialsInUse(): ShaderMaterial[] {
    if (this.crowd.figures.size > 0) return [this.figures.material, this.labels.material];
    return this.boards.length > 0 ? [this.labels.material] : [];
  }

  /** Whether anyone has come, gone or moved in the view since the last frame. */
  hasStirred(lens: Lens): boolean {
    const inView = this.figuresIn(lens);
    return inView.length !== this.drawn.size || inView.some(({ stance }) => !this.drawn.has(stance));
  }

  /** Decides what the next frame draws, and gives a distance that none of it is nearer than. */
  prepare(lens: Lens, night: number): number {
    const inView = this.figuresIn(lens)
      .map((figure) => ({ figure, feet: subtract(figure.stance.pos, lens.eye) }))
      .sort((a, b) => dot(a.feet, a.feet) - dot(b.feet, b.feet));
    this.drawn = new Set(inView.map(({ figure }) => figure.stance));
    this.figures.prepare(
      inView.flatMap(({ figure, feet }) =>
        figure.blocks.map((block) => ({ ...block, center: add(feet, block.center) })),
      ),
      night,
    );
    const labels = [
      ...inView.slice(0, NAMES_MAX).map(({ figure, feet }) => this.nameOver(figure, feet, lens)),
      ...this.boards.flatMap((board) => labelOn(board, lens)),
    ].sort((a, b) => dot(a.center, a.center) - dot(b.center, b.center));
    this.labels.prepare(labels);
    return Math.min(
      ...inView.map(({ figure, feet }) => Math.hypot(...feet) - figure.looks.radius),
      ...labels.map(({ center }) => Math.hypot(...center) - 1),
    );
  }

  private figuresIn(lens: Lens): Figure[] {
    return [...this.crowd.figures.values()].filter((figure) => {
      const { stance, looks } = figure;
      const nameRoom = 4 * NAME_HEIGHT.ofDistance * distance(stance.pos, lens.eye);
      return maySee(lens, stance.pos, looks.radius + nameRoom) && !figure.surrounds(lens.eye);
    });
  }

  private nameOver({ looks: { name, top } }: Figure, feet: Vec3, lens: Lens): Label {
    const { right, up } = axesOf(lens.pose);
    const height = Math.max(NAME_HEIGHT.metres * this.crowd.stature, NAME_HEIGHT.ofDistance * dot(feet, lens.forward));
    const center = add(add(feet, [0, top, 0]), up, height);
    return { key: `name ${name}`, paint: () => paintName(name), center, right, up, height };
  }
}

function labelOn({ text, center: place, normal, width, height }: Board, lens: Lens): Label[] {
  const center = subtract(place, lens.eye);
  if (!maySee(lens, place, 1) || (normal && dot(normal, center) > 0)) return [];
  const right: Vec3 = normal ? [normal[2], 0, -normal[0]] : axesOf(lens.pose).right;
  const shape = height / width;
  return [{ key: `${shape} ${text}`, paint: () => paintSign(text, shape), center, right, up: [0, 1, 0], height }];
}
