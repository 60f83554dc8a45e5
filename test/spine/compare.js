// Compares what a model draws with what spine-core draws, for the tests and the conformance command.

import { Rig, Scene } from "worldmatrix";

const applied = (posed) => posed.appliedPose ?? posed;

export function loadSkeleton(spine, file, atlasText) {
  const loader = new spine.AtlasAttachmentLoader(new spine.TextureAtlas(atlasText));
  const Reader = file instanceof Uint8Array ? spine.SkeletonBinary : spine.SkeletonJson;
  return new Reader(loader).readSkeletonData(file);
}

/** A function that poses a skeleton as Spine's renderers would, and lists what they draw. */
export function spineDrawer(spine, data, skin) {
  const skeleton = new spine.Skeleton(data);
  const is43 = "setupPose" in skeleton;
  if (skin) skeleton.setSkin(data.findSkin(skin));
  const describe = (slot) => {
    const pose = applied(slot);
    const { attachment } = pose;
    const isMesh = attachment instanceof spine.MeshAttachment;
    if (!slot.bone.active || !(isMesh || attachment instanceof spine.RegionAttachment)) return [];
    const vertices = [];
    const before = isMesh && is43 ? [skeleton, slot] : [slot];
    if (isMesh) before.push(0, attachment.worldVerticesLength);
    else if (is43) before.push(attachment.getOffsets(pose));
    attachment.computeWorldVertices(...before, vertices, 0, 2);
    const index = is43 && attachment.sequence.resolveIndex(pose);
    return {
      slot: slot.data.name,
      mesh: isMesh && attachment.name,
      vertices,
      uvs: [...(is43 ? attachment.sequence.getUVs(index) : attachment.uvs)],
      region: (is43 ? attachment.sequence.regions[index] : attachment.region).name,
      color: [..."rgba"].map((c) => 255 * Math.min(1, pose.color[c] * attachment.color[c])),
      additive: +(slot.data.blendMode === spine.BlendMode.Additive),
    };
  };
  return (name, time) => {
    if (is43) skeleton.setupPose();
    else skeleton.setToSetupPose();
    const how = is43 ? [1, false, false, false] : [spine.MixBlend.setup, spine.MixDirection.mixIn];
    if (name) data.findAnimation(name).apply(skeleton, 0, time, false, null, 1, ...how);
    skeleton.updateWorldTransform(spine.Physics.none);
    return applied(skeleton.drawOrder).flatMap(describe);
  };
}

/** A scene with the Columns that a model needs, and a function that lists its quads. */
export function stage(model, options) {
  const scene = new Scene(options);
  const columns = [scene.column("frame", Uint16Array), scene.column("additive", Uint8Array)];
  const quads = () => {
    const packed = scene.pack({ colors: true, columns, parts: true, layout: "affine" });
    return Array.from(packed.parts, (part, i) => ({
      part,
      matrix: [...packed.matrices.subarray(6 * i, 6 * i + 6)],
      color: [...packed.colors.subarray(4 * i, 4 * i + 4)],
      region: model.regions[packed.columns[0][i]],
      additive: packed.columns[1][i],
    }));
  };
  return { scene, quads };
}

/** A rigged node, and a function that lists its quads. */
export function rigged(model, more, options) {
  const { scene, quads } = stage(model, options);
  const { prefab, clips, events } = model;
  const rig = new Rig(scene, { name: "rig", prefab, clips, events, ...more?.(scene) });
  return { scene, rig, units: rig.spawn(1), quads };
}

function modelDrawer(model, options) {
  const { rig, units, quads } = rigged(model, undefined, options);
  return (name, time) => {
    if (name) rig.play(units, name, { time, loop: false });
    return quads();
  };
}

/** Where a quad draws a point of the atlas, with y up. */
function placeOf({ matrix: [a, b, c, d, tx, ty], region }, u, v, yDown) {
  const { page, x, y, width, height, degrees } = region;
  let [s, t] = [(u * page.width - x) / width, (v * page.height - y) / height];
  for (let turned = 0; turned < degrees; turned += 90) [s, t] = [1 - t, s];
  if (!yDown) t = 1 - t;
  return [a * s + c * t + tx, (b * s + d * t + ty) * (yDown ? -1 : 1)];
}

/** About the width of a polygon across its length. */
function thicknessOf(vertices) {
  const [x, y] = vertices;
  let [area, length] = [0, 0];
  for (let i = 2; i < vertices.length; i += 2) {
    const [p, q] = [vertices[i] - x, vertices[i + 1] - y];
    area = Math.max(area, Math.abs(p * (vertices[i - 1] - y) - q * (vertices[i - 2] - x)));
    length = Math.max(length, Math.hypot(p, q));
  }
  return area / length || 0;
}

/**
 * The worst errors at `rate` times a second, and at every key: of a region's corner, and of a mesh's
 * vertex beyond what `skipped` admits, as shares of the height; and of a colour, in 255ths.
 * Throws if the order, a region or a blend differs.
 */
export function compareWithSpine(spine, data, model, options = {}) {
  const { skin, yDown = true, rate = 397, height = data.height, scene } = options;
  const [theirs, ours] = [spineDrawer(spine, data, skin), modelDrawer(model, scene)];
  const worst = { corner: 0, mesh: 0, color: 0, poses: 0 };
  const compare = (name, time) => {
    const fail = (what) => {
      throw new Error(`'${name}' at ${time}: ${what}`);
    };
    const quads = ours(name, time);
    for (const wanted of theirs(name, time)) {
      const { slot, mesh, vertices, uvs, color } = wanted;
      if (quads[0]?.part !== model.prefab.offsetOf(`slot:${slot}`)) {
        // A pack leaves out what has no area.
        if (thicknessOf(vertices) < height / 200) continue;
        fail(`slot '${slot}' is missing, or out of order`);
      }
      const quad = quads.shift();
      if (quad.region.name !== wanted.region) fail(`${quad.region.name} for ${wanted.region}`);
      if (quad.additive !== wanted.additive) fail(`slot '${slot}' has the wrong blend`);
      const admitted = mesh && model.skipped.find((s) => s.slot === slot && s.name === mesh).error;
      for (let i = 0; i < vertices.length; i += 2) {
        const [x, y] = placeOf(quad, uvs[i], uvs[i + 1], yDown);
        const error = (Math.hypot(x - vertices[i], y - vertices[i + 1]) - admitted) / height;
        const kind = mesh ? "mesh" : "corner";
        if (error > Math.max(worst.corner, worst.mesh)) worst.where = [name, time, slot];
        worst[kind] = Math.max(worst[kind], error);
      }
      for (let i = 0; i < 4; i++)
        worst.color = Math.max(worst.color, Math.abs(quad.color[i] - Math.max(color[i], 0)));
    }
    if (quads.length > 0) fail(`part ${quads[0].part} is drawn, and should not be`);
    worst.poses++;
  };
  compare(undefined, 0);
  for (const { name, duration, timelines } of data.animations) {
    const times = new Set([0, duration]);
    for (let k = 0.37; k < duration * rate; k++) times.add(k / rate);
    for (const timeline of timelines) {
      for (let at = 0; at < timeline.frames.length; at += timeline.getFrameEntries())
        times.add(timeline.frames[at]).add(timeline.frames[at] * (1 - 1e-6));
    }
    for (const time of times) compare(name, time);
  }
  return worst;
}
