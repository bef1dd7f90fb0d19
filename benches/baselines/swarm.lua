-- The twin of workloads/swarm.toml: a uniform grid that knows the size of the world and of the
-- radius, in FFI arrays, with a linked list for each cell.
local ffi = require("ffi")
local ceil, floor, max, min, sqrt = math.ceil, math.floor, math.max, math.min, math.sqrt

local COUNT, SIDE, SIGHT, FRAMES = 10000, 560, 10, 600
-- With a margin, since a gnat turns round only once it is outside.
local WIDTH = SIDE / SIGHT + 5

local function hash(i) return (i * i % 1000003 * 48271 + i * 7919) % 1000003 end
local function fold(sum, value) return (sum * 31 + value) % 1000000007 end

local gnats = ffi.new("struct { double x, y, dx, dy, met; int cell, next, previous; }[?]", COUNT)
local heads = ffi.new("int[?]", WIDTH * WIDTH, -1)
local found, distances = ffi.new("int[?]", COUNT), ffi.new("double[?]", COUNT)

local function cell_of(x, y)
  return (floor(y / SIGHT) + 2) * WIDTH + floor(x / SIGHT) + 2
end

local function link(i, cell)
  local gnat, head = gnats[i], heads[cell]
  gnat.cell, gnat.previous, gnat.next = cell, -1, head
  if head >= 0 then gnats[head].previous = i end
  heads[cell] = i
end

local function unlink(gnat)
  if gnat.previous >= 0 then gnats[gnat.previous].next = gnat.next else heads[gnat.cell] = gnat.next end
  if gnat.next >= 0 then gnats[gnat.next].previous = gnat.previous end
end

-- Fills `found`, nearest first and then oldest, and gives how many there are.
local function near(x, y, centre)
  local count = 0
  for row = centre - WIDTH, centre + WIDTH, WIDTH do
    for cell = row - 1, row + 1 do
      local i = heads[cell]
      while i >= 0 do
        local other = gnats[i]
        local dx, dy = other.x - x, other.y - y
        local square = dx * dx + dy * dy
        -- Without a branch, which would send LuaJIT into side traces.
        found[count], distances[count] = i, square
        count = count + 1 - min(1, max(0, ceil(square - SIGHT * SIGHT)))
        i = other.next
      end
    end
  end
  for at = 0, count - 1 do distances[at] = sqrt(distances[at]) end
  for next = 1, count - 1 do
    local i, distance, at = found[next], distances[next], next
    while at > 0 and (distances[at - 1] > distance or distances[at - 1] == distance and found[at - 1] > i) do
      found[at], distances[at] = found[at - 1], distances[at - 1]
      at = at - 1
    end
    found[at], distances[at] = i, distance
  end
  return count
end

for i = 0, COUNT - 1 do
  local gnat, n = gnats[i], i * 4
  gnat.x, gnat.y = hash(hash(n)) % 56000 / 100, hash(hash(n + 1)) % 56000 / 100
  gnat.dx, gnat.dy = (hash(n + 2) % 201 - 100) / 200, (hash(n + 3) % 199 - 99) / 200
  link(i, cell_of(gnat.x, gnat.y))
end

for _ = 1, FRAMES do
  for i = 0, COUNT - 1 do
    local gnat = gnats[i]
    local x, y = gnat.x + gnat.dx, gnat.y + gnat.dy
    gnat.x, gnat.y = x, y
    if x < 0 or x > SIDE then gnat.dx = -gnat.dx end
    if y < 0 or y > SIDE then gnat.dy = -gnat.dy end
    local cell = cell_of(x, y)
    if cell ~= gnat.cell then
      unlink(gnat)
      link(i, cell)
    end
    local count = near(x, y, cell)
    gnat.met = gnat.met + count + found[floor(count / 2)]
  end
end

local sum = 0
for i = 0, COUNT - 1 do sum = fold(sum, gnats[i].met) end
print(string.format("%d", sum))
