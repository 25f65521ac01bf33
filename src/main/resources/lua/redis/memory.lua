-- How many bytes may still be added. A script that includes this gets that before its own arguments.
-- Where that may not be enough for this call, the bytes of confirmed messages make room.

-- include: redis/kept

local memoryLeft = tonumber((take(1)))
if memoryLeft < 2 ^ 30 and redis.call('EXISTS', keys.confirmed, keys.copies) > 0 then
  local needed = 1024
  for _, argument in ipairs(ARGV) do
    needed = needed + #argument + 100
  end
  memoryLeft = memoryLeft + giveWay(needed - memoryLeft)
end
