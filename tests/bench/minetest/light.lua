-- Times fix_light on the emerged land. The best of several passes counts.
local PASSES = 2

return function(task, result)
  local min, max = vector.new(unpack(task.min)), vector.new(unpack(task.max))
  result.voxels, result.seconds = VoxelArea:new({MinEdge = min, MaxEdge = max}):getVolume(), math.huge
  for _ = 1, PASSES do
    local start = minetest.get_us_time()
    assert(minetest.fix_light(min, max), "some of the land was not generated")
    result.seconds = math.min(result.seconds, (minetest.get_us_time() - start) / 1e6)
  end
end
