-- Fills voxeld's sphere and cylinder ops through a VoxelManip, in memory and without light.
local data = {}

-- Each gives the shape's bounding box, and whether it holds a point.
local shapes = {}

function shapes.sphere(op)
  local centre, radius = vector.new(unpack(op.center)), op.radius
  local cx, cy, cz = unpack(op.center)
  return centre:subtract(radius), centre:add(radius), function(x, y, z)
    return (x - cx) ^ 2 + (y - cy) ^ 2 + (z - cz) ^ 2 <= radius ^ 2
  end
end

function shapes.cylinder(op)
  local from, to, radius = vector.new(unpack(op.from)), vector.new(unpack(op.to)), op.radius
  local fx, fy, fz = unpack(op.from)
  local length, axis = from:distance(to), from:direction(to)
  local ax, ay, az = axis.x, axis.y, axis.z
  local reach = axis:apply(function(part) return radius * math.sqrt(1 - part ^ 2) end)
  local min, max = vector.sort(from, to)
  return min - reach, max + reach, function(x, y, z)
    x, y, z = x - fx, y - fy, z - fz
    local along = x * ax + y * ay + z * az
    return along >= 0 and along <= length and x * x + y * y + z * z - along * along <= radius ^ 2
  end
end

local function fill(op, content)
  local min, max, contains = shapes[op.op](op)
  min, max = min:floor(), max:floor()
  local manip = VoxelManip(min, max)
  local first, last = manip:get_emerged_area()
  local area = VoxelArea:new({MinEdge = first, MaxEdge = last})
  manip:get_data(data)
  local changed = 0
  for z = min.z, max.z do
    for y = min.y, max.y do
      local row = area:index(0, y, z)
      for x = min.x, max.x do
        if contains(x + 0.5, y + 0.5, z + 0.5) and data[row + x] ~= content then
          data[row + x] = content
          changed = changed + 1
        end
      end
    end
  end
  manip:set_data(data)
  manip:write_to_map(false)
  return changed, area:getVolume()
end

-- The best of several passes counts, as the first warms the compiler and sizes the buffer.
return function(task, result)
  result.seconds = math.huge
  for _, node in ipairs({"default:glass", "default:wood", "default:brick"}) do
    local content, start = minetest.get_content_id(node), minetest.get_us_time()
    result.changed, result.copied = 0, 0
    for _, op in ipairs(task.ops) do
      local changed, copied = fill(op, content)
      result.changed, result.copied = result.changed + changed, result.copied + copied
    end
    result.seconds = math.min(result.seconds, (minetest.get_us_time() - start) / 1e6)
    local inside = vector.new(unpack(task.ops[1].center))
    assert(minetest.get_node(inside).name == node, "the shape did not reach the map")
  end
end
