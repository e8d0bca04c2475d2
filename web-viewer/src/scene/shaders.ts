// GLSL for the land and the sky. Every position is relative to the eye, so floats never see a large coordinate.
// Software renderers run both sides of every branch, so whatever can be is done per vertex or chosen by a define.

import { LIGHT_SIDE } from "../land/node_light.ts";
import { VIEW_DISTANCE } from "../land/octree.ts";
import { QUAD_ROW } from "../land/quads.ts";
import { SHADOW_CODE, TOWARDS_SUN } from "../land/relief.ts";
import { FACE_ROW, FLAG_CUTOUT, FLAG_GLOWS, FLAG_LIQUID, FLAG_OWN_ALPHA } from "./block_looks.ts";
import { TINTS } from "./daylight.ts";
import { PATCH_STEPS } from "./patches.ts";

/** The shaders are compiled for one of these at a time, with VIEW_<name> defined. */
export const VIEWS = ["normal", "wireframe", "levels", "gaps"] as const;
export type View = (typeof VIEWS)[number];

/** Patterns that are fixed to the world repeat after this many voxels. */
export const PATTERN_PERIOD = 4096;

export const AIR_UNIFORMS = ["murk", "night", ...TINTS];

const AIR = `
precision highp float;
precision highp int;
uniform vec4 murk; // the colour and thickness of the liquid or rock around the eye, or 0
uniform float night;
uniform vec3 ${TINTS.join(", ")};

const vec3 SUN = vec3(${TOWARDS_SUN.join(", ")});

vec3 murkColor() {
  return murk.rgb * sqrt(ambientTint);
}

vec3 skyColor(vec3 direction) {
  float sunward = max(dot(direction, SUN), 0.0);
  vec3 horizon = mix(vec3(0.78, 0.87, 0.94), vec3(1.0, 0.95, 0.86), sunward * sunward * sunward * 0.75);
  vec3 away = direction.y > 0.0 ? vec3(0.2, 0.46, 0.84) : vec3(0.46, 0.57, 0.69);
  float low = (1.0 - abs(direction.y)) * (1.0 - abs(direction.y));
  return mix(away * (direction.y > 0.0 ? zenithTint : horizonTint), horizon * horizonTint, low * (0.35 + 0.65 * low));
}
`;

const LAND_VARYINGS = `
varying vec4 vPosition; // w is its distance
varying vec4 vHaze;
varying vec3 vTexel; // texture coordinates, and occlusion
flat varying vec4 vNormal; // w is the texture's layer, or -1
flat varying vec4 vColor;
flat varying vec4 vFarColor; // w holds the flags
#ifdef VIEW_wireframe
varying vec2 vCorner;
#endif
`;

