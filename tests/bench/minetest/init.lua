-- Minetest's side of the benchmarks: does what task.json in the world's folder says, writes result.txt and shuts down.
local folder = minetest.get_worldpath()
local file = assert(io.open(folder .. "/task.json"))
local task = minetest.parse_json(file:read("*a"))
file:close()

local measure = task.script and dofile(minetest.get_modpath("bench") .. "/" .. task.script)
local result = {generated = 0}

minetest.register_on_generated(function(min, max)
  result.generated = result.generated + VoxelArea:new({MinEdge = min, MaxEdge = max}):getVolume()
end)

local function finish()
  if measure then measure(task, result) end
  minetest.safe_file_write(folder .. "/result.txt", "result " .. minetest.write_json(result) .. "\n")
  minetest.request_shutdown()
end

minetest.after(0, function()
  result.startupCpuSeconds = os.clock()
  minetest.emerge_area(vector.new(unpack(task.min)), vector.new(unpack(task.max)), function(_, action, remaining)
    assert(action ~= minetest.EMERGE_ERRORED and action ~= minetest.EMERGE_CANCELLED, "a block was not emerged")
    if remaining == 0 then minetest.after(0, finish) end
  end)
end)
