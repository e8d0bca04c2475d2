// A world's block types, those that the library offers, and the pictures on them.

import { type BlockType, FACES, type State, stateKey, type World } from "@voxeld/client";
import { type Block, isSlight } from "./block_traits.ts";
import { Picture } from "./pictures.ts";
import { Signal } from "./signal.ts";

const PARALLEL_DOWNLOADS = 4;

const textureNames = (types: readonly Block[]) => new Set(types.flatMap((type) => Object.values(type.textures)));
const comesWithUse = ({ family, name }: Block) => family !== undefined || name.startsWith("voxeld:");

export class Blocks {
  readonly changed = new Signal();
  /** By id. */
  types: readonly BlockType[] = [];
  /** Empty until `offer`. */
  library: readonly Block[] = [];
  /** Whether any type of the world has a named shape. */
  hasShapes = false;
  isLoading = false;
  private byName = new Map<string, Block>();
  private byState = new Map<string, BlockType>();
  private slight: boolean[] = [];
  private readonly byTexture = new Map<string, Picture>();
  /** The textures that have been asked for since any last changed. */
  private readonly asked = new Set<string>();

  constructor(private readonly world: World) {}

  readonly isSlight = (id: number): boolean => this.slight[id] === true;

  /** The world's type of that name, or else the library's. */
  named(name: string): Block | undefined {
    return this.byName.get(name);
  }

  /** The world's type for a state, however it is spelt. */
  typeOf(state: State): BlockType | undefined {
    return this.byState.get(stateKey(state));
  }

  /** Those of the world's own types. */
  pictures(): Picture[] {
    return [...textureNames(this.types)].flatMap((name) => this.byTexture.get(name) ?? []);
  }

  pictureOf(type: Block, face: number): Picture | undefined {
    return this.byTexture.get(type.textures[FACES[face]] ?? "");
  }

  /** Takes effect at once, and again when all of the pictures have been fetched anew. */
  replace(types: readonly BlockType[]): void {
    this.asked.clear();
    this.use(types);
  }

  /**
   * Takes types that were added or changed. The socket does not say which texture has changed, or whether one did along
   * with a type, so all are fetched again unless the types are of the kinds that come with ordinary building.
   */
  merge(changed: readonly BlockType[]): void {
    const types = [...this.types];
    for (const type of changed) types[type.id] = type;
    if (changed.length > 0 && changed.every(comesWithUse)) this.use(types);
    else this.replace(types);
  }

  /** Learns of types that the socket has not told of yet. */
  async catchUp(): Promise<void> {
    const added = (await this.world.blocks()).slice(this.types.length);
    if (added.length > 0) this.merge(added);
  }

  offer(library: readonly Block[]): void {
    this.library = library;
    this.use(this.types);
  }

  private use(types: readonly BlockType[]): void {
    this.types = types;
    this.hasShapes = types.some((type) => type.shape !== undefined);
    this.slight = types.map(isSlight);
    this.byName = new Map([...this.library, ...types].map((type) => [type.name, type]));
    this.byState = new Map(types.toReversed().map((type) => [stateKey(type), type]));
    this.changed.emit();
    if (!this.isLoading) void this.loadPictures();
  }

  private async loadPictures(): Promise<void> {
    this.isLoading = true;
    for (let names = this.takeUnasked(); names.length > 0; names = this.takeUnasked()) {
      await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, () => this.download(names)));
      this.changed.emit();
    }
    this.isLoading = false;
  }

  private takeUnasked(): string[] {
    const names = [...textureNames([...this.types, ...this.library])].filter((name) => !this.asked.has(name));
    for (const name of names) this.asked.add(name);
    return names;
  }

  private async download(waiting: string[]): Promise<void> {
    for (let name = waiting.shift(); name !== undefined; name = waiting.shift()) {
      // A texture need not have been uploaded yet, and the block's colour shows until it is.
      const picture = await this.world
        .texture(name)
        .then(Picture.decode)
        .catch(() => undefined);
      if (picture) this.byTexture.set(name, picture);
    }
  }
}