export const LAND_VERTEX = `
${AIR}
${LAND_VARYINGS}
uniform mat4 viewProjection;
uniform highp usampler2D quads;
uniform highp usampler2D faces;
uniform vec4 node; // its corner, and the size of its cells
uniform vec3 runStarts[2]; // the quads drawn are six runs, one for each face
uniform vec3 runSkips[2];
uniform vec3 boundsMin;
uniform vec3 boundsMax;
uniform float seaLevel;
uniform float pixelAngle;

#ifdef SHAPED
const float GROWTH_MAX = 0.02;
#else
const float GROWTH_MAX = 0.25;
#endif

vec4 unpackColor(uint bits) {
  return vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.0;
}

vec3 unpackTriple(uint bits) {
  return vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u);
}

void main() {
  vec3 drawn = vec3(gl_VertexID >> 2);
  int index = int(drawn.x + dot(step(runStarts[0], drawn), runSkips[0]) + dot(step(runStarts[1], drawn), runSkips[1]));
  uvec4 quad = texelFetch(quads, ivec2(index & ${QUAD_ROW - 1}, index >> ${Math.log2(QUAD_ROW)}), 0);
  int face = int(quad.x >> 25) & 7;
  int entry = int(quad.y & 65535u) * 8 + face;
  uvec4 look = texelFetch(faces, ivec2(entry & ${FACE_ROW - 1}, entry >> ${Math.log2(FACE_ROW)}), 0);

  // Corners go round the quad. Starting one later moves the diagonal, so that occlusion spreads evenly.
  uvec4 occlusion = uvec4(quad.y >> 16, quad.y >> 18, quad.y >> 20, quad.y >> 22) & 3u;
  int turn = (gl_VertexID + int(occlusion.x + occlusion.w > occlusion.y + occlusion.z)) & 3;
  ivec2 corner = ivec2((turn ^ (turn >> 1)) & 1, turn >> 1);
  if (face == 0 || face == 3 || face == 5) corner = corner.yx;

  vec3 axis = vec3(equal(ivec3(face >> 1), ivec3(0, 1, 2)));
  float outward = 1.0 - 2.0 * float(face & 1);
  vec3 u = vec3(axis.z, 0.0, 1.0 - axis.z);
  vec3 v = vec3(axis.y, 1.0 - axis.y, 0.0);
  vec3 side = u * float(corner.x) + v * float(corner.y) + axis * max(outward, 0.0);
  vec3 cell = vec3(uvec3(quad.x >> 10, quad.x >> 5, quad.x) & 31u);
  vec3 span = u * float(quad.x >> 15 & 31u) + v * float(quad.x >> 20 & 31u);
#ifdef SHAPED
  // A patch lies between two corners in its cell. Those of a plant differ along the face's axis too.
  vec3 from = unpackTriple(quad.z) / ${PATCH_STEPS}.0;
  vec3 to = unpackTriple(quad.w) / ${PATCH_STEPS}.0;
  bool isCross = dot(to - from, axis) != 0.0;
  vec3 inCell = mix(from, to, (u + axis) * float(corner.x) + v * float(corner.y));
  vec3 local = (cell + span * side + inCell) * node.w;
#else
  vec3 size = unpackTriple(look.z) / 1020.0;
  vec3 local = (cell + (span + size) * side + (1.0 - size) * vec3(0.5, 0.0, 0.5)) * node.w;
#endif
  vec3 position = clamp(node.xyz + local, boundsMin, boundsMax);
  float away = length(position);

#ifdef SEE_THROUGH
  // A coarse sea ends at a cell border, which differs from level to level.
  bool isLiquid = (look.y >> 24 & ${FLAG_LIQUID}u) != 0u;
  if (isLiquid && side.y > 0.5 && abs(position.y - seaLevel) < node.w - 0.5) position.y = seaLevel;
  float growth = isLiquid ? 0.03 : 0.0;
#else
  float growth = 0.1;
#endif
#ifdef SHAPED
  if (isCross) growth = 0.0;
#endif
  // Moving each edge out by a fraction of a pixel closes the cracks at T-junctions. The more an edge is seen along
  // the face, the farther that is. What is see-through would show the overlap, and gets less.
  float height = max(abs(dot(position, axis)), 0.001);
  vec3 foreshortening = sqrt(position * position + height * height) / height;
  position += sign(side - 0.5) * (1.0 - axis) * min(foreshortening * (away * pixelAngle * growth), GROWTH_MAX * node.w);

  // Far land turns blue, then pale, and at last into the sky behind it.
  float haze = mix(away / (away + 4200.0), 1.0, smoothstep(8000.0, ${VIEW_DISTANCE}.0, away));
  vHaze = vec4(mix(vec3(0.56, 0.72, 0.88) * horizonTint, skyColor(position / away), haze), haze);
#ifdef VIEW_wireframe
  vCorner = vec2(corner);
#endif
  vPosition = vec4(position, away);
  vec2 texel = axis.y > 0.5 ? local.xz : vec2((local.x * axis.z - local.z * axis.x) * outward, -local.y);
  vTexel = vec3(texel, float(quad.y >> (16 + 2 * corner.x + 4 * corner.y) & 3u));
  vNormal = vec4(axis * outward, float(look.w) - 1.0);
#ifdef SHAPED
  // Texture coordinates count from the cell's own corner, and occlusion is that of the cell's face at this point.
  vec3 middle = (cell + 0.5) * node.w;
  vTexel.xy -= (axis.y > 0.5 ? middle.xz : vec2((middle.x * axis.z - middle.z * axis.x) * outward, -middle.y)) - 0.5 * node.w;
  vec2 darkness = mix(vec2(occlusion.xz), vec2(occlusion.yw), dot(inCell, u));
  vTexel.z = mix(darkness.x, darkness.y, dot(inCell, v));
  // A plant is lit alike from all sides, a little less than level ground.
  if (isCross) vNormal.xyz = vec3(0.0, 0.7, 0.0);
#endif
  vColor = unpackColor(look.x);
  vFarColor = vec4(unpackColor(look.y).rgb, float(look.y >> 24));
  gl_Position = viewProjection * vec4(position, 1.0);
}
`;

