// Plays a model twice, by three.js's mixer and by a Rig, and measures how far their matrices differ.

import { AnimationClip, AnimationMixer, AnimationUtils, Group, PropertyBinding } from "three";
import { Rig, Scene } from "worldmatrix";
import { fromObject3D } from "worldmatrix/three";

/** Of a matrix's largest entry. A blend of quaternions is within 1e-3 radians of slerp, at each joint. */
export const TOLERANCE = 2e-3;

const STEPS = [0.07, 0.13, 0.11, 0.17, 0.41];
const FADE = 0.6;

/** The worst gap of each kind of mixing, from each clip to each of the next `reach`, and how many poses. */
export function compareMixing(object, animations, reach = 3) {
  const model = fromObject3D(object, animations);
  const objects = [];
  object.traverse((each) => objects.push(each));
  const sizeOf = (top) => objects.filter((each) => isWithin(each, top)).length;
  const offHalf = (top) => Math.abs(sizeOf(top) - objects.length / 2);
  const [maskTop] = objects.toSorted((a, b) => offHalf(a) - offHalf(b));
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const rig = new Rig(scene, {
    name: "model",
    prefab: model.prefab,
    clips: model.clips,
    layers: { masked: { mask: [model.offsetOf(maskTop)] }, added: { additive: true } },
  });
  const stage = new Group().add(object);
  const mixer = new AnimationMixer(object);
  const result = { fade: 0, mask: 0, additive: 0, poses: 0 };

  /** Starts three.js on the tracks of a clip that `keeps` accepts. */
  function start({ duration, tracks }, options, keeps = () => true) {
    const clip = new AnimationClip("", duration, tracks.filter(keeps)).clone();
    const { additive, ...state } = options;
    if (additive) AnimationUtils.makeClipAdditive(clip);
    return Object.assign(mixer.clipAction(clip).play(), state);
  }

  /** `begin` sets both going, on a new node. */
  function follow(kind, begin) {
    const nodes = rig.spawn(1);
    begin(nodes);
    for (const seconds of STEPS) {
      mixer.update(seconds);
      rig.advance(seconds);
      // three.js would take a quaternion's length as a scale.
      for (const each of objects) each.quaternion.normalize();
      stage.updateMatrixWorld(true);
      for (const each of objects) {
        const gap = gapOf(rig.matrices(nodes, model.offsetOf(each)), each.matrixWorld.elements);
        result[kind] = Math.max(result[kind], gap);
      }
      result.poses++;
    }
    mixer.stopAllAction();
    scene.despawn(nodes);
  }

  const isMasked = ({ name }) => {
    const { nodeName } = PropertyBinding.parseTrackName(name);
    return isWithin(PropertyBinding.findNode(object, nodeName), maskTop);
  };
  animations.forEach((base, i) => {
    for (let k = 1; k <= Math.min(reach, animations.length - 1); k++) {
      const j = (i + k) % animations.length;
      const over = animations[j];
      const [baseName, overName] = [model.clips[i].name, model.clips[j].name];
      const [time, weight] = [0.37 * base.duration, [1, 0.35, 0.8][(i + k) % 3]];
      follow("fade", (nodes) => {
        start(base, { time }).crossFadeTo(start(over, {}), FADE, false);
        rig.play(nodes, baseName, { time });
        rig.play(nodes, overName, { fade: FADE });
      });
      follow("mask", (nodes) => {
        // The mixer has no layers, so the base clip gives up its share of just the tracks that are covered.
        const covered = new Set(over.tracks.filter(isMasked).map(({ name }) => name));
        start(base, { time }, ({ name }) => !covered.has(name));
        start(base, { time, weight: 1 - weight }, ({ name }) => covered.has(name));
        start(over, { weight }, isMasked);
        rig.play(nodes, baseName, { time });
        rig.play(nodes, overName, { layer: "masked", weight });
      });
      follow("additive", (nodes) => {
        start(base, { time });
        start(over, { weight, additive: true });
        rig.play(nodes, baseName, { time });
        rig.play(nodes, overName, { layer: "added", weight });
      });
    }
  });
  scene.dispose();
  return result;
}

const isWithin = (object, top) => object === top || (!!object && isWithin(object.parent, top));

function gapOf(actual, expected) {
  const size = Math.max(1, ...expected.map(Math.abs));
  return Math.max(...expected.map((value, i) => Math.abs(actual[i] - value))) / size;
}
