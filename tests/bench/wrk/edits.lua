-- Puts planks in a slab of 512 by 32 by 512 voxels around the surface. An odd stride visits no voxel twice.
dofile("report.lua")

local VOXELS, STRIDE = 512 * 32 * 512, 5184443
local index = 0

function request()
  index = (index + STRIDE) % VOXELS
  local x, z, y = index % 512, math.floor(index / 512) % 512, math.floor(index / 512 / 512)
  return wrk.format("PUT", string.format("%s/voxels/%d/%d/%d", wrk.path, x - 256, y, z - 256), nil, '{"block":"planks"}')
end
