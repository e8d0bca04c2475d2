-- Times line_of_sight on rays chosen as ray_bench.c chooses them.
local RAY_LENGTH, RAY_COUNT, SPREAD, PASSES = 64, 32768, 64, 3

local function between(least, most)
  return least + (most - least) * math.random()
end

local function random_ray(top)
  local from = vector.new(between(-SPREAD / 2, SPREAD / 2), top, between(-SPREAD / 2, SPREAD / 2))
  local _, ground = minetest.line_of_sight(from, from:offset(0, -2 * top, 0))
  from.y = ground.y + 0.5 + between(2, 32)
  local rise, bearing = between(-1, 1), between(0, 2 * math.pi)
  local run = math.sqrt(1 - rise ^ 2)
  return from, from + vector.new(run * math.cos(bearing), rise, run * math.sin(bearing)) * RAY_LENGTH
end

-- A ray that leaves the emerged land stops at "ignore", and is not used.
local function choose_ray(top, should_hit)
  while true do
    local from, to = random_ray(top)
    local clear, at = minetest.line_of_sight(from, to)
    if clear ~= should_hit and (clear or minetest.get_node(at).name ~= "ignore") then return {from, to} end
  end
end

return function(task, result)
  math.randomseed(1)
  local rays = {}
  for i = 1, RAY_COUNT do rays[i] = choose_ray(task.max[2], math.random() < 0.5) end

  result.rays, result.seconds = RAY_COUNT, math.huge
  for _ = 1, PASSES do
    local start, hits = minetest.get_us_time(), 0
    for _, ray in ipairs(rays) do
      if not minetest.line_of_sight(ray[1], ray[2]) then hits = hits + 1 end
    end
    result.hits, result.seconds = hits, math.min(result.seconds, (minetest.get_us_time() - start) / 1e6)
  end
end
