-- What guided builds of Lua are trained on. It shares no code with mixed.lua, on which they are measured.
local function queens(size, row, columns)
  if row > size then return 1 end
  local found = 0
  for column = 1, size do
    local free = true
    for earlier = 1, row - 1 do
      if columns[earlier] == column or math.abs(columns[earlier] - column) == row - earlier then free = false break end
    end
    if free then columns[row] = column found = found + queens(size, row + 1, columns) end
  end
  return found
end

local function encode(value)
  if type(value) ~= "table" then return string.format("%q", value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = key .. "=" .. encode(item) end
  table.sort(parts, function(left, right) return left < right end)
  return "{" .. table.concat(parts, ",") .. "}"
end

local Account = {}
Account.__index = Account
function Account:pay(amount)
  if amount > self.balance then error("overdrawn") end
  self.balance = self.balance - amount * 0.5
end

local function bank(customers)
  local refused, letters, queue = 0, 0, nil
  for number = 1, customers do
    local account = setmetatable({balance = number % 50, history = {number, number // 3}}, Account)
    if not pcall(account.pay, account, 7) then refused = refused + 1 end
    for word in encode(account):gmatch("%a+") do letters = letters + #word:upper() end
    queue = number % 1000 > 0 and {account, queue} or nil
  end
  return refused, letters
end

local function orbit(steps)
  local x, y, across, up, trail = 1.0, 0.0, 0.0, 1.1, {}
  for step = 1, steps do
    local pull = 0.01 / math.sqrt(x * x + y * y) ^ 3
    across, up = across - x * pull, up - y * pull
    x, y = x + across * 0.01, y + up * 0.01
    trail[step] = math.floor(x * 100)
  end
  return #trail
end

print(queens(8, 1, {}), bank(20000))
print(orbit(200000))
