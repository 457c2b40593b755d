-- A little of everything that an interpreter does: calls, tables, strings, closures, errors and collection.
local scale = tonumber(arg and arg[1]) or 1

local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function sieve(limit)
  local composite, count = {}, 0
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local function tree(depth)
  if depth == 0 then return {} end
  return {tree(depth - 1), tree(depth - 1)}
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local state = 12345
local function random(below)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 256 % below
end

local function words(count)
  local list = {}
  for i = 1, count do list[i] = string.format("%s%d", string.rep(string.char(97 + random(26)), 1 + random(5)), random(500)) end
  local seen, distinct = {}, 0
  for word in table.concat(list, " "):gsub("%d%d%d", "#"):gmatch("%S+") do
    if not seen[word] then seen[word], distinct = true, distinct + 1 end
  end
  table.sort(list, function(left, right) return left > right end)
  return distinct, list[1]
end

local Point = {}
Point.__index = Point
function Point.new(x, y) return setmetatable({x = x, y = y}, Point) end
function Point.__add(left, right) return Point.new(left.x + right.x, left.y + right.y) end
function Point:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local function walk(steps)
  local at, farthest = Point.new(0, 0), 0
  for _ = 1, steps do
    at = at + Point.new(random(3) - 1, random(3) - 1)
    farthest = math.max(farthest, at:length())
  end
  return farthest
end

local function failures(count)
  local caught = 0
  local numbers = coroutine.wrap(function() for i = 1, count do coroutine.yield(i) end end)
  for _ = 1, count do
    if not pcall(function(n) if n % 4 == 0 then error("no") end end, numbers()) then caught = caught + 1 end
  end
  return caught
end

for _ = 1, scale do
  print(fibonacci(29), sieve(1000000), size(tree(16)), words(30000))
  print(string.format("%.3f", walk(150000)), failures(40000))
end