export const LAND_FRAGMENT = `
${AIR}
${LAND_VARYINGS}
uniform highp sampler2DArray textures;
uniform sampler2D noise;
uniform sampler2D relief;
uniform vec3 reliefCorner;
uniform vec3 reliefScale; // from voxels to the texture's width, to cells, and to its depth
uniform vec4 node;
uniform vec3 patternShift;
uniform float seaLevel;
uniform highp sampler3D light;
uniform vec2 lighting; // how far it reaches, or 0 for a node that has none, and the gloom at the eye

const vec3 SUNLIGHT = vec3(1.16, 0.98, 0.7);
const vec3 SKYLIGHT = vec3(0.44, 0.49, 0.6);
const vec3 GROUNDLIGHT = vec3(0.37, 0.35, 0.32);
const vec3 CAVELIGHT = vec3(0.5, 0.46, 0.41);
const vec3 EMBERLIGHT = vec3(1.7, 0.75, 0.22);
const vec3 FLAMELIGHT = vec3(2.1, 1.25, 0.5);
const vec3 WALKERLIGHT = vec3(0.07, 0.07, 0.08);
const vec3 LEAST_LIGHT = vec3(0.005, 0.006, 0.009);

// From 0 at the first value to 1 at the second.
#define RAMP(from, to, value) clamp(((value) - (from)) * (1.0 / ((to) - (from))), 0.0, 1.0)

// Sky light and block light, from 0 to 1. Near the eye they are the server's; see LightTextures.
vec2 lightLevels(vec3 normal, float away, float buried) {
  // Far land has full sky, but from inside a cave only where nothing lies over it.
  vec2 levels = vec2(1.0 - lighting.y * max(RAMP(0.5, 3.0, buried), step(node.w, 1.5) * step(buried, -2.99)), 0.0);
  if (lighting.x == 0.0) return levels;
  vec4 texel = textureLod(light, (vPosition.zyx - node.zyx + 0.5 * normal.zyx + 1.0) / ${LIGHT_SIDE}.0, 0.0);
  vec2 near = texel.rg / max(texel.ba, 0.2);
  // The sea's surface already hides its bed by depth.
  near.x = max(near.x, step(vPosition.y, seaLevel) * RAMP(1.5, 0.5, buried) * step(-2.99, buried) * (1.0 - lighting.y));
  return mix(near, levels, smoothstep(0.65 * lighting.x, lighting.x, away));
}

#ifdef SEE_THROUGH
// Ripples mirror the sky, and the bed fades with depth.
vec4 liquidSurface(vec4 color, vec2 place, float depth, float sunshine, float sky) {
  float away = vPosition.w;
  vec3 direction = normalize(vPosition.xyz);
  vec2 ripple = texture(noise, place / 64.0).xy + texture(noise, place.yx / 512.0).xy - 1.0;
  vec3 normal = normalize(vec3(ripple.x, 3.0 + away * 0.003, ripple.y));
  vec3 mirrored = reflect(direction, normal);
  mirrored.y = abs(mirrored.y);
  float glint = RAMP(0.985, 1.0, dot(mirrored, SUN)) * max(sunshine - 0.5, 0.0) * (1.6 - 0.6 * night);
  float glancing = 1.0 - abs(dot(direction, normal));
  float mirror = 0.04 + 0.55 * glancing * glancing * glancing * glancing;
  float deep = depth / (depth + 4.0);
  vec3 body = color.rgb * mix(vec3(0.7, 1.45, 1.1), vec3(0.35, 0.7, 0.8), deep) * (1.0 + 0.1 * ripple.x);
  float cover = mix(color.a * 0.75, 1.0, max(deep, away / (away + 700.0)));
  return vec4(mix(body, skyColor(mirrored * 0.85 + vec3(0.0, 0.15, 0.0)) * sky, mirror), mix(cover, 1.0, mirror)) + glint * glint;
}
#endif

void main() {
  float away = max(vPosition.w, 0.0);
  vec3 normal = vNormal.xyz;
  int flags = int(vFarColor.w);

  // Textures repeat once a voxel at every level, and from level 3 on only their average is left.
  vec4 color = vColor;
  if (node.w < 8.0) {
#ifdef SHAPED
    // Kept off the picture's edge, where filtering would wrap round and leave a line over a plant.
    vec2 stepX = 0.75 * dFdx(vTexel.xy);
    vec2 stepY = 0.75 * dFdy(vTexel.xy);
    float footprint = max(length(stepX), length(stepY));
    float inset = clamp(footprint, 0.001, 0.5);
    vec4 texel = textureGrad(textures, vec3(clamp(vTexel.xy, inset, node.w - inset), vNormal.w), stepX, stepY);
    if (vNormal.w >= 0.0 && (flags & ${FLAG_CUTOUT}) != 0) {
#ifdef SEE_THROUGH
      texel.a = min(texel.a, color.a);
#else
      // Mipmaps thin out what is sparse, so less is asked of them.
      if (texel.a < mix(0.5, 0.25, RAMP(0.04, 0.25, footprint))) discard;
#endif
    }
#else
    vec4 texel = texture(textures, vec3(vTexel.xy, vNormal.w), -0.4);
#endif
    if (vNormal.w >= 0.0) color = vec4(texel.rgb, (flags & ${FLAG_OWN_ALPHA}) != 0 ? texel.a : color.a);
  }
  color.rgb = mix(color.rgb, vFarColor.rgb, RAMP(20.0, 100.0, away) * (1.0 - abs(normal.y)));

  // Against monotony, each cell gets a tone of its own, and textured greenery gets patches.
  vec3 place = vPosition.xyz + patternShift;
  vec3 cell = floor((vPosition.xyz - node.xyz) / node.w - normal * 0.01);
  float tone = fract(dot(cell * (cell.yzx + 5.3), vec3(0.1731, 0.2917, 0.4373)) + cell.z * 0.37) - 0.5;
  float cloud = texture(noise, place.xz / ${PATTERN_PERIOD / 2}.0).z;
  float greenery = max(color.g - max(color.r, color.b), 0.0) * step(0.0, vNormal.w);
  color.rgb += color.rgb * tone * (0.045 + 0.25 * greenery) + vec3(1.3, 0.25, 0.2) * greenery * (0.6 - cloud);

  // The column of the relief that this face looks into. See Relief.encodeRow().
  vec3 inFront = (vPosition.xyz - reliefCorner + vec3(normal.x, 0.0, normal.z) * 0.5 * node.w) * reliefScale;
  vec4 land = textureLod(relief, inFront.xz, 0.0);
  float buried = land.r * 255.0 - inFront.y;
  if (land.r == 0.0 || inFront.xz != clamp(inFront.xz, -0.01, 1.01)) {
    land = vec4(0.0, 0.0, SUN.y, 1.0);
    buried = -3.0;
  }
  float inShadow = buried + land.g * ${(255 / SHADOW_CODE.stepsPerCell).toFixed(3)} - ${SHADOW_CODE.least.toFixed(1)};

  // Far away, the steps of a slope are lit as the slope that they stand for.
  float rounding = 0.8 * away / (away + 200.0) * RAMP(20.0, 90.0, away) * RAMP(7.0, 3.0, buried);
  float sunshine = RAMP(0.4, -0.2, inShadow * (1.0 - 0.7 * rounding) - 0.7 * rounding);
  sunshine *= 1.0 - 0.65 * RAMP(0.54, 0.68, cloud) * RAMP(250.0, 700.0, away) * step(1.5, node.w);
#ifdef SEE_THROUGH
  // The relief is that of what lies behind.
  rounding = 0.0;
  land.a = 1.0;
  sunshine = 0.5 + 0.5 * sunshine;
#endif
  vec2 levels = lightLevels(normal, away, buried);
  float sky = RAMP(0.07, 0.93, levels.x);
  sky *= sky;
  sunshine *= RAMP(0.6, 0.9, levels.x);
  float facing = mix(max(dot(normal, SUN), 0.0), land.b, rounding);
  float skyward = mix(0.55 + 0.45 * normal.y + 0.15 * abs(normal.z), 0.9, rounding);
  vec3 ambient = mix(GROUNDLIGHT, SKYLIGHT, skyward) * land.a;
  ambient = mix(ambient, CAVELIGHT * (0.55 + 0.45 * skyward), RAMP(4.0, 16.0, buried));
  // With multisampling, a pixel at the edge of a quad may be shaded from far outside it.
  float open = 1.0 - clamp(vTexel.z, 0.0, 3.0) * (0.2 - 0.16 * rounding);
#if !defined(SEE_THROUGH) && !defined(SHAPED)
  // A rim of light marks ledges, which seen from above would have no other sign.
  open += 0.5 * clamp(-buried, 0.0, 0.5) * max(normal.y, 0.0) * RAMP(160.0, 40.0, away) * step(0.002, land.r);
#endif
  // Lamps, and the faint light round the eye, add what the sky leaves room for.
  float flame = RAMP(0.07, 1.0, levels.y);
  float walker = RAMP(16.0, 0.0, away);
  vec3 lamps = mix(EMBERLIGHT, FLAMELIGHT, flame) * flame * flame * (0.25 + 0.75 * flame);
  lamps = (lamps + WALKERLIGHT * walker * walker + LEAST_LIGHT) * (0.6 + 0.4 * skyward) * (1.0 - sky * ambientTint.g);
  vec3 shade = (ambient * ambientTint * sky + lamps) * open + SUNLIGHT * sunTint * facing * sunshine;
  color.rgb *= (flags & ${FLAG_GLOWS}) != 0 ? vec3(1.08) : sqrt(shade * open);

#ifdef SEE_THROUGH
  if ((flags & ${FLAG_LIQUID}) != 0 && normal.y > 0.5) {
    color = liquidSurface(color, place.xz, buried < 0.5 ? max(-buried, 0.0) * node.w : 3.0, sunshine, sky);
  }
  // From inside a liquid, only its surface shows from behind.
  if (normal.y < 0.5 && dot(normal, vPosition.xyz) > 0.0) color.a = 0.0;
#else
  color.a = 1.0;
#endif

#ifdef VIEW_normal
  float murky = away * murk.a;
  vec4 fog = murk.a > 0.5 ? vec4(murkColor(), 1.0 - 640.0 / (murky * (murky + 20.0) + 800.0)) : vHaze;
  if (murk.a <= 0.5) fog.rgb *= mix(1.0, sky, lighting.y);
  color.rgb = mix(color.rgb, fog.rgb, clamp(fog.a, 0.0, 1.0));
#endif
#ifdef VIEW_levels
  color.rgb = (0.55 + 0.4 * cos(log2(node.w) * 0.85 + vec3(0.0, 2.1, 4.2))) * (0.45 + color.g);
#endif
#ifdef VIEW_wireframe
  vec2 fromEdge = min(vCorner, 1.0 - vCorner) / fwidth(vCorner);
  color.rgb *= clamp(min(fromEdge.x, fromEdge.y), 0.15, 1.0);
#endif
  gl_FragColor = color;
}
`;

