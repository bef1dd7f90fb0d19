-- The skirmish workload as a careful Lua author writes it. Runs on Lua 5.4 and LuaJIT.
local FRAMES, DT = 600, 1 / 60
local SHIPS, BATTLE_SIZE = 20000, 20
local floor, min, sqrt = math.floor, math.min, math.sqrt
local function hash(i) return (i * i % 1000003 * 48271 + i * 7919) % 1000003 end
local function fold(sum, value) return (sum * 31 + value) % 1000000007 end

local frame, shots, losses = 0, 0, 0
-- `fleet` goes by slot. The other two are oldest first, and are compacted as they move.
local fleet, ships, shells = {}, {}, {}

-- One flat list for each due frame.
local due = {}
local function after(frames, action, subject)
  local list = due[frame + frames]
  if not list then list = { n = 0 }; due[frame + frames] = list end
  list[list.n + 1], list[list.n + 2], list.n = action, subject, list.n + 2
end
local function drain()
  local list = due[frame]
  if not list then return end
  due[frame] = nil
  for i = 1, list.n, 2 do list[i](list[i + 1]) end
end

local function length(x, y) return sqrt(x * x + y * y) end
local function normalize(x, y)
  local size = length(x, y)
  if size == 0 then return 0.0, 0.0 end
  return x / size, y / size
end

local function somewhere(slot, salt)
  local battle, roll = floor(slot / BATTLE_SIZE), hash(slot * 31 + salt)
  return battle % 32 * 500.0 + roll % 300, floor(battle / 32) * 500.0 + hash(roll) % 300
end

local function enemy_of(slot)
  local pair = hash(slot + frame) % floor(BATTLE_SIZE / 2)
  return fleet[slot - slot % BATTLE_SIZE + pair * 2 + 1 - slot % 2 + 1]
end

local aim, launch

local function reloaded(ship)
  if ship.alive then ship.aiming = true; aim(ship) end
end

local function searched(ship)
  if ship.alive then ship.target = enemy_of(ship.slot); ship.aiming = true; aim(ship) end
end

local function hit(ship, damage)
  ship.hp = ship.hp - damage
  if ship.hp <= 0 then
    ship.alive, ship.target, losses = false, false, losses + 1
    after(30, launch, ship.slot)
  elseif ship.aiming then aim(ship) end
end

local function explode(shell)
  shell.alive = false
  if shell.victim.alive then hit(shell.victim, shell.damage) end
end

local function fire(ship, victim)
  local muzzle, weapon = ship.turret, ship.weapon
  local dx, dy = victim.x - muzzle.x, victim.y - muzzle.y
  local nx, ny = normalize(dx, dy)
  local shell = { alive = true, x = muzzle.x, y = muzzle.y, vx = nx * weapon.shell_speed, vy = ny * weapon.shell_speed,
    victim = victim, damage = weapon.damage }
  shots, shells[#shells + 1] = shots + 1, shell
  after(10 + floor(length(dx, dy) / weapon.shell_speed * 60), explode, shell)
end

function aim(ship)
  local target = ship.target
  if not (target and target.alive) then
    ship.aiming = false
    after(15, searched, ship)
  elseif length(ship.x - target.x, ship.y - target.y) < ship.weapon.range then
    ship.aiming = false
    fire(ship, target)
    after(ship.weapon.reload, reloaded, ship)
  end
end

function launch(slot)
  local roll = hash(slot + frame)
  local x, y = somewhere(slot, frame)
  local wx, wy = somewhere(slot, frame + 1)
  local turret = { x = x, y = y + 1.5, facing_x = 1.0, facing_y = 0.0, mount_x = 0.0, mount_y = 1.5 }
  -- Seldom read, and kept apart so that a ship fits a table of sixteen slots.
  local weapon = { reload = 30 + roll % 50, damage = 10.0 + hash(roll) % 25, range = 120.0, shell_speed = 150.0 }
  local ship = { alive = true, x = x, y = y, vx = 0.0, vy = 0.0, top_speed = 40.0,
    slot = slot, target = false, wx = wx, wy = wy, thrust = 60.0,
    hp = 100.0, max_hp = 100.0, regen = 2.0,
    aiming = false, weapon = weapon, turret = turret }
  fleet[slot + 1], ships[#ships + 1] = ship, ship
  after(ship.weapon.reload, reloaded, ship)
end

local function move(bodies)
  local count, kept = #bodies, 0
  for i = 1, count do
    local body = bodies[i]
    if body.alive then
      body.x, body.y = body.x + body.vx * DT, body.y + body.vy * DT
      kept = kept + 1
      bodies[kept] = body
    end
  end
  for i = count, kept + 1, -1 do bodies[i] = nil end
end

local function accelerate(ship, fx, fy)
  local vx, vy = ship.vx + fx * DT, ship.vy + fy * DT
  local speed = length(vx, vy)
  if speed > ship.top_speed then vx, vy = vx / speed * ship.top_speed, vy / speed * ship.top_speed end
  ship.vx, ship.vy = vx, vy
end

local function steer(ship, x, y)
  local nx, ny = normalize(x - ship.x, y - ship.y)
  accelerate(ship, nx * ship.thrust, ny * ship.thrust)
end

-- Everything after the move fits in one pass, since it changes nothing that another ship reads.
local function update(ship)
  local target, turret = ship.target, ship.turret
  local chasing = target and target.alive
  if chasing then
    steer(ship, target.x, target.y)
  else
    if length(ship.x - ship.wx, ship.y - ship.wy) < 20 then ship.wx, ship.wy = somewhere(ship.slot, frame) end
    steer(ship, ship.wx, ship.wy)
  end
  if ship.hp < ship.max_hp then ship.hp = min(ship.hp + ship.regen * DT, ship.max_hp) end
  if ship.aiming then aim(ship) end
  turret.x, turret.y = ship.x + turret.mount_x, ship.y + turret.mount_y
  if chasing then turret.facing_x, turret.facing_y = normalize(target.x - turret.x, target.y - turret.y) end
end

for slot = 0, SHIPS - 1 do launch(slot) end
for now = 1, FRAMES do
  frame = now
  drain()
  move(ships)
  move(shells)
  for i = 1, #ships do update(ships[i]) end
end

local function fold_vector(sum, x, y) return fold(fold(sum, floor(x * 1024)), floor(y * 1024)) end
local sum = fold(shots, losses)
for _, ship in ipairs(ships) do
  sum = fold(fold_vector(sum, ship.x, ship.y), floor(ship.hp * 1024))
  sum = fold_vector(sum, ship.turret.facing_x, ship.turret.facing_y)
end
for _, shell in ipairs(shells) do sum = fold_vector(sum, shell.x, shell.y) end
print(("%d"):format(sum))
