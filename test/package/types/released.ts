// A program written against 0.1.0, which uses each type in the ways that a later one could break.
// Add to it, but change nothing that is here.

import * as wm from "worldmatrix";
import { Dirty, Node, Scene, SceneError, Viewport } from "worldmatrix";
import * as worker from "worldmatrix/worker";

declare const floats: Float32Array;
declare const words: Uint32Array;
declare const ints: Int32Array;
declare const anySpace: wm.Space;
declare function take<T>(value: T): void;

// Objects made by hand, over any kind of buffer.
const inputs = { x: floats, y: floats, angle: floats, scaleX: floats, scaleY: floats };
const shape = { skewX: floats, skewY: floats, anchorX: floats, anchorY: floats };
const rest = { width: floats, height: floats, local: floats, world: floats, parent: ints };
const views: wm.Views = { ...inputs, ...shape, ...rest };
const depth = { z: floats, scaleZ: floats, rotationX: floats, rotationY: floats };
const views3d: wm.Views3D = { ...views, ...depth };
const packed: wm.Packed = { count: 0, indices: words, matrices: floats };
const point: wm.Point = { x: 1, y: 2 };
const size: wm.Size = { width: 1, height: 2 };
const rect: wm.Rect = { ...point, ...size };
const packOptions: wm.PackOptions = { cull: rect, layout: "mat4" };
const props: wm.NodeProps = { x: 1, parent: 0, additionalTransform: [1], userData: 1 };
const options: wm.SceneOptions = { space: anySpace, wasm: {}, onGrow: (grown) => grown.angle };
const options3d: wm.SceneOptions<"3d"> = { space: "3d", onGrow: (grown) => grown.z.length };
take<wm.SceneOptions<"2d">>({ convention: "creator", onGrow: (grown: wm.Views) => grown });
take<wm.ViewsOf<"2d">>(views);
take<wm.ViewsOf<"3d">>(views3d);
take<Required<wm.Views>>(views3d);
take<wm.IndexRange>({ start: 0, end: 1 });
take<wm.Problem>({ index: 0, message: "" });
take<wm.PickOptions>({ filter: (node) => node.userData });
take<wm.SetParentOptions>({ keepWorld: true });
take<wm.MatrixOut[]>([floats, new Float64Array(16), []]);
take<Record<wm.Space, 0>>({ "2d": 0, "3d": 0 });
take<Record<wm.Convention, 0>>({ creator: 0, "cocos2d-x": 0, "cocos2d-x-3.2": 0 });
take<Record<wm.MatrixLayout, 0>>({ affine: 0, mat4: 0 });
take<Record<worker.FrameTransport, 0>>({ shared: 0, transfer: 0 });
take<worker.Frame>({ tick: 1, ...packed });

// The same objects, read.
take<number | undefined>(packOptions.cull?.width);
take<number | undefined>(props.x);
take<Float32Array | undefined>(views["x" as Exclude<keyof wm.Views, "parent">]);

// Scenes of each space, and of either.
let scene = new Scene();
take<number>({ "2d": 6, "3d": 16 }[scene.space]);
take<boolean>(scene.space === "3d");
take<number | undefined>(scene.views.z?.length);
scene = new Scene({ space: "3d" });
take(scene);
scene = new Scene(options);
let sized = new Scene({ capacity: 1, onGrow: (grown) => grown.angle.length });
take(sized);
sized = Scene.fromSnapshot(scene.snapshot(), options3d);
const solid = new Scene({ space: "3d" });
const flat = new Scene({ space: "2d" });
const plain = new Scene();
const scenes = [new Scene()];
scenes.push(solid, flat, sized, solid.root.scene);
take<Scene[]>([solid, flat, plain, new Scene<wm.Space>(), new Scene({ space: anySpace })]);
take<Scene<"2d">>(new Scene());
take<Scene<"2d">>(new Scene<"2d">({ capacity: 1 }));
take<Scene<"3d">>(new Scene(options3d));
take<Scene<"3d">>(Scene.fromSnapshot(new ArrayBuffer(0)));
take<["3d", wm.Views3D, wm.Views]>([solid.space, solid.views, solid.root.scene.views]);
take<InstanceType<typeof Scene>>(solid);
take<ConstructorParameters<typeof Scene>>([options]);
take<() => number>(Scene.prototype.update);
export const viewsOf = (value: unknown) => (value instanceof Scene ? value.views.angle : null);
// @ts-expect-error A 3D scene is not a 2D one.
take<Scene<"2d">>(solid);
// @ts-expect-error Nor is a default scene a 3D one.
take<Scene<"3d">>(plain);
// @ts-expect-error Nor is one of either space.
take<Scene<"3d">>(solid.root.scene);
// @ts-expect-error A default scene has no z.
take(plain.views.z.length);

