-- A short run that compiles, sorts, matches and collects.
local words = {}
for i = 1, 20000 do
    words[i] = string.format("%x-%s", i * 7919 % 10007, ("ab"):rep(i % 7))
end
table.sort(words)
local text = table.concat(words, " ")
local counts, total = {}, 0
for word in text:gmatch("%x+") do
    counts[word] = (counts[word] or 0) + 1
end
for i = 1, 2000 do
    total = total + load("local sum = 0 for j = 1, " .. i % 100 .. " do sum = sum + j end return sum")()
end
print(#text:gsub("ab", "c"):upper(), total, counts.ab)