export const SKY_VERTEX = `
precision highp float;
attribute vec3 position;
uniform vec3 forward;
uniform vec3 right;
uniform vec3 up;
varying vec3 vDirection;

void main() {
  vDirection = forward + right * position.x + up * position.y;
  gl_Position = vec4(position.xy, 1.0, 1.0);
}
`;

export const SKY_FRAGMENT = `
${AIR}
uniform sampler2D noise;
varying vec3 vDirection;

void main() {
  vec3 direction = normalize(vDirection);
  float sunward = max(dot(direction, SUN), 0.0);
  float glow = max(sunward * 16.0 - 15.0, 0.0);
  vec3 color = skyColor(direction);
  float disc = smoothstep(0.9990 + 0.0004 * night, 0.9996, sunward);
  color += mix(vec3(1.0, 0.88, 0.62), vec3(0.75, 0.78, 0.8), night) * ((0.3 - 0.2 * night) * glow * glow * glow + disc);

  // A star in a few of the cells of a grid.
  vec3 grid = direction * 130.0;
  uvec3 cell = uvec3(ivec3(floor(grid)) + 256);
  uint hash = (cell.x * 73856093u ^ cell.y * 19349663u ^ cell.z * 83492791u) * 2654435761u;
  float star = max(float(hash >> 22) - 1003.0, 0.0) / 20.0 * max(1.0 - 2.6 * length(fract(grid) - 0.5), 0.0);
  color += 1.5 * star * night * night * smoothstep(0.03, 0.3, direction.y);

  vec2 overhead = direction.zx / (abs(direction.y) + 0.12) * 0.13;
  vec2 cloud = texture(noise, overhead).zw;
  float cover = smoothstep(0.56, 0.72, cloud.x) * smoothstep(0.02, 0.2, direction.y);
  vec3 cloudColor = mix(vec3(1.0, 0.99, 0.97), vec3(0.8, 0.84, 0.92), smoothstep(0.55, 0.85, cloud.y));
  color = mix(color, cloudColor * horizonTint, cover * 0.92);

  if (murk.a > 0.5) color = murkColor();
#ifdef VIEW_gaps
  color = vec3(1.0, 0.0, 1.0);
#endif
  gl_FragColor = vec4(color, 1.0);
}
`;
