-- Runs everyday jobs on the text of a file: FILE JOB...
local file <close> = assert(io.open(arg[1], "rb"))
local text = file:read("a")
local jobs = {}

function jobs.words()
  local counts, words = {}, {}
  for word in text:gmatch("%a+") do
    word = word:lower()
    counts[word] = (counts[word] or 0) + 1
  end
  for word in pairs(counts) do words[#words + 1] = word end
  table.sort(words, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
  for i = 1, math.min(10, #words) do print(("%-12s %5d"):format(words[i], counts[words[i]])) end
end

function jobs.wrap()
  local function words() for word in text:gsub("%b()", ""):gmatch("%S+") do coroutine.yield(word) end end
  local line, width = {}, 0
  for word in coroutine.wrap(words) do
    if width + #word > 60 then
      io.write(table.concat(line, " "), "\n")
      line, width = {}, 0
    end
    table.insert(line, word)
    width = width + #word + 1
  end
end

function jobs.numbers()
  local Point = {}
  Point.__index = Point
  local function point(x, y) return setmetatable({x = x, y = y}, Point) end
  function Point.__add(a, b) return point(a.x + b.x, a.y + b.y) end
  function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end
  local place, sum = point(0, 0), 0
  for at = 1, #text - 3, 4 do
    local a, b = string.unpack("<I2i2", text, at)
    place = place + point(a % 7 - 3, b // 256 / 64)
    sum = (sum << 5 ~ sum >> 3 ~ a) & 0xffffffff
  end
  print(place:length(), sum)
end

function jobs.compile()
  for _, strip in ipairs {false, true} do
    local code = string.dump(assert(load((text:gsub("^#[^\n]*", "")), "=input")), strip)
    print(#code, type(load(code, "input", "b")))
  end
end

for i = 2, #arg do jobs[arg[i]]() end
