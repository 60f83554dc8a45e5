// Which scene fits which parameter.

import { Scene, type SceneHost } from "worldmatrix";
import { FramePublisher } from "worldmatrix/worker";

declare function take<T>(value: T): void;

const plain = new Scene();
const sized = new Scene({ capacity: 1, onGrow: (views) => views.angle });
take<Scene<"2d">[]>([plain, sized]);
take<[Float32Array, Uint32Array]>([plain.views.alpha, plain.views.tint]);
take<Scene[]>([plain, new Scene({ space: "3d" }), plain.root.scene]);
// @ts-expect-error A 3D scene's matrices have another length.
take<Scene<"2d">>(new Scene({ space: "3d" }));
// @ts-expect-error A 2D scene has no z.
take(plain.views.z.length);

class Level extends Scene<"3d"> {
  readonly depth: Float32Array = this.views.z;
}
take<Scene<"3d">>(new Level({ space: "3d" }));
// @ts-expect-error A scene of either space is not a 2D one.
take<Scene<"2d">>(plain.root.scene);

const turned = new Scene({
  space: "3d",
  rotationMode: "quaternion",
  onGrow: (views) => views.quaternionW.length,
});
take<Scene<"3d", "quaternion">>(turned);
take<Float32Array[]>([turned.views.quaternionX, turned.views.z]);
take(new FramePublisher(turned, new MessageChannel().port1));
take<Float32Array>(new Scene({ space: "3d", rotationMode: "euler" }).views.rotationX);
take(Scene.fromSnapshot(turned.snapshot(), { rotationMode: "quaternion" }).views.quaternionX);
// @ts-expect-error It has no Euler views.
take(turned.views.angle);
// @ts-expect-error So it does not fit where they are promised.
take<Scene<"3d">>(turned);
// @ts-expect-error Nor where either space will do.
take<Scene>(turned);
// @ts-expect-error An Euler scene has no quaternion views.
take(plain.views.quaternionX);

Scene.create().then((made) => take<Scene<"2d">>(made));
Scene.create({ space: "3d", rotationMode: "quaternion", capacity: 1, threads: "auto" }).then(
  (made) => take<[Scene<"3d", "quaternion">, number]>([made, made.threads]),
);
take<SceneHost>({
  Memory: WebAssembly.Memory,
  instantiate: (imports) => WebAssembly.instantiate(new Uint8Array(), imports),
});
// @ts-expect-error Only `create` takes threads.
take(new Scene({ capacity: 1, threads: 2 }));