// Generics and subclasses.
function open<S extends wm.Space>(given: wm.SceneOptions<S>): [Scene<S>, S, wm.ViewsOf<S>] {
  const made = new Scene(given);
  take<Scene>(made);
  take<wm.Views>(made.views);
  take<Float32Array>(made.views.angle);
  take(new worker.FramePublisher(made, new MessageChannel().port1));
  return [made, made.space, made.views];
}
take<number>(open(options3d)[2].z.length);
const matricesOf = <S extends wm.Space>(of: Scene<S>): wm.ViewsOf<S> => of.views;
take<[wm.Views, wm.Views3D]>([matricesOf(plain), matricesOf(solid)]);
type SpaceOf<T> = T extends Scene<infer S> ? S : never;
take<SpaceOf<typeof solid>>("3d");

class Level extends Scene {
  override pack(given?: wm.PackOptions): wm.Packed {
    return given ? super.pack(given) : packed;
  }
  override drawOrder(): Uint32Array {
    return words;
  }
  override get views(): wm.Views {
    return views;
  }
}
class World extends Scene<"3d"> {
  constructor() {
    super({ space: "3d" });
    this.views.z.fill(0);
  }
}
class Either<S extends wm.Space> extends Scene<S> {}
take<Scene[]>([new Level(options), new World(), new Either({ space: "3d" })]);
take<Scene>(Level.fromSnapshot(words));

// Variables that take their type from a result, and are then given the program's own arrays.
const node: Node = scene.createNode(props).set(props).setPosition(1, 2).setScale(2);
const viewport = new Viewport({ frameSize: size, designSize: size, policy: "show-all" });
const held = {
  views: scene.views,
  world: scene.views.world,
  packed: scene.pack(packOptions),
  lists: [scene.drawOrder(), scene.queryRect(rect), scene.changedIndices(), scene.spawn(1)],
  matrix: node.getWorldMatrix(),
  additional: node.additionalTransform,
  projection: viewport.projection,
};
take(held);
take<typeof held>({
  ...{ views, world: floats, packed, lists: [words] },
  ...{ matrix: floats, additional: floats, projection: floats },
});

// Methods as callbacks, and what they return.
node.children.forEach(node.addChild, node);
take<Parameters<Node["setPosition"]>>([1, 2]);
take<number[]>(node.getLocalMatrix<number[]>([]));
take<Float64Array | null>(node.getWorldToNodeTransform(new Float64Array(16)));
take<wm.Point3>(node.getWorldPosition());
take<wm.Point | null>(node.convertTouchToNodeSpace(point, viewport, point));
take<Uint8Array<ArrayBuffer>>(scene.snapshot(new ArrayBuffer(0)));
take<boolean>(scene.pick(point) instanceof Node);
scene.markDirty(1, 1, Dirty.Position | Dirty.All);
take<wm.SceneErrorCode>(new SceneError("CYCLE", "", { cause: 1 }).code);

const pointer: wm.PointerLike = { clientX: 0, clientY: 0 };
const canvas: wm.CanvasLike = document.createElement("canvas");
const policy: wm.ResolutionPolicy = viewport.policy;
take<wm.ViewportOptions>({ frameSize: canvas, designSize: viewport.winSize, policy });
take<wm.Point>(viewport.pointerToGL(pointer, canvas));

const port: worker.FramePort = new Worker("");
const publisherOptions: worker.FramePublisherOptions = { transport: "shared" };
for (const each of scenes) new worker.FramePublisher(each, port, publisherOptions).publish(packed);
take<Promise<worker.Frame | null>>(new worker.FrameReader(port).next());
