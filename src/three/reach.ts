// How far a model can reach from its top. This is a bound, not a sampling of the clips: it lets an
// animated joint turn any way, so it also holds between keys and in every cross-fade.

import { Box3, Matrix3, Matrix4, Mesh, Sphere, Vector3 } from "three";
import type { Joint } from "./joints.js";
import type { Part, Rig } from "./parts.js";
import { TARGETS, type Track } from "./tracks.js";

/** Room for float32 rounding. */
const MARGIN = 1.001;

/** All that the clips do to one joint. */
interface Range {
  readonly position: Box3;
  readonly scale: Box3;
  turnsOrScales: boolean;
}

/** Calls `visit` with numbers whose range holds the track's curve: the keys, and Bézier handles. */
function eachExtreme(track: Track, visit: (component: number, value: number) => void): void {
  const { times, values } = track;
  const stride = values.length / times.length;
  if (track.interpolation !== "cubic")
    return values.forEach((value, i) => visit(i % stride, value));
  const size = stride / 3;
  times.forEach((time, key) => {
    for (let component = 0, at = key * stride; component < size; component++, at++) {
      const value = values[at + size];
      visit(component, value);
      visit(component, value - (values[at] * (time - (times[key - 1] ?? time))) / 3);
      visit(component, value + (values[at + 2 * size] * ((times[key + 1] ?? time) - time)) / 3);
    }
  });
}

function rangesOf(joints: readonly Joint[], tracks: readonly Track[]): Range[] {
  const ranges = joints.map(({ position, scale }) => ({
    position: new Box3().expandByPoint(position),
    scale: new Box3().expandByPoint(scale),
    turnsOrScales: false,
  }));
  for (const track of tracks) {
    const range = ranges[track.node - 1];
    const [name, only] = TARGETS[track.property];
    range.turnsOrScales ||= name !== "position";
    if (name === "quaternion") continue;
    const { min, max } = range[name];
    eachExtreme(track, (component, value) => {
      const axis = only ?? (["x", "y", "z"] as const)[component];
      min[axis] = Math.min(min[axis], value);
      max[axis] = Math.max(max[axis], value);
    });
  }
  return ranges;
}

/** `Sphere.applyMatrix4` takes the longest axis, which is too little under shear. */
function transform(sphere: Sphere, matrix: Matrix4): Sphere {
  const linear = new Matrix3().setFromMatrix4(matrix);
  const gram = linear.clone().transpose().multiply(linear).elements.map(Math.abs);
  sphere.center.applyMatrix4(matrix);
  sphere.radius *= Math.sqrt(
    Math.max(...[0, 1, 2].map((i) => gram[i] + gram[i + 3] + gram[i + 6])),
  );
  return sphere;
}

/** Takes a sphere from a joint's space to its parent's, in every pose of that joint. */
function lift(sphere: Sphere, joint: Joint, { position, scale, turnsOrScales }: Range): void {
  if (joint.extra) transform(sphere, joint.extra);
  const { center } = sphere;
  if (turnsOrScales) {
    sphere.radius += center.length();
    center.set(0, 0, 0);
  } else center.multiply(joint.scale).applyQuaternion(joint.quaternion.clone().normalize());
  sphere.radius *= Math.max(...[...scale.min, ...scale.max].map(Math.abs));
  center.add(position.getCenter(new Vector3()));
  sphere.radius += position.getSize(new Vector3()).length() / 2;
}

/**
 * For each place of the palette that moves a part's vertices, a sphere around them in the space of
 * its node. A skinned vertex lies between the points where its bones would each put it.
 */
function spheresOf({ mesh, place, binding }: Part, { places }: Rig): Map<number, Sphere> {
  const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
  const unskinned = new Mesh(mesh.geometry, mesh.material);
  unskinned.morphTargetInfluences = mesh.morphTargetInfluences;
  const [vertex, point] = [new Vector3(), new Vector3()];

  function eachPoint(visit: (place: number, point: Vector3) => void): void {
    for (let i = 0; i < position.count; i++) {
      unskinned.getVertexPosition(i, vertex);
      if (!binding) visit(place, vertex);
      else vertex.applyMatrix4(binding.bindMatrix);
      for (let k = 0; binding && k < skinWeight.itemSize; k++) {
        const bone = skinIndex.getComponent(i, k);
        if (skinWeight.getComponent(i, k) === 0 || !(bone < binding.boneCount)) continue;
        const at = binding.firstBone + bone;
        visit(at, point.copy(vertex).applyMatrix4(places[at].inverse));
      }
    }
  }

  const boxes: Box3[] = [];
  const spheres = new Map<number, Sphere>();
  eachPoint((at, each) => (boxes[at] ??= new Box3()).expandByPoint(each));
  boxes.forEach((box, at) => spheres.set(at, new Sphere(box.getCenter(new Vector3()), 0)));
  eachPoint((at, each) => {
    const sphere = spheres.get(at) as Sphere;
    sphere.radius = Math.max(sphere.radius, sphere.center.distanceTo(each));
  });
  return spheres;
}

/** `joints` start at offset 1. The result covers every vertex and every node, and is above 0. */
export function reachOf(joints: readonly Joint[], rig: Rig, tracks: readonly Track[]): number {
  const ranges = rangesOf(joints, tracks);
  const toTop = (sphere: Sphere, offset: number) => {
    for (; offset > 0; offset = joints[offset - 1].parent)
      lift(sphere, joints[offset - 1], ranges[offset - 1]);
    return sphere;
  };
  // A `cullRadius` of 0 would mean none, and `inView` would never find the instance.
  let reach = 1e-6;
  const cover = ({ center, radius }: Sphere) => (reach = Math.max(reach, center.length() + radius));

  for (const { offset } of joints) cover(toTop(new Sphere(new Vector3(), 0), offset));
  for (const part of rig.parts) {
    for (const [place, sphere] of spheresOf(part, rig)) {
      toTop(sphere, rig.places[place].offset);
      if (part.binding?.isDetached)
        toTop(transform(sphere, new Matrix4().copy(part.binding.bindMatrix).invert()), part.offset);
      cover(sphere);
    }
  }
  return reach * MARGIN;
}
